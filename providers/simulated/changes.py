"""What a simulated provider can do to a booking on its own side: withdraw it, or move it."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from providers.kit.ledger import Ledger, Reservation
from shared.protocol.offers import Offer
from shared.refusal import Refusal

# Nobody should pay to leave a booking that they did not choose.
FREE_TO_CANCEL = {"cancel_fee": 0, "cancel_fees": (), "final": False, "final_from": None}


def change_booking(ledger: Ledger, fault: str, confirmation: str | None) -> Reservation:
    booked = [each for each in ledger.confirmed() if confirmation in (None, each.confirmation)]
    if not booked:
        raise Refusal("not_booked", "There is no such booking at this provider.", "Commit a plan first.")
    if fault == "provider-cancels":
        return ledger.save(booked[-1].withdrawn())
    for each in reversed(booked):
        if (terms := each.terms) and terms.start and terms.end:
            times = {
                "start": _next_day(terms.start, terms.zone),
                "end": _next_day(terms.end, terms.end_zone or terms.zone),
            }
            return ledger.save(each.with_terms(Offer.model_validate(dict(terms) | times | FREE_TO_CANCEL)))
    raise Refusal("invalid_input", "What is booked here has no time to move.", "Use provider-cancels.")


def _next_day(moment: datetime, zone: str | None) -> datetime:
    return moment.astimezone(ZoneInfo(zone or "UTC")) + timedelta(days=1)
