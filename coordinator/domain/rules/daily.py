"""The hours of the day, and the days of the week, in which things may happen."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from typing import Annotated, ClassVar, Literal, Self, get_args
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, model_validator

from coordinator.domain.rules.base import Adjustment
from coordinator.domain.rules.fields import RuleField
from coordinator.domain.rules.offer_rule import EachTimeRule
from coordinator.domain.scenario import Scenario
from shared.words import listed

Weekday = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
WEEKDAYS: tuple[Weekday, ...] = get_args(Weekday)
Weekdays = Annotated[
    tuple[Weekday, ...], AfterValidator(lambda days: tuple(d for d in WEEKDAYS if d in days))
]

_DAY, _MINUTE = timedelta(days=1), timedelta(minutes=1)
_MIDNIGHT = datetime.combine(date.min, time.min)


class DailyWindow(EachTimeRule):
    """Each offer lies in one day's window, which may cross midnight and opens only on `weekdays`."""

    title: ClassVar[str] = "Hours and days"
    when_kept: ClassVar[str] = "everything is within these times"

    kind: Literal["daily_window"] = "daily_window"
    not_before: Annotated[time | None, RuleField("clock", "Not before", "10:00")] = None
    not_after: Annotated[time | None, RuleField("clock", "Not after", "18:00")] = None
    weekdays: Annotated[Weekdays, RuleField("weekdays", "Only on these days", "mon")] = ()

    @model_validator(mode="after")
    def _has_room(self) -> Self:
        if self.not_before is None and self.not_after is None and not self.weekdays:
            raise ValueError("give not_before, not_after or weekdays")
        if self.not_before == self.not_after and self.not_after not in (None, time.min):
            raise ValueError("not_before and not_after are the same time, which leaves no window")
        return self

    def describe(self, scenario: Scenario) -> str:
        sides = [f"starts before {self.not_before:%H:%M}"] if self.not_before is not None else []
        sides += [f"ends after {self._closing}"] if self.not_after is not None else []
        hours = [f"Nothing {' or '.join(sides)}"] if sides else []
        days = [f"{'only' if hours else 'Only'} on {self._days}"] if self.weekdays else []
        return "; ".join(hours + days) + self.scope(scenario)

    def misfits(self, start: datetime, end: datetime, zone: str) -> Iterator[str]:
        # Within one zone, datetimes subtract as the wall clock does.
        local, (opens, closes) = ZoneInfo(zone), _window(self.not_before, self.not_after)
        first, last = start.astimezone(local), end.astimezone(local)
        day = datetime.combine(first, time.min, local)
        # The small hours belong to the window that opened the evening before.
        if closes is not None and closes > _DAY and first - day <= closes - _DAY:
            day -= _DAY
        if self.weekdays and (weekday := WEEKDAYS[day.weekday()]) not in self.weekdays:
            yield f"is on {weekday.title()}{'' if day.date() == first.date() else ' night'}"
        if first - day < opens:
            yield f"starts at {first:%H:%M}, before {self.not_before:%H:%M}"
        if closes is not None and last - day > closes:
            later = " on a later day" if last.date() > max(first, day + closes).date() else ""
            yield f"ends at {last:%H:%M}{later}, after {self._closing}"

    def adjustments(self) -> Sequence[Adjustment]:
        """Each end may move until the window fills the day, or is a minute short of meeting itself."""
        opens, closes = _window(self.not_before, self.not_after)
        crosses = closes is not None and closes > _DAY
        earliest = closes - _DAY + _MINUTE if closes and crosses else timedelta(0)
        earlier = Adjustment(
            max((opens - earliest) // _MINUTE, 0),
            lambda by: self.changed(not_before=_clock(opens - by * _MINUTE)),
        )
        if closes is None:
            return [earlier]
        latest = _DAY + max(opens - _MINUTE, timedelta(0))
        later = Adjustment(
            max((latest - closes) // _MINUTE, 0),
            lambda by: self.changed(not_after=_clock(closes + by * _MINUTE)),
        )
        return [earlier, later] if opens else [later]

    @property
    def _closing(self) -> str:
        _, closes = _window(self.not_before, self.not_after)
        if closes == _DAY:
            return "midnight"
        return f"{self.not_after:%H:%M}" + (" the next day" if (closes or _DAY) > _DAY else "")

    @property
    def _days(self) -> str:
        return listed([day.title() for day in self.weekdays], most=7)


@lru_cache(maxsize=256)
def _window(not_before: time | None, not_after: time | None) -> tuple[timedelta, timedelta | None]:
    """When it opens and closes, counted from the midnight before it opens."""
    opens = _since_midnight(not_before or time.min)
    if not_after is None:
        return opens, None
    closes = _since_midnight(not_after)
    return opens, closes if closes > opens else closes + _DAY


def _since_midnight(clock: time) -> timedelta:
    return datetime.combine(date.min, clock) - _MIDNIGHT


def _clock(since_midnight: timedelta) -> time:
    return (_MIDNIGHT + since_midnight).time()
