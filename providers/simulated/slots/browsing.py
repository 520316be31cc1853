"""The part of a shop's page that shows another date."""

from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from flask import request
from pydantic import ConfigDict, Field

from providers.kit.stock import Stock
from providers.simulated.sandbox import Sandbox
from providers.simulated.slots.shop import Shop
from providers.simulated.slots.timetable import DAYS_ON_SALE, MAX_NIGHTS
from shared.models import Id, Json, Model, validate
from shared.protocol.offers import Query
from shared.times import format_moment


class Asked(Model):
    model_config = ConfigDict(extra="ignore")

    day: date | None = Field(default=None, ge=date(1970, 1, 1), le=date(2999, 1, 1))
    item: Id | None = None
    nights: int = Field(default=1, ge=1, le=MAX_NIGHTS)


def browsing(shop: Shop, sandbox: Sandbox) -> Json:
    if not shop.lines:
        return {}
    asked = validate(Asked, {name: value for name, value in request.args.items() if value})
    day = asked.day or (None if shop.offers and not asked.item else sandbox.today)
    picker = {
        "day": day,
        "item": asked.item,
        "nights": asked.nights if shop.stays else None,
        "max_nights": MAX_NIGHTS,
        "kinds": list(dict.fromkeys(line.item for line in shop.lines)),
        "first": sandbox.today,
        "last": sandbox.today + timedelta(DAYS_ON_SALE),
        "has_featured": bool(shop.offers),
    }
    listed = {"stock": _starting_on(day, shop, sandbox, asked)} if day else {}
    return {"picker": picker, "moment": format_moment, **listed}


def _starting_on(day: date, shop: Shop, sandbox: Sandbox, asked: Asked) -> list[Stock]:
    """Each item's day is that of the place where it starts."""
    found = []
    for item, zone in {line.item: line.place.zone for line in shop.lines}.items():
        if asked.item in (None, item):
            midnight = datetime.combine(day, time(), ZoneInfo(zone))
            query = Query(item=item, earliest=midnight, latest=midnight + timedelta(asked.nights + 1))
            starts = [(each.offer.start, each) for each in sandbox.free_stock(query)]
            found += [each for start, each in starts if start and start < midnight + timedelta(1)]
    return found
