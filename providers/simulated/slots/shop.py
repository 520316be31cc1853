"""A slot seller's data file: its look, its featured offers, and the lines that it sells every day."""

import tomllib
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path
from zoneinfo import ZoneInfo

from pydantic import ConfigDict

from providers.simulated.site import Look
from providers.simulated.slots.lines import Line, flatten
from shared.models import Count, Id, Json, Label, Model, Text
from shared.money import major_units
from shared.protocol.offers import Currency, Offer, Resource
from shared.times import Zone

DATA = Path(__file__).parent / "data"


class Slot(Model):
    """A featured offer, dated from the sandbox's today. A query with no dates or item gets these.

    Any other field of an offer, such as `title`, `final` or `loads`, passes through as it is.
    """

    model_config = ConfigDict(extra="allow")

    id: Id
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
    unit: Label = ""
    note: Text = ""
    asks_for: tuple[Id, ...] = ("name", "email")
    seed: int = 0
    """Decides how far above its least price a line is on each day."""
    stays: bool = False
    """Lines are sold by the night, from a query's check-in to its check-out."""
    usual_days: int = 14
    """The days searched, or the nights stayed, when a query leaves an end open."""
    offers: tuple[Slot, ...] = ()
    lines: tuple[Line, ...] = ()
    resources: tuple[Resource, ...] = ()

    def minor(self, amount: Decimal) -> Decimal:
        return amount / major_units(1, self.currency)

    def offer(self, provider: str, slot: Slot, today: date) -> Offer:
        def moment(day: int, clock: time | None, zone: str) -> datetime | None:
            return datetime.combine(today + timedelta(days=day), clock, ZoneInfo(zone)) if clock else None

        zone = slot.zone or self.look.zone
        end_day = slot.day if slot.end_day is None else slot.end_day
        computed = {
            "provider": provider,
            "id": slot.id,
            "currency": self.currency,
            "price": self.minor(slot.price),
            "cancel_fee": self.minor(slot.cancel_fee),
            "start": moment(slot.day, slot.start, zone),
            "end": moment(end_day, slot.end, slot.end_zone or zone),
            "zone": slot.start and zone,
            "end_zone": slot.end_zone,
        }
        return Offer.model_validate((slot.model_extra or {}) | computed)


def load_shop(name: str) -> Shop:
    data = _read(DATA / f"{name}.toml")
    spots = _read(DATA.with_name("places.toml"))
    lines = [
        line | {field: spots[line[field]] for field in ("place", "end_place") if field in line}
        for line in (flatten(data["lines"], {}) if "lines" in data else ())
    ]
    return Shop.model_validate(data | {"lines": lines})


def _read(path: Path) -> Json:
    return tomllib.loads(path.read_text(encoding="utf-8"))
