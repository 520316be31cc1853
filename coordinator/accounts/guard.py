"""How much proof a decision needs, given what is at stake."""

import secrets
from typing import Literal, NamedTuple

from coordinator.accounts.challenges import Challenges
from coordinator.accounts.keyring import KEYRING_EVENTS, Keyring
from coordinator.accounts.passkeys import Passkeys
from shared.journal.approvals import How
from shared.journal.entries import Journal
from shared.journal.store import Store
from shared.models import Json
from shared.refusal import Refusal
from shared.times import Clock, real_clock
from shared.tools.dispatch import OWNER, Caller


class Consent(NamedTuple):
    how: How
    proof: Json | None = None


class Guard:
    def __init__(self, journal: Journal, origin: str, clock: Clock = real_clock) -> None:
        self._store = Store(journal, Keyring, KEYRING_EVENTS, clock)
        self._challenges = Challenges(journal.secret("passkey_challenges", secrets.token_urlsafe))
        self._origin = origin

    def passkeys(self, person: str) -> Passkeys:
        return Passkeys(self._store, self._challenges, self._origin, person)

    def method(self, person: str, real: bool) -> Literal["click", "passkey", "terminal"]:
        """The least that approves a plan now."""
        if self.passkeys(person).enrolled():
            return "passkey"
        return "terminal" if real else "click"

    def consent(self, caller: Caller, purpose: Json, passkey: Json | None, *, real: bool = False) -> Consent:
        """`purpose` is the exact decision; `real` says that a provider which is no simulation is involved."""
        assert caller.channel != "tools"
        method, passkeys = self.method(caller.person, real), self.passkeys(caller.person)
        if method == "passkey" and passkey is not None:
            return Consent("passkey", passkeys.spend(purpose, passkey).as_json())
        if method == "passkey":
            fix = (
                f"Do it on the page at {self._origin}. If the passkey is lost, run `planpact passkey reset`."
            )
            data = passkeys.request(purpose) if caller.channel == "page" else None
            raise Refusal("passkey_required", "A passkey is enrolled, so this needs it.", fix, data)
        if method == "terminal" and caller.channel != "terminal":
            verb = purpose["action"]
            fix = f"Do it in the terminal with `planpact {verb}`, without --yes, or enrol a passkey."
            if caller.person != OWNER:
                fix = "Enrol a passkey on the home page, with a code from the owner."
            raise Refusal("stronger_approval_required", "For a real provider, a click is not enough.", fix)
        return Consent(caller.channel)
