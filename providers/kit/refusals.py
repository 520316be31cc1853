"""The protocol's refusals."""

from shared.money import format_money
from shared.refusal import Refusal

SEARCH_AGAIN = "Call search_offers and choose another offer."
NEW_REF = "Hold the offer again under a new ref."
ASK_THE_COORDINATOR = (
    "Only the coordinator can issue a mandate, after a person approves. "
    "Use its tools: request_approval, then commit_proposal."
)


def sold_out(title: str) -> Refusal:
    return Refusal("sold_out", f"“{title}” is sold out.", SEARCH_AGAIN)


def unknown_offer(offer: str) -> Refusal:
    return Refusal("unknown_offer", f"There is no offer {offer!r} to hold.", SEARCH_AGAIN)


def ref_mismatch() -> Refusal:
    return Refusal("ref_mismatch", "This ref belongs to another offer or quantity.", "Use a new ref.")


def fenced() -> Refusal:
    return Refusal("fenced", "This ref is closed and can never be held or confirmed.", NEW_REF)


def hold_expired() -> Refusal:
    return Refusal("hold_expired", "The hold has lapsed.", NEW_REF)


def no_hold() -> Refusal:
    return Refusal("no_hold", "Nothing is held under this ref.", "Call hold_offer first.")


def rejected(what: str) -> Refusal:
    return Refusal("rejected", f"The provider declined the {what}.", "Try again later, or ask the provider.")


def mandate_invalid(cause: str) -> Refusal:
    return Refusal("mandate_invalid", f"The mandate {cause}.", ASK_THE_COORDINATOR)


def mandate_expired() -> Refusal:
    return Refusal("mandate_expired", "The mandate has expired.", ASK_THE_COORDINATOR)


def ticket_invalid() -> Refusal:
    message = "Bookings are listed only on a live ticket, signed by the key that this provider trusts."
    return Refusal("ticket_invalid", message, "The owner runs `planpact lost`.")


def restarted() -> Refusal:
    return Refusal("restarted", "The provider has restarted since the hold.", "Sign for its new epoch.")


def final_booking() -> Refusal:
    return Refusal("final_booking", "This booking is final and cannot be cancelled.", "Keep the booking.")


def not_booked() -> Refusal:
    return Refusal("not_booked", "Nothing is booked under this ref.", "To drop a hold, call release_hold.")


def offer_started(title: str) -> Refusal:
    return Refusal("offer_started", f"“{title}” has already started.", SEARCH_AGAIN)


def fee_not_approved(fee: int, approved: int, currency: str) -> Refusal:
    now, then = format_money(fee, currency), format_money(approved, currency)
    message = f"Cancelling now costs {now}, and only {then} was approved."
    return Refusal("fee_not_approved", message, "Ask for a new approval, or keep the booking.")


def details_invalid(message: str) -> Refusal:
    return Refusal("details_invalid", message, "Send the details that the manifest asks for.")


def terms_unknown() -> Refusal:
    message = "The provider has lost its copy of this booking's terms."
    return Refusal("terms_unknown", message, "Send `terms` with the cancellation.")


def coordinator_unreachable(cause: str) -> Refusal:
    message = f"The provider cannot read its coordinator's key: {cause}"
    return Refusal("coordinator_unreachable", message, "Set coordinator_key or coordinator_address there.")


def no_answer() -> Refusal:
    return Refusal("internal_error", "The provider's own system did not answer.", "Try again shortly.")
