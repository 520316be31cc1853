"""What a bundled site asks about its visitor. It keeps no session itself."""

from typing import ClassVar, Literal

from pydantic import Field

from shared.models import Id, Model
from shared.protocol.messages import MAX_NONCE
from shared.protocol.signing import Claims

VISITS_PATH = "/visits"
MAX_SECRET = 100
Step = Literal["preview", "redeem", "session"]
"""Look at a ticket; exchange it for a session; or look at a session."""


class AskVisit(Model):
    site: Id
    step: Step
    secret: str = Field(max_length=MAX_SECRET)
    nonce: str = Field(max_length=MAX_NONCE)


class Visit(Claims):
    typ: ClassVar[str] = "planpact-visit"

    nonce: str
    secret: str | None = None
    """The ticket or session if it is live, or the session that it was exchanged for."""
    needs_passkey: bool = False
