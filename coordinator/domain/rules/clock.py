"""Rules that hold each offer's times against the clock or the calendar."""

from collections.abc import Iterator, Sequence
from datetime import datetime, time, timedelta
from typing import Literal, Self
from zoneinfo import ZoneInfo

from pydantic import model_validator

from coordinator.domain.problem import Choices, Problem
from coordinator.domain.rules.base import MAX_MINUTES, Breach, Dial, ScopedRule, breach_by
from coordinator.domain.rules.constraints import Constraint, Forbid, Options
from coordinator.domain.scenario import Scenario
from shared.times import Instant, format_moment

_LAST_MINUTE = 24 * 60 - 1


class DailyWindow(ScopedRule):
    """Offers start no earlier than `not_before`, and end by `not_after` on the day that they start."""

    kind: Literal["daily_window"] = "daily_window"
    not_before: time | None = None
    not_after: time | None = None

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

    def breaches(self, problem: Problem, choices: Choices) -> Iterator[Breach]:
        zone = ZoneInfo(problem.scenario.timezone)
        for start, end, need, _ in self.timed(choices):
            first, last = start.astimezone(zone), end.astimezone(zone)
            if self._early(first):
                words = f"starts at {first:%H:%M}, before {self.not_before:%H:%M}"
                yield breach_by(problem.scenario, need, words)
            if self._late(first, last):
                day = "" if first.date() == last.date() else " on a later day"
                words = f"ends at {last:%H:%M}{day}, after {self.not_after:%H:%M}"
                yield breach_by(problem.scenario, need, words)

    def constraints(self, problem: Problem, options: Options) -> Iterator[Constraint]:
        zone = ZoneInfo(problem.scenario.timezone)
        yield Forbid(
            [
                option
                for option, start, end in options.spans(self.needs)
                if self._early(first := start.astimezone(zone)) or self._late(first, end.astimezone(zone))
            ]
        )

    def all_clear(self, problem: Problem, choices: Choices) -> str:
        return "everything is within these hours"

    def dials(self) -> Sequence[Dial]:
        dials = []
        if self.not_before is not None:
            opens = _minute_of(self.not_before)
            dials.append(Dial(opens, lambda by: self.changed(not_before=time(*divmod(opens - by, 60)))))
        if self.not_after is not None:
            shuts = _minute_of(self.not_after)
            dials.append(
                Dial(_LAST_MINUTE - shuts, lambda by: self.changed(not_after=time(*divmod(shuts + by, 60))))
            )
        return dials

    def _early(self, first: datetime) -> bool:
        return self.not_before is not None and first.time() < self.not_before

    def _late(self, first: datetime, last: datetime) -> bool:
        return self.not_after is not None and (last.time() > self.not_after or last.date() > first.date())


def _minute_of(clock: time) -> int:
    return clock.hour * 60 + clock.minute


class Deadline(ScopedRule):
    kind: Literal["deadline"] = "deadline"
    at: Instant

    def describe(self, scenario: Scenario) -> str:
        subject = "Done" if self.needs else "Everything is done"
        return f"{subject} by {format_moment(self.at, scenario.timezone)}{self.scope(scenario)}"

    def breaches(self, problem: Problem, choices: Choices) -> Iterator[Breach]:
        for _, end, need, _ in self.timed(choices):
            if end > self.at:
                ends, due = (format_moment(moment, problem.scenario.timezone) for moment in (end, self.at))
                yield breach_by(problem.scenario, need, f"ends {ends}, after the deadline of {due}")

    def constraints(self, problem: Problem, options: Options) -> Iterator[Constraint]:
        yield Forbid([option for option, _, end in options.spans(self.needs) if end > self.at])

    def all_clear(self, problem: Problem, choices: Choices) -> str:
        last = max((timed.end for timed in self.timed(choices)), default=None)
        return f"done {format_moment(last, problem.scenario.timezone)}" if last else "nothing has a time"

    def dials(self) -> Sequence[Dial]:
        return [Dial(MAX_MINUTES, lambda minutes: self.changed(at=self.at + timedelta(minutes=minutes)))]
