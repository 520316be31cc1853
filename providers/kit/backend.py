"""What a real business supplies, when its bookings live outside the kit's database."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from inspect import signature
from typing import Literal, TypeVar

from providers.kit.refusals import SEARCH_AGAIN
from providers.kit.stock import Stock
from shared.protocol.messages import DetailsSchema
from shared.protocol.offers import Offer, Resource
from shared.protocol.summary import OfferSummary
from shared.refusal import Refusal

Found = Literal["none", "confirmed", "cancelled"]
LAG_SECONDS = 15
T = TypeVar("T")


class Declined(Refusal):
    """A certain no. Any other exception means "unknown": the kit answers pending and tries again."""

    def __init__(self, message: str, code: Literal["rejected", "sold_out"] = "rejected") -> None:
        super().__init__(code, message, SEARCH_AGAIN if code == "sold_out" else "Ask the provider.")


@dataclass(frozen=True)
class Booking:
    """What `find` returns in place of "confirmed", to say more."""

    confirmation: str | None = None
    """The business's own code for it."""
    terms: Offer | None = None
    """As they stand now, for the whole quantity. None means as they were booked."""


@dataclass(frozen=True)
class Backend:
    """For one ref, only one of `hold`, `book`, `cancel` and `release` runs at a time."""

    offers: Callable[..., Iterable[Stock]]
    """`offers()` or `offers(query)`: what is on sale, with the units that the business has free."""
    book: Callable[..., object]
    """`book(ref, terms)` or `book(ref, terms, details)`: book exactly these terms under the ref, or raise
    Declined. Text that it returns is the confirmation code."""
    cancel: Callable[..., object]
    """`cancel(ref, terms)`: undo it at the terms' `cancel_fee`, or raise Declined. This and `find` also
    get the booking's code, or None, if they have a parameter named `confirmation`."""
    find: Callable[..., Found | Booking]
    """`find(ref)` or `find(ref, terms)`: what the business's own records say. A mere hold is "none".
    `terms` are the last that the kit knows of, and None if it has no record."""
    hold: Callable[[str, Offer, datetime], object] | None = None
    """Set units aside until a time, so that `offers` leaves them out. If too few are free, raise Declined."""
    release: Callable[[str], object] | None = None
    """Free what `hold` set aside, if anything. Also called for holds that lapse."""
    resources: Callable[[], Sequence[Resource]] | None = None
    """Facts for a plan's checks, served as get_facts."""
    offer: Callable[[str], Stock | None] | None = None
    """One offer by its id. Without this, a hold repeats the search that listed the offer."""
    summary: Callable[[], OfferSummary] | None = None
    """What is on sale, in brief. Worked out from `offers`, unless that takes a query."""
    details: DetailsSchema | None = None
    """What `book` needs to know about the customer."""
    lag_seconds: float = LAG_SECONDS
    """The longest that a `book` or `cancel` can take to show in `find`, once it has returned or failed.
    With `math.inf`, "none" never proves anything."""
    idempotent: bool = True
    """Whether repeating `book` for a ref is harmless. If not, a repeat waits for `find` to catch up."""

    def __post_init__(self) -> None:
        if (self.hold is None) != (self.release is None):
            raise ValueError("give both hold and release, or neither")
        if not self.lag_seconds >= 0:
            raise ValueError("lag_seconds must be 0 or more")
        if self.details and not takes(self.book, "details"):
            raise ValueError("to receive details, book needs a parameter named `details`")


def takes(function: Callable[..., object], parameter: str) -> bool:
    try:
        return parameter in signature(function).parameters
    except ValueError:  # Some built-in functions have no signature.
        return False


def call(function: Callable[..., T], *arguments: object, **optional: object) -> T:
    """Passes each optional argument only to a function that names it."""
    return function(*arguments, **{name: value for name, value in optional.items() if takes(function, name)})
