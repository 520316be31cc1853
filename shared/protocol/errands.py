"""What the coordinator signs for a bundled site. Tokens and passkeys are checked there, and nowhere else."""

from typing import ClassVar

from shared.journal.approvals import How
from shared.models import Model
from shared.protocol.signing import Claims
from shared.times import Instant

FORWARDED = "/forwarded"


class Errand(Claims):
    """Goes with one forwarded request: an agent's call, or the owner's decision."""

    typ: ClassVar[str] = "planpact-errand"

    audience: str
    path: str
    expires_at: Instant
    agent: str | None = None
    fingerprint: str | None = None
    how: How | None = None
    """How the owner approved that fingerprint."""


class Question(Model):
    """What a site asks the owner to decide, in the words of its own page."""

    heading: str
    lines: list[str]
    button: str
    fingerprint: str
    page: str
