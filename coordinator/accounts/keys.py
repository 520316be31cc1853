"""The coordinator's signing key, and the tickets that it signs."""

from datetime import timedelta
from typing import Literal

from shared.journal.entries import Journal
from shared.protocol.messages import Ticket
from shared.protocol.signing import SigningKey, new_private_key
from shared.times import real_clock


def journal_key(journal: Journal) -> SigningKey:
    return SigningKey(journal.secret("signing_key", new_private_key))


def ticket(
    key: SigningKey, purpose: Literal["sign_in", "control"], audience: str, lifetime: timedelta
) -> str:
    return key.sign(Ticket(purpose=purpose, audience=audience, expires_at=real_clock() + lifetime))
