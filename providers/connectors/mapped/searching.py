"""A need's query as the service's search calls: one a page, and one a day if the service goes by day."""

from collections.abc import Iterator
from datetime import timedelta
from typing import Any
from zoneinfo import ZoneInfo

from providers.connectors.mapped.mapping import Mapping
from providers.connectors.mapped.offers import read_offer
from providers.connectors.mapped.picking import Unclear, need, pick
from providers.connectors.mapped.service import Service
from providers.kit import Query, Stock
from shared.models import Json
from shared.times import real_clock

MAX_PAGES = 100
MAX_DAYS = 366
MAX_OFFERS = 20_000


def search(mapping: Mapping, service: Service, query: Query) -> list[Stock]:
    item = query.item if "item" in mapping.search.uses else None
    found: dict[str, Stock] = {}
    for values in _windows(mapping, query):
        for entry in _entries(mapping, service, values | {"item": query.item, "quantity": query.quantity}):
            stock = read_offer(mapping, entry, item)
            if found.setdefault(stock.offer.id, stock).offer != stock.offer:
                raise Unclear("search.offer.id", f"two different offers have the id {stock.offer.id}")
            if len(found) > MAX_OFFERS:
                raise Unclear("search", f"the service lists more than {MAX_OFFERS:,} offers")
    return list(found.values())


def _windows(mapping: Mapping, query: Query) -> Iterator[Json]:
    zone, now = ZoneInfo(mapping.timezone), real_clock().replace(microsecond=0)
    earliest = max(query.earliest or now, now)
    latest = query.latest or earliest + timedelta(days=mapping.search.days_ahead)
    if latest <= earliest:
        return
    first, last = earliest.astimezone(zone), (latest - timedelta(microseconds=1)).astimezone(zone)
    span = {
        "earliest": first.isoformat(),
        "latest": latest.astimezone(zone).isoformat(),
        "first_day": first.date().isoformat(),
        "last_day": last.date().isoformat(),
    }
    days = (last.date() - first.date()).days + 1 if "day" in mapping.search.uses else 1
    if days > MAX_DAYS + 1:
        raise Unclear("search", f"a search by day may span {MAX_DAYS} days at most")
    for number in range(days):
        yield span | {"day": (first.date() + timedelta(days=number)).isoformat()}


def _entries(mapping: Mapping, service: Service, values: Json) -> Iterator[Any]:
    call = mapping.search
    page: Any = call.first_page
    for _ in range(MAX_PAGES):
        body = service.ask("search", call, values | {"page": page})
        entries = need("search.offers", call.offers, body)
        if not isinstance(entries, list):
            raise Unclear("search.offers", f"{call.offers!r} is not a list in the reply")
        yield from entries
        following = call.next and pick("search.next", call.next, body)
        if not following:
            return
        if following is True and call.first_page is None:
            raise Unclear("search.first_page", "give the first page's number, since `next` is true or false")
        following = page + 1 if following is True else following
        if following == page:
            raise Unclear("search.next", "the service gave the same page again")
        page = following
    raise Unclear("search.next", f"the service lists more than {MAX_PAGES} pages")
