"""What a real business supplies, when its bookings live outside the kit's database."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from providers.kit.refusals import SEARCH_AGAIN
from providers.kit.stock import Stock
from shared.protocol.offers import Offer, Resource
from shared.refusal import Refusal

Found = Literal["none", "confirmed", "cancelled"]


class Declined(Refusal):
    """A certain no. Any other exception means "unknown": the kit answers pending and tries again."""

    def __init__(self, message: str, code: Literal["rejected", "sold_out"] = "rejected") -> None:
        super().__init__(code, message, SEARCH_AGAIN if code == "sold_out" else "Ask the provider.")


@dataclass(frozen=True)
class Backend:
    """Each function that takes a ref is idempotent on it. For one ref, only one runs at a time."""

    offers: Callable[[], Iterable[Stock]]
    """What is on sale, with the units that the business has free."""
    book: Callable[[str, Offer], object]
    """Book exactly these terms under the ref, or raise Declined."""
    cancel: Callable[[str, Offer], object]
    """Undo the ref's booking at the terms' `cancel_fee`, or raise Declined."""
    find: Callable[[str], Found]
    """What the business's own records say about the ref. A mere hold is "none"."""
    hold: Callable[[str, Offer, datetime], object] | None = None
    """Set units aside until a time, so that `offers` leaves them out. If too few are free, raise Declined."""
    release: Callable[[str], object] | None = None
    """Free what `hold` set aside, if anything. Also called for holds that lapse."""
    resources: Callable[[], Sequence[Resource]] | None = None
    """Facts for a plan's checks, served as get_facts."""

    def __post_init__(self) -> None:
        if (self.hold is None) != (self.release is None):
            raise ValueError("give both hold and release, or neither")
