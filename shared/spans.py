"""Stretches of time in which somebody is busy."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from shared.models import Model
from shared.times import Instant

MAX_SPANS = 2_000


class Span(Model):
    start: Instant
    end: Instant

    @model_validator(mode="after")
    def _has_length(self) -> Self:
        if self.end <= self.start:
            raise ValueError("end must be after start")
        return self


def merged(spans: Iterable[Span]) -> tuple[Span, ...]:
    """In order, with those that overlap made one."""
    joined: list[Span] = []
    for span in sorted(spans, key=lambda each: each.start):
        if joined and span.start < joined[-1].end:
            joined[-1] = Span(start=joined[-1].start, end=max(joined[-1].end, span.end))
        else:
            joined.append(span)
    return tuple(joined)


Spans = Annotated[tuple[Span, ...], Field(max_length=MAX_SPANS), AfterValidator(merged)]


def first_overlap(spans: Sequence[Span], start: datetime, end: datetime) -> Span | None:
    """Among merged spans. Back to back is no overlap."""
    place = bisect_right(spans, start, key=lambda span: span.end)
    return spans[place] if place < len(spans) and spans[place].start < end else None


class BusyTimes(Model):
    known: Span
    """The stretch of the calendar that was read. Outside it, nobody can say."""
    spans: Spans
