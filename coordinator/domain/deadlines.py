"""Notes in the journal when time changes an offer's terms, so that every reader sees the same ones."""

from datetime import datetime

from coordinator.domain.events.settling import TermsAdvanced
from coordinator.domain.workspace import Workspace
from shared.journal.events import Event
from shared.money import format_money
from shared.protocol.offers import Offer

TOLD = 3


def advance_terms(state: Workspace, now: datetime) -> list[Event]:
    told = dict.fromkeys(_turn(offer, moment, now) for moment, offer in state.turns() if moment <= now)
    return [TermsAdvanced(text=" ".join(list(told)[:TOLD]))] if told else []


def _turn(offer: Offer, moment: datetime, now: datetime) -> str:
    if moment == offer.start and moment not in (offer.final_from, *(s.since for s in offer.cancel_fees)):
        return f"“{offer.title}” has started, and can no longer be booked."
    if offer.is_final_at(now):
        return f"“{offer.title}” can no longer be cancelled."
    return f"Cancelling “{offer.title}” now costs {format_money(offer.fee_at(now), offer.currency)}."
