"""Mondays to Fridays as numbers, so that they can be counted and added."""

from collections.abc import Iterable
from datetime import date, timedelta
from typing import Annotated, Self

from pydantic import Field, model_validator

from shared.models import Model
from shared.times import format_day

WEEK = 5
FIRST_DAY, LAST_DAY = date(1970, 1, 1), date(2999, 12, 31)
Day = Annotated[date, Field(ge=FIRST_DAY, le=LAST_DAY)]


def number_of(day: date) -> int:
    """Counts from `date.min`, a Monday. A weekend counts as the Friday before it."""
    weeks, weekday = divmod(day.toordinal() - 1, 7)
    return weeks * WEEK + min(weekday, WEEK - 1)


def day_of(number: int) -> date:
    weeks, weekday = divmod(number, WEEK)
    return date.min + timedelta(weeks=weeks, days=weekday)


def later(day: date, working_days: int) -> date:
    return day_of(number_of(day) + working_days) if working_days else day


def between(first: date, last: date) -> range:
    """With both ends."""
    return range(number_of(first) + (first.weekday() >= WEEK), number_of(last) + 1)


class Days(Model):
    """With both ends."""

    first: Day = FIRST_DAY
    last: Day = LAST_DAY

    @model_validator(mode="after")
    def _runs_forwards(self) -> Self:
        if self.last < self.first:
            raise ValueError("the last day is before the first")
        return self

    def __str__(self) -> str:
        if self.first == self.last:
            return f"on {format_day(self.first)}"
        since = f"from {format_day(self.first)}" if self.first > FIRST_DAY else ""
        return (since + (f" until {format_day(self.last)}" if self.last < LAST_DAY else "")).strip()

    def without(self, other: "Days") -> list["Days"]:
        day = timedelta(days=1)
        sides = (
            (self.first, min(self.last, other.first - day)),
            (max(self.first, other.last + day), self.last),
        )
        return [Days(first=first, last=last) for first, last in sides if first <= last]


def outside(numbers: Iterable[int], away: Iterable[Days]) -> list[int]:
    spans = [between(each.first, each.last) for each in away]
    return [number for number in numbers if not any(number in span for span in spans)]
