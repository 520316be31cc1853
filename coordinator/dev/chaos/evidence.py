"""What the oracle is given beside the journal, and what it returns."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from providers.kit.ledger import Reservation
from shared.protocol.offers import Offer

Row = Reservation
Kind = Literal[
    "unapproved",
    "twice",
    "forgotten",
    "redone",
    "hidden",
    "stale",
    "unraised",
    "disordered",
    "halfway",
    "leaked",
    "stuck",
    "raised",
]


class Violation(NamedTuple):
    kind: Kind
    text: str


@dataclass
class Outside:
    """What the providers and the person really did. Nothing of it comes from the coordinator."""

    all_or_nothing: set[str] = field(default_factory=set)
    """The fingerprints that were approved so."""
    withdrawn: dict[str, int] = field(default_factory=dict)
    """By ref, how many entries had been written by then."""
    deleted: set[str] = field(default_factory=set)
    """The withdrawn refs of which the business kept no record."""
    earlier_terms: dict[str, list[Offer]] = field(default_factory=dict)
    """Of the changed bookings, oldest first."""
    behind_kit: set[str] = field(default_factory=set)
    """The withdrawn or changed refs that were booked in a business's own system."""
    cancels_lost: set[str] = field(default_factory=set)
    """The refs that were cancelled before their kit's folder was restored."""
    struck_last: bool = False
    """A provider withdrew or changed a booking after the person had finished."""


def name_of(row: Row) -> str:
    return f"{row.terms.provider}'s {row.terms.id} ({row.ref[-4:]})" if row.terms else row.ref
