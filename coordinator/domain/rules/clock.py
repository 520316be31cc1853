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
        return f"{subject} by {scenario.when(self.at)}{self.scope(scenario)}"

    def misfits(self, start: datetime, end: datetime, zone: str) -> Iterator[str]:
        if end > self.at:
            ends, deadline = format_moment(end, zone, self.at), format_moment(self.at, zone, end)
            yield f"ends {ends}, after the deadline of {deadline}"

    def finding(self, conditions: Conditions, covered: Choices) -> str:
        last = max(each.end for each in timed(covered))
        return f"done {conditions.scenario.when(last)}"

    def adjustments(self) -> Sequence[Adjustment]:
        return [Adjustment(MAX_MINUTES, lambda by: self.changed(at=self.at + timedelta(minutes=by)))]


class Earliest(EachTimeRule):
    """Nothing starts before `at`. A bare date means the start of that day."""

    title: ClassVar[str] = "Earliest start"

    kind: Literal["earliest"] = "earliest"
    at: Annotated[Instant, RuleField("start", "No sooner than", "+2d 09:00")]

    def describe(self, scenario: Scenario) -> str:
        return f"Nothing starts before {scenario.when(self.at)}{self.scope(scenario)}"

    def misfits(self, start: datetime, end: datetime, zone: str) -> Iterator[str]:
        if start < self.at:
            starts, earliest = format_moment(start, zone, self.at), format_moment(self.at, zone, start)
            yield f"starts {starts}, before {earliest}"

    def finding(self, conditions: Conditions, covered: Choices) -> str:
        return f"the first start is {conditions.scenario.when(min(timed(covered)).start)}"

    def adjustments(self) -> Sequence[Adjustment]:
        most = min(MAX_MINUTES, (self.at - _FIRST_INSTANT) // timedelta(minutes=1))
        return [Adjustment(most, lambda by: self.changed(at=self.at - timedelta(minutes=by)))]
