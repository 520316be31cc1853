"""What is on sale, and how a search chooses among it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from providers.kit import refusals
from shared.protocol.offers import Offer, Query
from shared.protocol.summary import OfferSummary, summarise


@dataclass(frozen=True)
class Stock:
    offer: Offer
    """The terms for one unit."""
    units: int = 1
    item: str | None = None
    """The kind of thing that it is, for a query's `item`."""
    shares: str | None = None
    """Offers that name the same pool here draw on the same units."""
    quote: Callable[[int], Offer] | None = field(default=None, compare=False)
    """The terms for a quantity, where they are not those of one unit multiplied."""

    @property
    def pool(self) -> str:
        return self.shares or self.offer.id

    def terms(self, quantity: int) -> Offer:
        offer = self.offer
        if quantity == 1:
            return offer
        if self.quote:
            return self.quote(quantity)
        scaled = {
            "quantity": quantity,
            "price": offer.price * quantity,
            "cancel_fee": offer.cancel_fee * quantity,
            "cancel_fees": [{"from": step.since, "fee": step.fee * quantity} for step in offer.cancel_fees],
            "loads": {name: amount * quantity for name, amount in offer.loads.items()},
            "supplies": {name: amount * quantity for name, amount in offer.supplies.items()},
        }
        return Offer.model_validate(dict(offer) | scaled)

    def matches(self, query: Query) -> bool:
        offer = self.offer
        too_early = query.earliest and offer.start and offer.start < query.earliest
        too_late = query.latest and offer.end and offer.end > query.latest
        enough = offer.standing or self.units >= query.quantity
        return enough and query.item in (None, self.item) and not too_early and not too_late


def summary_of(stock: Sequence[Stock]) -> OfferSummary:
    return summarise([e.offer for e in stock], (e.units for e in stock), (e.item for e in stock))


def choose(stock: Iterable[Stock], offer: str, quantity: int) -> Stock:
    """The entry that a hold asks for, if enough of it is left."""
    chosen = next((entry for entry in stock if entry.offer.id == offer and not entry.offer.standing), None)
    if chosen is None:
        raise refusals.unknown_offer(offer)
    if chosen.units < quantity:
        raise refusals.sold_out(chosen.offer.title)
    return chosen
