"""A booking's terms as they stand in pretix, where staff can move its date or edit its order."""

from providers.connectors.pretix.api import Api, NoVerdict
from providers.connectors.pretix.order import Order
from providers.connectors.pretix.pricing import to_minor
from providers.connectors.pretix.records import Date
from providers.connectors.pretix.tickets import OfferReader, Position
from providers.kit import Offer


def standing_terms(api: Api, catalogue: OfferReader, order: Order, booked: Offer) -> Offer:
    """Only what bears on a plan counts as a change. A product that is renamed or repriced does not."""
    positions = list(dict.fromkeys(line.position for line in order.positions))
    dates = {each: _date(api, catalogue, each) for each in {position.subevent for position in positions}}
    price = to_minor(order.total, booked.currency)
    changes: dict[str, object] = {
        "quantity": len(order.positions),
        "price": price,
        "cancel_fee": min(booked.cancel_fee, price),
        "start": min(date.date_from for date in dates.values()),
        "end": max(date.end for date in dates.values()),
    }
    if positions != [Position.of(booked)]:
        titles = [_title(catalogue, each, dates[each.subevent]) for each in positions]
        changes["title"] = "; ".join(titles)[:200]
    return Offer.model_validate(dict(booked) | changes)


def _date(api: Api, catalogue: OfferReader, subevent: int | None) -> Date:
    if subevent is None:
        return catalogue.event
    listed = next((date for date in catalogue.dates if date.id == subevent), None)
    if date := listed or api.get(Date, f"subevents/{subevent}/"):
        return date
    raise NoVerdict(f"shows an order for date {subevent}, but not that date")


def _title(catalogue: OfferReader, position: Position, date: Date) -> str:
    for item in catalogue.items:
        if item.id == position.item:
            variation = next((each for each in item.variations if each.id == position.variation), None)
            return catalogue.title(date, item, variation)
    return f"Product {position.item}"
