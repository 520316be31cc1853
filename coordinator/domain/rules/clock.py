"""Rules that hold each offer's times against the clock or the calendar."""

from collections.abc import Iterator, Sequence
from datetime import datetime, time, timedelta
from typing import Annotated, ClassVar, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import model_validator

from coordinator.domain.conditions import Choices, Conditions
from coordinator.domain.rules.base import MAX_MINUTES, Adjustment, Breach, breach_by
from coordinator.domain.rules.constraints import Constraint, Forbid, Options
from coordinator.domain.rules.fields import RuleField
from coordinator.domain.rules.offer_rule import ScopedRule, timed
from coordinator.domain.scenario import Scenario
from shared.times import Instant, format_moment

_LAST_MINUTE = 24 * 60 - 1


class DailyWindow(ScopedRule):
    """Offers start no earlier than `not_before`, and end by `not_after` on the day that they start."""

    title: ClassVar[str] = "Hours of the day"

    kind: Literal["daily_window"] = "daily_window"
    not_before: Annotated[time | None, RuleField("clock", "Not before", "10:00")] = None
    not_after: Annotated[time | None, RuleField("clock", "Not after", "18:00")] = None

    @model_validator(mode="after")
    def _has_room(self) -> Self:
        if self.not_before is None and self.not_after is None:
            raise ValueError("give not_before, not_after or both")
        if self.not_before is not None and self.not_after is not None and self.not_before >= self.not_after:
            raise ValueError("not_before must be earlier in the day than not_after")
        return self

    def describe(self, scenario: Scenario) -> str:
        sides = (("starts before", self.not_before), ("ends after", self.not_after))
        limits = " or ".join(f"{side} {limit:%H:%M}" for side, limit in sides if limit is not None)
        return f"Nothing {limits}{self.scope(scenario)}"

    def faults(self, conditions: Conditions, covered: Choices) -> Iterator[Breach]:
        zone = ZoneInfo(conditions.scenario.timezone)
        for start, end, need, _ in timed(covered):
            first, last = start.astimezone(zone), end.astimezone(zone)
            if self._early(first):
                words = f"starts at {first:%H:%M}, before {self.not_before:%H:%M}"
                yield breach_by(conditions.scenario, need, words)
            if self._late(first, last):
                day = "" if first.date() == last.date() else " on a later day"
                words = f"ends at {last:%H:%M}{day}, after {self.not_after:%H:%M}"
                yield breach_by(conditions.scenario, need, words)

    def limits(self, conditions: Conditions, covered: Options) -> Iterator[Constraint]:
        zone = ZoneInfo(conditions.scenario.timezone)
        yield Forbid(
            [
                option
                for option, start, end in covered.spans()
                if self._early(first := start.astimezone(zone)) or self._late(first, end.astimezone(zone))
            ]
        )

    def finding(self, conditions: Conditions, covered: Choices) -> str | None:
        return "everything is within these hours"

    def adjustments(self) -> Sequence[Adjustment]:
        adjustments = []
        if self.not_before is not None:
            opens = _minute_of(self.not_before)
            adjustments.append(
                Adjustment(opens, lambda by: self.changed(not_before=time(*divmod(opens - by, 60))))
            )
        if self.not_after is not None:
            shuts = _minute_of(self.not_after)
            adjustments.append(
                Adjustment(
                    _LAST_MINUTE - shuts, lambda by: self.changed(not_after=time(*divmod(shuts + by, 60)))
                )
            )
        return adjustments

    def _early(self, first: datetime) -> bool:
        return self.not_before is not None and first.time() < self.not_before

    def _late(self, first: datetime, last: datetime) -> bool:
        return self.not_after is not None and (last.time() > self.not_after or last.date() > first.date())


def _minute_of(clock: time) -> int:
    return clock.hour * 60 + clock.minute


class Deadline(ScopedRule):
    """Offers end by `at`. A bare date means the end of that day."""

    title: ClassVar[str] = "Deadline"

    kind: Literal["deadline"] = "deadline"
    at: Annotated[Instant, RuleField("end", "Done by", "+7d 18:00")]

    def describe(self, scenario: Scenario) -> str:
        subject = "Done" if self.needs else "Everything is done"
        return f"{subject} by {format_moment(self.at, scenario.timezone)}{self.scope(scenario)}"

    def faults(self, conditions: Conditions, covered: Choices) -> Iterator[Breach]:
        for _, end, need, _ in timed(covered):
            if end > self.at:
                ends, due = (format_moment(moment, conditions.scenario.timezone) for moment in (end, self.at))
                yield breach_by(conditions.scenario, need, f"ends {ends}, after the deadline of {due}")

    def limits(self, conditions: Conditions, covered: Options) -> Iterator[Constraint]:
        yield Forbid([option for option, _, end in covered.spans() if end > self.at])

    def finding(self, conditions: Conditions, covered: Choices) -> str | None:
        last = max(each.end for each in timed(covered))
        return f"done {format_moment(last, conditions.scenario.timezone)}"

    def adjustments(self) -> Sequence[Adjustment]:
        return [
            Adjustment(MAX_MINUTES, lambda minutes: self.changed(at=self.at + timedelta(minutes=minutes)))
        ]
