"""The coordinator's signing key, and the tickets that it signs."""

from datetime import timedelta
from pathlib import Path
from typing import Literal

from coordinator.settings import Cluster, Settings, open_journal
from shared.journal.entries import Journal
from shared.protocol import Ticket
from shared.signing import SigningKey, new_private_key
from shared.times import real_clock


def journal_key(journal: Journal) -> SigningKey:
    return SigningKey(journal.secret("signing_key", new_private_key))


def owner_key(data: Path) -> SigningKey:
    return journal_key(open_journal(Settings(data=data, cluster=Cluster.from_environment())))


def ticket(
    key: SigningKey, purpose: Literal["sign_in", "control"], audience: str, lifetime: timedelta
) -> str:
    return key.sign(Ticket(purpose=purpose, audience=audience, expires_at=real_clock() + lifetime))
