"""A time axis that spends its width where things happen."""

from collections.abc import Sequence
from datetime import date, datetime, time, timedelta, tzinfo
from itertools import count, pairwise
from typing import NamedTuple

from shared.times import format_day

DAY, HOUR = timedelta(days=1), timedelta(hours=1)
LONGEST_VISIT = timedelta(hours=30)
MOST_DAYS_BY_THE_HOUR = 5
MOST_COLUMNS = 7
MOST_HOUR_MARKS = 12
# Measured in hours of a day that is drawn by the hour.
LEAST_WIDTH = 4

Span = tuple[datetime, datetime]


class Column(NamedTuple):
    start: datetime
    end: datetime
    weight: float
    label: str
    by_the_hour: bool = False


class Mark(NamedTuple):
    at: float
    label: str


class Axis:
    """Days with short visits are drawn by the hour, and the days between them are squeezed.

    With no such day, or too many, every day gets the same width. Places are percentages.
    """

    def __init__(self, spans: Sequence[Span], zone: tzinfo) -> None:
        self._zone = zone
        local = [(start.astimezone(zone), end.astimezone(zone)) for start, end in spans]
        moments = sorted(moment for span in local for moment in span)
        busy = sorted(
            {moment.date() for span in local if span[1] - span[0] <= LONGEST_VISIT for moment in span}
        )
        first, beyond = moments[0].date(), moments[-1].date() + DAY
        if 0 < len(busy) <= MOST_DAYS_BY_THE_HOUR:
            edges = sorted({first, beyond, *busy, *(day + DAY for day in busy)})
            self.columns = [
                self._hours(day, moments) if day in busy else self._squeezed(day, until)
                for day, until in pairwise(edges)
            ]
        else:
            self.columns = self._even(first, beyond)
        self._whole = sum(column.weight for column in self.columns)

    def place(self, moment: datetime) -> float:
        local = moment.astimezone(self._zone)  # Within one zone, differences follow the clock on the wall.
        passed = (c.weight * min(max((local - c.start) / (c.end - c.start), 0), 1) for c in self.columns)
        return round(100 * sum(passed) / self._whole, 2)

    def marks(self) -> list[Mark]:
        step = next(hours for hours in count(1) if self._whole / hours <= MOST_HOUR_MARKS)
        moments = (
            column.start + hours * HOUR
            for column in self.columns
            if column.by_the_hour
            for hours in range(0, round(column.weight) - step + 1, step)
        )
        return [Mark(self.place(moment), f"{moment:%H:%M}") for moment in moments]

    def _midnight(self, day: date) -> datetime:
        return datetime.combine(day, time(), self._zone)

    def _hours(self, day: date, moments: Sequence[datetime]) -> Column:
        hours = [moment.hour for moment in moments if moment.date() == day]
        opens = max(0, min(min(hours) - 1, 24 - LEAST_WIDTH))
        shuts = min(24, max(max(hours) + 1, opens + LEAST_WIDTH))
        start = self._midnight(day)
        return Column(start + opens * HOUR, start + shuts * HOUR, shuts - opens, format_day(day), True)

    def _squeezed(self, day: date, until: date) -> Column:
        label = format_day(day) if until - day == DAY else f"{day.day}–{(until - DAY).day} {until - DAY:%b}"
        return Column(self._midnight(day), self._midnight(until), LEAST_WIDTH, label)

    def _even(self, first: date, beyond: date) -> list[Column]:
        days = (beyond - first).days
        step = 1 if days <= MOST_COLUMNS else 7 * -(-days // (7 * MOST_COLUMNS))
        edges = [first + offset * DAY for offset in range(0, days + step, step)]
        return [
            Column(self._midnight(day), self._midnight(until), step, format_day(day))
            for day, until in pairwise(edges)
        ]
