"""How much proof a decision needs, given what is at stake."""

import secrets
from collections.abc import Iterable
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

_SIGN_IN: Json = {"action": "sign_in"}


class Consent(NamedTuple):
    how: How
    proof: Json | None = None


class Guard:
    def __init__(self, journal: Journal, origin: str, clock: Clock = real_clock) -> None:
        self._store = Store(journal, Keyring, KEYRING_EVENTS, clock)
        self._challenges = Challenges(journal.secret("passkey_challenges", secrets.token_urlsafe))
        self._origin, self._clock = origin, clock

    def passkeys(self, person: str) -> Passkeys:
        return Passkeys(self._store, self._challenges, self._origin, person)

    def identify(self, people: Iterable[str], passkey: Json | None) -> str:
        """Whose passkey answered. The request lists none, so it tells a stranger nothing."""
        from coordinator.accounts import ceremonies

        if passkey is None:
            challenge = self._challenges.issue(_SIGN_IN, self._clock())
            data = {"ceremony": "get", "options": ceremonies.request_options(self._origin, challenge, ())}
            raise Refusal("passkey_required", "Signing in needs a passkey.", "Use the page.", data)
        # The handle only says whose keys to check. Those from 0.1.0 have a random one, and are the owner's.
        handle = ceremonies.user_handle(passkey)
        person = next((each for each in people if self._challenges.handle(each) == handle), OWNER)
        self.passkeys(person).spend(_SIGN_IN, passkey)
        return person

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
            fix = f"Do it in the terminal with `planpact {verb}`, with no --yes or pipe, or enrol a passkey."
            if caller.person != OWNER:
                fix = "Enrol a passkey on the home page, with a code from the owner."
            raise Refusal("stronger_approval_required", "For a real provider, a click is not enough.", fix)
        return Consent(caller.channel)
