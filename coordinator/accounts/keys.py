"""The coordinator's signing key, its rotation, and the tickets that it signs."""

from contextlib import suppress
from datetime import timedelta
from functools import lru_cache
from typing import Literal

from shared.journal.entries import Journal
from shared.protocol.messages import Ticket
from shared.protocol.signing import BadSignature, C, Claims, PublicKey, Signer, SigningKey, new_private_key
from shared.protocol.succession import MAX_RETIRED, KeyHistory, RetiredKey, Succession
from shared.refusal import Refusal
from shared.times import real_clock

_KEY, _RETIRED, _REFS = "signing_key", "retired_keys", "refs"


class JournalKey:
    """Read from the journal at each use, so that every replica and worker follows a rotation at once."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        journal.secret(_KEY, new_private_key)

    def current(self) -> tuple[SigningKey, KeyHistory]:
        stored = self._journal.secrets()
        return _parsed(stored[_KEY], stored.get(_RETIRED, "{}"))

    @property
    def public(self) -> PublicKey:
        return self.current()[0].public

    @property
    def history(self) -> KeyHistory:
        return self.current()[1]

    def sign(self, claims: Claims) -> str:
        return self.current()[0].sign(claims)

    def refs_secret(self) -> bytes:
        """The first key's. It outlives that key, so that a restored journal derives the same refs."""
        return _refs_secret(self._journal.secrets())

    def sign_again(self, token: str, claims: type[C]) -> str:
        """What a retired key of ours signed, under the present one. Any other token is returned as it is."""
        key, history = self.current()
        for retired in reversed(history.retired):
            with suppress(BadSignature):
                return key.sign(PublicKey(retired.key).verify(token, claims))
        return token

    def rotate(self) -> PublicKey:
        """The old key names the new one, and is then forgotten."""
        stored, pem = self._journal.secrets(), new_private_key()
        (old, history), new = _parsed(stored[_KEY], stored.get(_RETIRED, "{}")), SigningKey(pem).public
        if len(history.retired) >= MAX_RETIRED:
            raise Refusal(
                "too_many", f"A key can be rotated {MAX_RETIRED} times.", "Start a new data folder."
            )
        signature = old.sign(Succession(successor=new.text, at=real_clock()))
        longer = KeyHistory(retired=(*history.retired, RetiredKey(key=old.public.text, signature=signature)))
        values = {_KEY: pem, _RETIRED: longer.model_dump_json(), _REFS: _refs_secret(stored).hex()}
        if not self._journal.replace_secrets(values, while_still=(_KEY, stored[_KEY])):
            raise Refusal("stale", "The key was rotated a moment ago.", "See `planpact key list`.")
        return new


@lru_cache(maxsize=16)
def _parsed(pem: str, history: str) -> tuple[SigningKey, KeyHistory]:
    return SigningKey(pem), KeyHistory.model_validate_json(history)


def _refs_secret(stored: dict[str, str]) -> bytes:
    return bytes.fromhex(stored[_REFS]) if _REFS in stored else SigningKey(stored[_KEY]).derive("refs")


def journal_key(journal: Journal) -> JournalKey:
    return JournalKey(journal)


def ticket(key: Signer, purpose: Literal["control", "list"], audience: str, lifetime: timedelta) -> str:
    return key.sign(Ticket(purpose=purpose, audience=audience, expires_at=real_clock() + lifetime))
