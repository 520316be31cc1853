"""What befalls a booking that the person did not ask for: a withdrawal, a change, or a contradiction."""

from typing import NamedTuple

from coordinator.domain.reservation import Reservation
from coordinator.domain.workspace import Intent, Surprise, Workspace
from shared.money import format_money
from shared.protocol.offers import Offer

_FEES = ("cancel_fee", "cancel_fees", "final", "final_from")


class Notice(NamedTuple):
    kind: Surprise
    text: str


def notice_of(state: Workspace, before: Reservation, after: Reservation) -> Notice | None:
    provider = state.providers[before.offer.provider].title
    what = f"“{before.offer.title}” ({state.label(before.need)})"
    if after.is_withdrawn and after.by_hand and after.failure:
        return Notice("withdrawn", f"{what} is no longer booked. {after.failure.message}")
    if after.is_withdrawn and not before.is_withdrawn:
        fee = format_money(after.fee, after.offer.currency)
        paid = f"{provider} has cancelled {what} for a fee of {fee}. This journal has no record of asking."
        return Notice(
            "withdrawn", paid if after.fee else f"{provider} has withdrawn {what}. No fee is charged."
        )
    if before.on_word and before.is_booked != after.is_booked:
        said, signed = ("booked", "not booked") if before.is_booked else ("not booked", "booked")
        text = f"{what} was settled by hand as {said}, but {provider} has now signed that it is {signed}."
        return Notice("missing" if before.is_booked else "turned_up", text)
    if before.offer != after.offer:
        return Notice("changed", f"{provider} has changed {what}: {_differences(state, before, after)}.")
    if before.terms_hash != after.terms_hash:
        return Notice("changed", f"{provider} has changed {what}, and has not said how.")
    return None


def _differences(state: Workspace, before: Reservation, after: Reservation) -> str:
    old, new, zone = before.offer, after.offer, state.scenario.timezone
    told = []
    if (old.start, old.end) != (new.start, new.end):
        told.append(f"it is now {new.when(zone) or 'undated'}, not {old.when(zone) or 'undated'}")
    if old.price != new.price:
        told.append(f"it now costs {_price(new)}, not {_price(old)}")
    if old.title != new.title:
        told.append(f"it is now called “{new.title}”")
    named = ["start", "end", "price", "title"]
    if not new.has_cancellation_terms:
        named += _FEES
        told += ["it is now free to cancel"] if old.has_cancellation_terms else []
    if rest := [name for name, value in old if getattr(new, name) != value and name not in named]:
        told.append(f"these terms differ: {', '.join(rest)}")
    return "; ".join(told)


def _price(offer: Offer) -> str:
    return format_money(offer.price, offer.currency)


def intent_after(state: Workspace, after: Reservation, notice: Notice) -> Intent | None:
    """The need's intent, marked with the surprise. None if it struck a booking that nobody wants."""
    intent, booking = state.intents.get(after.need), state.bookings.get(after.need)
    if intent is None or booking not in (None, after) or not state.fits(after):
        return None
    if intent.offer is None:
        return Intent(None, notice.text) if notice.kind == "turned_up" else None
    if notice.kind == "changed" and intent.offer.terms_hash() == after.terms_hash:
        return Intent(intent.offer)  # It was changed back.
    return Intent(intent.offer, notice.text, notice.kind)
