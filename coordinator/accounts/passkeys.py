"""Enrols a person's passkeys, and checks and spends their answers."""

import hmac
import secrets
from contextlib import suppress
from datetime import datetime, timedelta
from ipaddress import ip_address
from urllib.parse import urlsplit

from coordinator.accounts import keyring
from coordinator.accounts.challenges import Challenges
from coordinator.accounts.keyring import Code, Keyring, Passkey
from coordinator.accounts.proof import Proof, not_accepted
from shared.canonical import sha256
from shared.journal.events import Event
from shared.journal.store import Store
from shared.models import Json
from shared.refusal import Refusal

CODE_LIFETIME = timedelta(minutes=10)
CODE_ATTEMPTS = 5
_CODE_LETTERS = "ABCDEFGHJKMNPQRSTVWXYZ23456789"
_NEW_CODE = "Run `planpact passkey enrol` for a new code."


class Passkeys:
    def __init__(self, store: Store[Keyring], challenges: Challenges, origin: str, person: str) -> None:
        self._store, self._clock = store, store.clock
        self._challenges = challenges
        self._origin = origin
        self._person, self._stream = person, keyring.stream_of(person)

    def enrolled(self) -> dict[str, Passkey]:
        return self._store.load(self._stream).passkeys

    def issue_code(self) -> str:
        """The code before it stops working."""
        with suppress(ValueError):
            message = f"Browsers offer no passkeys at an IP address, such as {ip_address(self._host)}."
            raise Refusal("no_host_name", message, "Serve the coordinator at localhost or a host name.")
        code = "-".join("".join(secrets.choice(_CODE_LETTERS) for _ in range(4)) for _ in range(2))
        self._append(keyring.CodeIssued(digest=_digest(code), expires_at=self._clock() + CODE_LIFETIME))
        return code

    def reset(self) -> None:
        self._append(keyring.PasskeysReset())

    def enrol(self, code: str, label: str, attestation: Json | None) -> None:
        """Without an attestation, refuses with the options from which the browser makes one."""
        from coordinator.accounts import ceremonies

        issued = self._try_code(code)
        decision = {"action": "enrol_passkey", "code": issued.digest}
        if attestation is None:
            challenge = self._challenges.issue(decision, self._clock())
            handle = self._challenges.handle(self._person)
            options = ceremonies.creation_options(
                self._origin, self._person, handle, challenge, self.enrolled()
            )
            data = {"ceremony": "create", "options": options}
            raise Refusal(
                "passkey_required", "The browser must make the passkey.", "Use the home page.", data
            )
        made = ceremonies.check_attestation(attestation, self._origin, decision)
        self._live_until(made.challenge)

        def decide(state: Keyring) -> list[Event]:
            if self._live_code(state).digest != issued.digest:
                raise Refusal("code_refused", "A newer code has replaced that one.", "Use the newer code.")
            if made.id in state.passkeys:
                raise not_accepted("it is enrolled already")
            key = made.public_key
            return [keyring.PasskeyEnrolled(id=made.id, label=label, public_key=key, count=made.sign_count)]

        self._store.change(self._stream, "human", decide)

    def request(self, decision: Json) -> Json:
        """What the browser needs to sign this decision."""
        from coordinator.accounts import ceremonies

        challenge = self._challenges.issue(decision, self._clock())
        options = ceremonies.request_options(self._origin, challenge, self.enrolled())
        return {"ceremony": "get", "options": options}

    def spend(self, decision: Json, assertion: Json) -> Proof:
        """Accepts an assertion once, on whichever replica it reaches first."""
        from coordinator.accounts import ceremonies

        passkey = self.enrolled().get(str(assertion.get("id")))
        if passkey is None:
            raise not_accepted("that passkey is not enrolled")
        proof = Proof(origin=self._origin, public_key=passkey.public_key, assertion=assertion)

        def decide(state: Keyring) -> list[Event]:
            if passkey.id not in state.passkeys:
                raise not_accepted("that passkey has just been removed")
            challenge, count = ceremonies.check_assertion(proof, decision, state.passkeys[passkey.id].count)
            if (name := sha256(challenge)) in state.spent:
                raise not_accepted("it has been used before")
            until, action = self._live_until(challenge), decision["action"]
            return [
                keyring.PasskeyUsed(
                    id=passkey.id, count=count, action=action, challenge=name, expires_at=until
                )
            ]

        self._store.change(self._stream, "human", decide)
        return proof

    @property
    def _host(self) -> str:
        return urlsplit(self._origin).hostname or ""

    def _append(self, event: Event) -> None:
        self._store.change(self._stream, "human", lambda _: [event])

    def _live_until(self, challenge: bytes) -> datetime:
        if until := self._challenges.live_until(challenge, self._clock()):
            return until
        raise not_accepted("its challenge has expired, or was not issued here")

    def _live_code(self, state: Keyring) -> Code:
        if state.code is None or state.code.expires_at <= self._clock():
            raise Refusal("code_refused", "No enrolment code is live.", _NEW_CODE)
        if state.code.misses >= CODE_ATTEMPTS:
            raise Refusal("code_refused", "Too many wrong codes were tried.", _NEW_CODE)
        return state.code

    def _try_code(self, given: str) -> Code:
        """A miss is counted in the append that judges it, so parallel guesses get no extra tries."""

        def is_right(code: Code) -> bool:
            return hmac.compare_digest(code.digest, _digest(given))

        def decide(state: Keyring) -> list[Event]:
            return [] if is_right(self._live_code(state)) else [keyring.CodeMissed()]

        code = self._store.change(self._stream, "human", decide).code
        assert code
        if not is_right(code):
            message = f"That code is wrong. Tries left: {CODE_ATTEMPTS - code.misses}."
            raise Refusal("code_refused", message, "Type the one that `planpact passkey enrol` printed.")
        return code


def _digest(code: str) -> str:
    return sha256("".join(filter(str.isalnum, code)).upper().encode())
