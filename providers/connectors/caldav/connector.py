"""`kind = "caldav"`: the free slots of one calendar."""

import re
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta
from typing import Literal, Self, get_args
from zoneinfo import ZoneInfo

from pydantic import Field, SecretStr, model_validator

from providers.connectors.caldav.collection import Collection, NoAnswer
from providers.connectors.caldav.diary import Diary
from providers.connectors.kind import Connector, Context, WebSettings, basic_credentials, wrong
from providers.kit import Backend, DetailsSchema, Offer, Query, Stock
from providers.kit.backend import LAG_SECONDS
from shared.models import printable
from shared.protocol.offers import Currency
from shared.spans import Span, first_overlap
from shared.times import Zone, real_clock
from shared.written.amounts import read_money
from shared.written.mistakes import Mistake
from shared.written.moments import read_clock

MAX_DAYS = 366
Weekday = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
_ID = "%Y%m%dT%H%M%z"


class Settings(WebSettings):
    username: str = ""
    password: SecretStr | None = None
    timezone: Zone
    hours: str = "09:00-17:00"
    weekdays: tuple[Weekday, ...] = Field(default=get_args(Weekday), min_length=1)
    slot_minutes: int = Field(default=60, ge=5, le=24 * 60)
    price: str | int | float = 0
    currency: Currency
    days_ahead: int = Field(default=14, ge=1, le=MAX_DAYS)
    """How far a search with no `latest` looks."""
    timeout_seconds: float = Field(default=10, gt=0, le=60)
    lag_seconds: float = Field(default=LAG_SECONDS, ge=0, le=3600)

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if bool(self.username) != bool(self.password):
            raise ValueError("username: give both it and password_env, or neither")
        return self


class Slots:
    def __init__(self, settings: Settings, title: str, diary: Diary) -> None:
        self._settings, self._title, self._diary = settings, title, diary
        self._zone, self._length = ZoneInfo(settings.timezone), timedelta(minutes=settings.slot_minutes)
        try:
            self._price = read_money(settings.price, settings.currency)
        except Mistake as mistake:
            raise wrong("price", mistake.cause) from None
        try:
            self._opens, self._closes = map(read_clock, re.split("[-–]", settings.hours))
        except (Mistake, ValueError):
            raise wrong("hours", 'write them as in "09:00-18:00"') from None
        if not any(self._between(week := datetime(2027, 1, 4, tzinfo=UTC), week + timedelta(days=9))):
            raise wrong("slot_minutes", "is longer than the hours")

    def search(self, query: Query) -> list[Stock]:
        since = max(query.earliest or real_clock(), real_clock())
        until = query.latest or since + timedelta(days=self._settings.days_ahead)
        return self._stock(list(self._between(since, min(until, since + timedelta(days=MAX_DAYS)))))

    def by_id(self, offer: str) -> Stock | None:
        try:
            start = datetime.strptime(offer, _ID).astimezone(UTC)
            slots = list(self._between(start, start + self._length))
        except (ValueError, OverflowError):
            return None
        return next(iter(self._stock(slots)), None)

    def _between(self, since: datetime, until: datetime) -> Iterator[Span]:
        first, last = (each.astimezone(self._zone).date() for each in (since, until))
        for number in range(-1, (last - first).days + 1):  # Yesterday's hours may run past midnight.
            day = first + timedelta(days=number)
            if get_args(Weekday)[day.weekday()] in self._settings.weekdays:
                start = self._at(day, self._opens)
                closing = self._at(day + timedelta(days=self._closes <= self._opens), self._closes)
                while (end := start + self._length) <= min(closing, until):
                    if start >= since:
                        yield Span(start=start, end=end)
                    start = end

    def _at(self, day: date, clock: time) -> datetime:
        return datetime.combine(day, clock, self._zone).astimezone(UTC)

    def _stock(self, slots: list[Span]) -> list[Stock]:
        if not slots:
            return []
        busy, settings = self._diary.busy(Span(start=slots[0].start, end=slots[-1].end)), self._settings
        terms = {"title": self._title, "price": self._price, "currency": settings.currency}
        return [
            Stock(
                Offer.model_validate(
                    {"provider": settings.name, "id": f"{slot.start:%Y%m%dT%H%MZ}", "zone": settings.timezone}
                    | terms
                    | dict(slot)
                ),
                units=0 if first_overlap(busy.spans, slot.start, slot.end) else 1,
            )
            for slot in slots
            if slot.end <= busy.known.end
        ]


def connect(settings: Settings, context: Context) -> Connector:
    headers = basic_credentials(settings.username, settings.password) if settings.password else {}
    collection = Collection(str(settings.url), headers, settings.timeout_seconds)
    # The title is part of the terms, so it must not hang on what the server calls the calendar today.
    diary, title = Diary(collection, settings.timezone), settings.title or settings.name
    slots = Slots(settings, title, diary)

    def check() -> str:
        try:
            name, found = printable(collection.title())[:80], slots.search(Query())
        except NoAnswer as error:
            raise wrong(error.key, str(error)) from None
        free = f"{sum(each.units for each in found):,} of {len(found):,} slots"
        return f"The calendar “{name or title}” has {free} free in the next {settings.days_ahead} days."

    backend = Backend(
        slots.search,
        diary.book,
        diary.cancel,
        diary.find,
        offer=slots.by_id,
        details=DetailsSchema.of(optional=("name", "subject")),
        lag_seconds=settings.lag_seconds,
    )
    return Connector(backend, check, "unheld", busy=diary.busy)
