"""How one coordinator's key passes its authority to the next."""

from typing import ClassVar

from pydantic import Field

from shared.models import Model
from shared.protocol.signing import Claims, PublicKey, Token
from shared.times import Instant

KEYS_PATH = "/.well-known/planpact-keys.json"
MAX_RETIRED = 500  # This many still fit in one request.


class Succession(Claims):
    """The last thing that a key signs."""

    typ: ClassVar[str] = "planpact-succession"

    successor: str = Field(max_length=43, description="The public key that takes over.")
    at: Instant


class RetiredKey(Model):
    key: str = Field(max_length=43)
    signature: Token = Field(description="Its succession.")

    def succession(self) -> Succession:
        """Raises BadSignature unless the key itself signed it."""
        return PublicKey(self.key).verify(self.signature, Succession)


class KeyHistory(Model):
    """Served by the coordinator at KEYS_PATH, and posted to that path at each provider."""

    retired: tuple[RetiredKey, ...] = Field(default=(), max_length=MAX_RETIRED, description="Oldest first.")
