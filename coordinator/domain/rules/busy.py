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
    """No offer overlaps one of the `spans`, or a busy time in the `calendar`, which is .ics text."""

    title: ClassVar[str] = "Busy times"
    when_kept: ClassVar[str] = "nothing overlaps a busy time"

    kind: Literal["busy"] = "busy"
    spans: Annotated[Spans, RuleField("spans", "Times that are taken", "+2d 09:00")] = ()
    calendar: Annotated[BusyTimes | None, RuleField("calendar", "A calendar: the text of an .ics file")] = (
        None
    )

    @model_validator(mode="after")
    def _has_times(self) -> Self:
        if not self.spans and self.calendar is None:
            raise ValueError("give spans, calendar or both")
        return self

    def describe(self, scenario: Scenario) -> str:
        taken = [
            format_span(span.start, span.end, scenario.timezone, beside=scenario.today)
            for span in self.spans[:3]
        ]
        taken += [f"{len(self.spans) - 3:,} more"] if self.spans[3:] else []
        taken += [f"the calendar’s {counted(len(self.calendar.spans), 'busy time')}"] if self.calendar else []
        return f"Nothing during {listed(taken)}{self.scope(scenario)}"

    def faults(self, conditions: Conditions, covered: Choices) -> Iterator[Breach]:
        for breach in super().faults(conditions, covered):
            offer = covered[breach.needs[0]]
            assert offer.start and offer.end
            yield replace(breach, is_unknown=self._clash(offer.start, offer.end) is None)

    def misfits(self, start: datetime, end: datetime, zone: str) -> Iterator[str]:
        if clash := self._clash(start, end):
            yield f"overlaps the busy time {format_span(clash.start, clash.end, zone)}"
        elif self.calendar and not self.calendar.known.start <= start <= end <= self.calendar.known.end:
            known = self.calendar.known
            since, until = (moment.astimezone(ZoneInfo(zone)).date() for moment in (known.start, known.end))
            yield f"cannot be checked: the calendar was read only from {since} until {until}"

    def _clash(self, start: datetime, end: datetime) -> Span | None:
        imported = self.calendar.spans if self.calendar else ()
        return first_overlap(self.spans, start, end) or first_overlap(imported, start, end)
