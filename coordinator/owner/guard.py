"""How much proof a decision needs, given what is at stake."""

from typing import Literal, NamedTuple

from shared.approvals import How
from shared.desk import Caller
from shared.journal.entries import Journal
from shared.models import Json
from shared.refusal import Refusal


class Consent(NamedTuple):
    how: How
    proof: Json | None = None


class Guard:
    def __init__(self, journal: Journal, origin: str) -> None:
        self._journal = journal
        self._origin = origin

    def method(self, real: bool) -> Literal["click", "passkey", "terminal"]:
        return "terminal" if real else "click"

    def consent(self, caller: Caller, purpose: Json, passkey: Json | None, *, real: bool = False) -> Consent:
        """`purpose` is the exact decision; `real` says that a provider which is no simulation is involved."""
        assert caller.channel != "tools"
        if real and caller.channel != "terminal":
            fix = "Approve it in the terminal with `planpact approve`, without --yes."
            raise Refusal("stronger_approval_required", "A click cannot approve a real booking.", fix)
        return Consent(caller.channel)
