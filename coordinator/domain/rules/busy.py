"""Times at which the person is not free."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from typing import Annotated, ClassVar, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import model_validator

from coordinator.domain.conditions import Choices, Conditions
from coordinator.domain.rules.base import Breach
from coordinator.domain.rules.fields import RuleField
from coordinator.domain.rules.offer_rule import EachTimeRule
from coordinator.domain.scenario import Scenario
from shared.spans import BusyTimes, Span, Spans, first_overlap
from shared.times import format_span
from shared.words import counted, listed


class Busy(EachTimeRule):
    """No offer overlaps `spans`, or a busy time in `calendar`: .ics text, or a connected one's name."""

    title: ClassVar[str] = "Busy times"
    when_kept: ClassVar[str] = "nothing overlaps a busy time"

    kind: Literal["busy"] = "busy"
    spans: Annotated[Spans, RuleField("spans", "Times that are taken", "+2d 09:00")] = ()
    calendar: Annotated[
        BusyTimes | str | None, RuleField("calendar", ".ics text, or a connected calendar's name")
    ] = None

    @model_validator(mode="after")
    def _has_times(self) -> Self:
        if not self.spans and self.calendar is None:
            raise ValueError("give spans, calendar or both")
        return self

    @property
    def imported(self) -> BusyTimes | None:
        """None while `calendar` is only a name: it is read when the rule is set."""
        return None if isinstance(self.calendar, str) else self.calendar

    def describe(self, scenario: Scenario) -> str:
        taken = [
            format_span(span.start, span.end, scenario.timezone, beside=scenario.today)
            for span in self.spans[:3]
        ]
        taken += [f"{len(self.spans) - 3:,} more"] if self.spans[3:] else []
        if self.calendar:
            count = counted(len(self.imported.spans), "busy time") if self.imported else "busy times"
            taken.append(f"the calendar’s {count}")
        return f"Nothing during {listed(taken)}{self.scope(scenario)}"

    def faults(self, conditions: Conditions, covered: Choices) -> Iterator[Breach]:
        for breach in super().faults(conditions, covered):
            offer = covered[breach.needs[0]]
            assert offer.start and offer.end
            yield replace(breach, is_unknown=self._clash(offer.start, offer.end) is None)

    def misfits(self, start: datetime, end: datetime, zone: str) -> Iterator[str]:
        if clash := self._clash(start, end):
            yield f"overlaps the busy time {format_span(clash.start, clash.end, zone)}"
        elif isinstance(self.calendar, str):
            yield f"cannot be checked: the calendar {self.calendar} is read only when the rule is set"
        elif self.calendar and not self.calendar.known.start <= start <= end <= self.calendar.known.end:
            known = self.calendar.known
            since, until = (moment.astimezone(ZoneInfo(zone)).date() for moment in (known.start, known.end))
            yield f"cannot be checked: the calendar was read only from {since} until {until}"

    def _clash(self, start: datetime, end: datetime) -> Span | None:
        imported = self.imported.spans if self.imported else ()
        return first_overlap(self.spans, start, end) or first_overlap(imported, start, end)
