"""What cancelling costs at one moment, and when that next changes."""

from datetime import UTC, datetime
from functools import lru_cache

from shared.models import Model
from shared.protocol.offers import Offer

AT_FIRST = datetime.fromtimestamp(0, UTC)


class Cancellation(Model):
    fee: int
    final: bool

    def loss(self, offer: Offer) -> int:
        return offer.price if self.final else self.fee


@lru_cache(maxsize=1024)
def _cancellation(fee: int, final: bool) -> Cancellation:
    return Cancellation(fee=fee, final=final)


def cancellation_at(offer: Offer, moment: datetime = AT_FIRST) -> Cancellation:
    return _cancellation(offer.fee_at(moment), offer.is_final_at(moment))


def next_rise(offer: Offer, after: datetime) -> datetime | None:
    """When its fee next goes up, or it becomes final."""
    if not (offer.cancel_fees or offer.final_from) or offer.is_final_at(after):
        return None
    fee = offer.fee_at(after)
    moments = [step.since for step in offer.cancel_fees if step.fee > fee]
    return min(filter(None, [*moments, offer.final_from]), default=None)
