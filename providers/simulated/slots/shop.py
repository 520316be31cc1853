"""A slot seller's data file: its look, and offers dated from the sandbox's today."""

import tomllib
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import lru_cache
from pathlib import Path
from zoneinfo import ZoneInfo

from pydantic import ConfigDict

from providers.kit.stock import Stock
from providers.simulated.sandbox import Seller
from providers.simulated.site import Look
from shared.models import Count, Id, Model
from shared.money import major_units
from shared.protocol.offers import Currency, Offer, Resource
from shared.times import Zone

DATA = Path(__file__).parent / "data"


class Slot(Model):
    """Any other field of an offer, such as `title`, `final` or `loads`, passes through as it is."""

    model_config = ConfigDict(extra="allow")

    price: Decimal
    cancel_fee: Decimal = Decimal(0)
    units: Count = 1
    item: Id | None = None
    shares: Id | None = None
    day: int = 0
    end_day: int | None = None
    start: time | None = None
    end: time | None = None
    zone: Zone | None = None
    end_zone: Zone | None = None


class Shop(Model):
    look: Look
    currency: Currency
    offers: tuple[Slot, ...]
    resources: tuple[Resource, ...] = ()

    def seller(self, provider: str) -> Seller:
        @lru_cache(maxsize=16)
        def stock_on(today: date) -> list[Stock]:
            return [
                Stock(self.offer(provider, slot, today), slot.units, slot.item, slot.shares)
                for slot in self.offers
            ]

        resources = (lambda sandbox: self.resources) if self.resources else None
        return Seller(lambda sandbox: stock_on(sandbox.today), resources)

    def offer(self, provider: str, slot: Slot, today: date) -> Offer:
        def moment(day: int, clock: time | None, zone: str) -> datetime | None:
            return datetime.combine(today + timedelta(days=day), clock, ZoneInfo(zone)) if clock else None

        zone, minor_unit = slot.zone or self.look.zone, major_units(1, self.currency)
        end_day = slot.day if slot.end_day is None else slot.end_day
        computed = {
            "provider": provider,
            "currency": self.currency,
            "price": slot.price / minor_unit,
            "cancel_fee": slot.cancel_fee / minor_unit,
            "start": moment(slot.day, slot.start, zone),
            "end": moment(end_day, slot.end, slot.end_zone or zone),
            "zone": slot.start and zone,
            "end_zone": slot.end_zone,
        }
        return Offer.model_validate((slot.model_extra or {}) | computed)


def load_shop(name: str) -> Shop:
    return Shop.model_validate(tomllib.loads((DATA / f"{name}.toml").read_text(encoding="utf-8")))
