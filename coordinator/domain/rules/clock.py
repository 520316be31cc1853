"""Rules that hold each offer's times against fixed moments."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from typing import Annotated, ClassVar, Literal

from coordinator.domain.conditions import Choices, Conditions
from coordinator.domain.rules.base import MAX_MINUTES, Adjustment
from coordinator.domain.rules.fields import RuleField
from coordinator.domain.rules.offer_rule import EachTimeRule, timed
from coordinator.domain.scenario import Scenario
from shared.times import Instant, format_moment

_FIRST_INSTANT = datetime(1970, 1, 1, tzinfo=UTC)


class Deadline(EachTimeRule):
    """Offers end by `at`. A bare date means the end of that day."""

    title: ClassVar[str] = "Deadline"

    kind: Literal["deadline"] = "deadline"
    at: Annotated[Instant, RuleField("end", "Done by", "+7d 18:00")]

    def describe(self, scenario: Scenario) -> str:
        subject = "Done" if self.needs else "Everything is done"
        return f"{subject} by {format_moment(self.at, scenario.timezone)}{self.scope(scenario)}"

    def misfits(self, start: datetime, end: datetime, zone: str) -> Iterator[str]:
        if end > self.at:
            yield f"ends {format_moment(end, zone)}, after the deadline of {format_moment(self.at, zone)}"

    def finding(self, conditions: Conditions, covered: Choices) -> str:
        last = max(each.end for each in timed(covered))
        return f"done {format_moment(last, conditions.scenario.timezone)}"

    def adjustments(self) -> Sequence[Adjustment]:
        return [Adjustment(MAX_MINUTES, lambda by: self.changed(at=self.at + timedelta(minutes=by)))]


class Earliest(EachTimeRule):
    """Nothing starts before `at`. A bare date means the start of that day."""

    title: ClassVar[str] = "Earliest start"

    kind: Literal["earliest"] = "earliest"
    at: Annotated[Instant, RuleField("start", "No sooner than", "+2d 09:00")]

    def describe(self, scenario: Scenario) -> str:
        return f"Nothing starts before {format_moment(self.at, scenario.timezone)}{self.scope(scenario)}"

    def misfits(self, start: datetime, end: datetime, zone: str) -> Iterator[str]:
        if start < self.at:
            yield f"starts {format_moment(start, zone)}, before {format_moment(self.at, zone)}"

    def finding(self, conditions: Conditions, covered: Choices) -> str:
        return f"the first start is {format_moment(min(timed(covered)).start, conditions.scenario.timezone)}"

    def adjustments(self) -> Sequence[Adjustment]:
        most = min(MAX_MINUTES, (self.at - _FIRST_INSTANT) // timedelta(minutes=1))
        return [Adjustment(most, lambda by: self.changed(at=self.at - timedelta(minutes=by)))]
