"""Rules about how offers lie in time relative to each other."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from typing import Annotated, ClassVar, Literal, Self

from pydantic import model_validator

from coordinator.domain.conditions import Choices, Conditions
from coordinator.domain.rules.base import MAX_MINUTES, Adjustment, Breach, Minutes
from coordinator.domain.rules.constraints import Constraint, Disjoint, Options
from coordinator.domain.rules.fields import RuleField
from coordinator.domain.rules.offer_rule import OfferRule, ScopedRule, Timed, timed
from coordinator.domain.scenario import Scenario
from shared.models import Id
from shared.words import duration

_DAWN, _DUSK = datetime.min.replace(tzinfo=UTC), datetime.max.replace(tzinfo=UTC)


class NoOverlap(ScopedRule):
    """No two offers overlap, and at least `gap_minutes` lie between them."""

    title: ClassVar[str] = "No overlap"
    is_pairwise: ClassVar[bool] = True

    kind: Literal["no_overlap"] = "no_overlap"
    gap_minutes: Annotated[Minutes, RuleField("number", "Least minutes between")] = 0

    def describe(self, scenario: Scenario) -> str:
        gap = f", with {duration(self._gap)} between" if self.gap_minutes else ""
        return f"One thing at a time{gap}{self.scope(scenario)}"

    def faults(self, conditions: Conditions, covered: Choices) -> Iterator[Breach]:
        gap = self._gap
        running: list[Timed] = []
        for later in sorted(timed(covered)):
            running = [earlier for earlier in running if later.start < earlier.end + gap]
            for earlier in running:
                yield self._clash(conditions.scenario, earlier, later)
            running.append(later)

    def limits(self, conditions: Conditions, covered: Options) -> Iterator[Constraint]:
        gap = self._gap
        yield Disjoint([(option, start, end + gap) for option, start, end in covered.spans()])

    def finding(self, conditions: Conditions, covered: Choices) -> str | None:
        return "nothing overlaps"

    def adjustments(self) -> Sequence[Adjustment]:
        return [Adjustment(self.gap_minutes, lambda less: self.changed(gap_minutes=self.gap_minutes - less))]

    @property
    def _gap(self) -> timedelta:
        return timedelta(minutes=self.gap_minutes)

    def _clash(self, scenario: Scenario, earlier: Timed, later: Timed) -> Breach:
        verb = "overlaps" if later.start < earlier.end else f"is less than {duration(self._gap)} from"
        one, other = (
            f"{scenario.label(each.need)}, {each.offer.when(scenario.timezone)}" for each in (earlier, later)
        )
        seen_from = {earlier.need: f"{verb} {other}", later.need: f"{verb} {one}"}
        return Breach(f"{one}, {verb} {other}", (earlier.need, later.need), seen_from)


class Order(OfferRule):
    """`first` ends before `then` starts. Says nothing if either is left out."""

    title: ClassVar[str] = "One before another"

    kind: Literal["order"] = "order"
    first: Annotated[Id, RuleField("need", "This ends first")]
    then: Annotated[Id, RuleField("need", "Then this starts")]
    gap_minutes: Annotated[Minutes, RuleField("number", "Least minutes between")] = 0
    max_gap_minutes: Annotated[Minutes | None, RuleField("number", "Most minutes between")] = None

    @model_validator(mode="after")
    def _has_room(self) -> Self:
        if self.first == self.then:
            raise ValueError("first and then name the same need; name two different ones")
        if self.max_gap_minutes is not None and self.max_gap_minutes < self.gap_minutes:
            raise ValueError("max_gap_minutes is below gap_minutes; swap them")
        return self

    def describe(self, scenario: Scenario) -> str:
        bounds = [f"at least {duration(self._least)}"] if self.gap_minutes else []
        if self._most is not None:
            bounds.append(f"at most {duration(self._most)}")
        ends = f"ends {' and '.join(bounds)}".strip()
        return f"{scenario.label(self.first)} {ends} before {scenario.label(self.then)} starts"

    def faults(self, conditions: Conditions, covered: Choices) -> Iterator[Breach]:
        gap = self._gap_in(covered)
        if gap is None:
            return
        if gap < timedelta(0):
            fault = f"{duration(-gap)} before {{}} ends"
        elif gap < self._least:
            fault = f"only {duration(gap)} after {{}} ends, and needs {duration(self._least)}"
        elif self._most is not None and gap > self._most:
            fault = f"{duration(gap)} after {{}} ends, more than {duration(self._most)}"
        else:
            return
        starts = f"starts {fault.format(conditions.scenario.label(self.first))}"
        yield Breach(
            f"{conditions.scenario.label(self.then)} {starts}", (self.first, self.then), {self.then: starts}
        )

    def limits(self, conditions: Conditions, covered: Options) -> Iterator[Constraint]:
        """`first` claims all time until it ends, and `then` all time from its start."""
        firsts, thens = covered.spans([self.first]), covered.spans([self.then])
        least, most = self._least, self._most
        until_done = [(option, _DAWN, end + least) for option, _, end in firsts]
        yield Disjoint(until_done + [(option, start, _DUSK) for option, start, _ in thens])
        if most is not None:
            too_late = [(option, end + most, _DUSK) for option, _, end in firsts]
            yield Disjoint(too_late + [(option, _DAWN, start) for option, start, _ in thens])

    def finding(self, conditions: Conditions, covered: Choices) -> str | None:
        gap = self._gap_in(covered)
        return None if gap is None else f"{duration(gap)} lies between them"

    def adjustments(self) -> Sequence[Adjustment]:
        least, most = self.gap_minutes, self.max_gap_minutes
        adjustments = [Adjustment(least, lambda less: self.changed(gap_minutes=least - less))]
        if most is not None:
            adjustments.append(
                Adjustment(MAX_MINUTES - most, lambda more: self.changed(max_gap_minutes=most + more))
            )
        return adjustments

    @property
    def _least(self) -> timedelta:
        return timedelta(minutes=self.gap_minutes)

    @property
    def _most(self) -> timedelta | None:
        return None if self.max_gap_minutes is None else timedelta(minutes=self.max_gap_minutes)

    def _gap_in(self, choices: Choices) -> timedelta | None:
        first, then = choices.get(self.first), choices.get(self.then)
        return then.start - first.end if first and first.end and then and then.start else None
