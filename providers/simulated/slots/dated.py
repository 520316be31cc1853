"""A line on one date. Its id says which, so that a hold needs no search."""

import re
from datetime import date, timedelta
from decimal import Decimal
from random import Random
from typing import NamedTuple

from providers.simulated.slots.lines import Line
from providers.simulated.slots.shop import Shop
from shared.protocol.offers import FeeStep, Offer
from shared.words import counted

MOST_ABOVE_LEAST_PRICE = Decimal("0.25")
_ID = re.compile(r"([^.]+)\.(\d{4}-\d\d-\d\d)(?:\.([1-9]\d?)n)?")


class Dated(NamedTuple):
    line: str
    day: date
    nights: int = 0
    """Only a stay has any."""

    @classmethod
    def parse(cls, offer_id: str) -> "Dated | None":
        parts = _ID.fullmatch(offer_id)
        try:
            return cls(parts[1], date.fromisoformat(parts[2]), int(parts[3] or 0)) if parts else None
        except ValueError:
            return None

    @property
    def id(self) -> str:
        return f"{self.line}.{self.day}" + (f".{self.nights}n" if self.nights else "")

    @property
    def days(self) -> list[date]:
        """Those on which it takes up a unit. Check-out day is free for the next guest."""
        return [self.day + timedelta(night) for night in range(self.nights or 1)]


def price_on(shop: Shop, line: Line, day: date) -> Decimal:
    # A text seed gives the same number in every process and every version of Python.
    demand = Decimal(Random(f"{shop.seed} {line.id} {day}").random())
    return line.price + line.price * MOST_ABOVE_LEAST_PRICE * demand // 10 * 10


def offer_of(shop: Shop, provider: str, line: Line, dated: Dated, price: Decimal) -> Offer:
    start, minor = line.starts_on(dated.day), int(shop.minor(price))
    end_zone = line.end_place.zone if line.end_place else line.place.zone
    return Offer(
        provider=provider,
        id=dated.id,
        title=f"{line.title}, {counted(dated.nights, 'night')}" if dated.nights else line.title,
        detail=line.detail,
        price=minor,
        currency=shop.currency,
        start=start,
        end=line.ends_after(dated.day, dated.nights),
        zone=line.place.zone,
        end_zone=None if end_zone == line.place.zone else end_zone,
        final=line.final,
        cancel_fee=int(shop.minor(line.cancel_fee)),
        cancel_fees=tuple(
            FeeStep(since=start - timedelta(hours=hours), fee=minor * percent // 100)
            for hours, percent in line.late_fees
        ),
        final_from=None if line.final_hours is None else start - timedelta(hours=line.final_hours),
        attributes=line.attributes,
        tags=line.tags,
        place=line.place.place,
        end_place=line.end_place.place if line.end_place else None,
    )
