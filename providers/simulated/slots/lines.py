"""What a shop sells day after day: a flight, a table, a room. A line and a date make an offer."""

from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from typing import Literal, get_args
from zoneinfo import ZoneInfo

from pydantic import Field

from shared.models import Count, Id, Json, Label, Model, Text
from shared.protocol.offers import Place, TagValues
from shared.times import Zone

Weekday = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]


class Spot(Place):
    zone: Zone

    @property
    def place(self) -> Place:
        return Place(name=self.name, lat=self.lat, lon=self.lon)


class Line(Model):
    id: Id
    title: Label
    detail: Text = ""
    item: Id
    also: Id | None = None
    """Another name for the item."""
    price: Decimal
    """The least that it costs on any day. For a stay, a night."""
    units: Count
    start: time
    minutes: int = 0
    end: time | None = None
    """In place of `minutes`: the local time at which it ends, `end_day` days later."""
    end_day: int = 0
    closed: tuple[Weekday, ...] = ()
    place: Spot
    end_place: Spot | None = None
    final: bool = False
    cancel_fee: Decimal = Decimal(0)
    late_fees: tuple[tuple[int, int], ...] = ()
    """Hours before the start, and the percentage of the price that cancelling costs from then on."""
    final_hours: int | None = None
    """It cannot be cancelled within this many hours of the start."""
    tags: dict[Id, TagValues] = Field(default={})
    attributes: dict[Id, int] = Field(default={})

    def is_open_on(self, day: date) -> bool:
        return get_args(Weekday)[day.weekday()] not in self.closed

    def starts_on(self, day: date) -> datetime:
        return datetime.combine(day, self.start, ZoneInfo(self.place.zone)).astimezone(UTC)

    def ends_after(self, day: date, nights: int = 0) -> datetime:
        if self.end is None:
            return self.starts_on(day) + timedelta(minutes=self.minutes)
        zone = ZoneInfo((self.end_place or self.place).zone)
        return datetime.combine(day + timedelta(nights or self.end_day), self.end, zone).astimezone(UTC)


def flatten(group: Json, outer: Json) -> Iterator[Json]:
    """A group's fields apply to `each` of its members, and `starts` makes a line for each time of day."""
    merged = {name: outer.get(name, {}) | group.get(name, {}) for name in ("tags", "attributes")}
    fields = outer | group | merged
    if members := fields.pop("each", None):
        for member in members:
            yield from flatten(member, fields)
    elif starts := fields.pop("starts", None):
        for start in starts:
            yield fields | {"id": f"{fields['id']}-{start.replace(':', '')}", "start": start}
    else:
        yield fields
