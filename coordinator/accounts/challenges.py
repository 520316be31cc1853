"""Challenges that name one decision. Each carries its expiry and a tag, so issuing one stores nothing."""

import hmac
import secrets
from datetime import UTC, datetime, timedelta

from shared.canonical import digest
from shared.models import Json

LIFETIME = timedelta(minutes=5)
_DIGEST_END, _EXPIRY_END, _NONCE_END = 32, 40, 56


def names(challenge: bytes, decision: Json) -> bool:
    """Needs no secret, so a receipt's reader can check it too."""
    return challenge[:_DIGEST_END].hex() == digest(decision)


class Challenges:
    def __init__(self, secret: str) -> None:
        self._secret = secret.encode()

    def issue(self, decision: Json, now: datetime) -> bytes:
        expiry = int((now + LIFETIME).timestamp()).to_bytes(_EXPIRY_END - _DIGEST_END)
        body = bytes.fromhex(digest(decision)) + expiry + secrets.token_bytes(_NONCE_END - _EXPIRY_END)
        return body + self._tag(body)

    def live_until(self, challenge: bytes, now: datetime) -> datetime | None:
        """None for one that has expired or that was not issued here."""
        if not hmac.compare_digest(challenge[_NONCE_END:], self._tag(challenge[:_NONCE_END])):
            return None
        expiry = datetime.fromtimestamp(int.from_bytes(challenge[_DIGEST_END:_EXPIRY_END]), UTC)
        return expiry if expiry > now else None

    def handle(self, person: str) -> bytes:
        """What a passkey stores of its user. It hides the name, and differs between installations."""
        return hmac.digest(self._secret, f"user {person}".encode(), "sha512")

    def _tag(self, body: bytes) -> bytes:
        return hmac.digest(self._secret, body, "sha256")
