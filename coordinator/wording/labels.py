"""The short words and colours for statuses and terms."""

from typing import Literal, NamedTuple

from coordinator.domain.situation import Overview
from coordinator.domain.status import Status
from coordinator.domain.unknown_terms import is_stand_in
from shared.money import format_money
from shared.protocol.offers import Offer

Tone = Literal["", "accent", "good", "warn", "bad"]


class Tag(NamedTuple):
    label: str
    tone: Tone = ""


STATUS: dict[Status, Tag] = {
    "open": Tag("Not booked", "warn"),
    "not used": Tag("Not used"),
    "left out": Tag("Left out by choice"),
    "as it is": Tag("As it is"),
    "proposed": Tag("Proposed", "accent"),
    "waiting": Tag("Waiting"),
    "holding": Tag("Taking a hold", "accent"),
    "held": Tag("Held", "accent"),
    "confirming": Tag("Being booked", "accent"),
    "unknown": Tag("Outcome unknown", "warn"),
    "awaited": Tag("Waiting for you", "warn"),
    "booked": Tag("Booked", "good"),
    "releasing": Tag("Being released"),
    "released": Tag("Released"),
    "surplus": Tag("Unwanted, still booked", "bad"),
    "to cancel": Tag("To cancel", "warn"),
    "cancelling": Tag("Being cancelled", "warn"),
    "cancelled": Tag("Cancelled"),
    "withdrawn": Tag("Withdrawn by the provider", "bad"),
    "changed": Tag("Changed by the provider", "bad"),
    "failed": Tag("Failed", "bad"),
    "skipped": Tag("Not sent", "warn"),
}
OVERVIEW: dict[Overview, Tag] = {
    "not_planned": Tag("Not planned yet"),
    "on_track": Tag("On track", "good"),
    "draft": Tag("Draft"),
    "awaiting_approval": Tag("Needs your approval", "warn"),
    "approved": Tag("Approved, not booked yet", "accent"),
    "committing": Tag("Under way", "accent"),
    "awaiting_person": Tag("Waiting for you", "warn"),
    "needs_attention": Tag("Needs attention", "bad"),
    "booked": Tag("Booked", "good"),
    "booked_with_gaps": Tag("Booked, with some left out", "good"),
    "cancelled": Tag("Nothing booked any more"),
}


def on_word(signed: Tag) -> Tag:
    return Tag(f"{signed.label}, settled by hand", "warn")


def by_hand(status: Status) -> Tag:
    """Of a step that the person carries out themselves."""
    label, tone = STATUS[status]
    if status in ("booked", "cancelled"):
        return Tag(f"{label} by hand", tone)
    own = {"held": Tag("To book by hand", "accent"), "withdrawn": Tag("Fell through", "bad")}
    return own.get(status, STATUS["awaited" if status == "cancelling" else status])


UNKNOWN_PRICE = "Price not known"
UNKNOWN_CANCELLATION = "Ask the provider whether it can be cancelled"


def price_of(offer: Offer) -> str:
    return UNKNOWN_PRICE if is_stand_in(offer) else format_money(offer.price, offer.currency)


def total_of(minor: int, currency: str, has_unknown_price: bool) -> str:
    return f"{'at least ' if has_unknown_price else ''}{format_money(minor, currency)}"


def cancellation_terms(final: bool, fee: int, currency: str) -> str:
    if final:
        return "Final: cannot be cancelled"
    return f"{format_money(fee, currency)} to cancel" if fee else "Free to cancel"


def cancellation_cost(fee: int, refund: int, currency: str) -> tuple[str, str]:
    """The refund, then the fee."""
    return (
        f"Refund {format_money(refund, currency)}" if refund else "No refund",
        f"Fee {format_money(fee, currency)}" if fee else "No fee",
    )


def adopted_bookings(count: int) -> str:
    return f"Found at the provider and adopted, with no approval left in this journal: {count}"
