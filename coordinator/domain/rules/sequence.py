"""Rules about how offers lie in time relative to each other."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from typing import Annotated, ClassVar, Literal, Self

from pydantic import model_validator

from coordinator.domain.conditions import Choices, Conditions
from coordinator.domain.rules.base import MAX_MINUTES, Adjustment, Breach, Minutes
from coordinator.domain.rules.constraints import Constraint, Disjoint, Options
from coordinator.domain.rules.fields import RuleField
from coordinator.domain.rules.offer_rule import OfferRule, timed
from coordinator.domain.scenario import Scenario
from shared.models import Id
from shared.words import duration

_DAWN, _DUSK = datetime.min.replace(tzinfo=UTC), datetime.max.replace(tzinfo=UTC)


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


class During(OfferRule):
    """`need` lies inside `within`, as a dinner inside a stay. Says nothing if either is left out."""

    title: ClassVar[str] = "One during another"

    kind: Literal["during"] = "during"
    need: Annotated[Id, RuleField("need", "This happens")]
    within: Annotated[Id, RuleField("need", "While this lasts")]

    @model_validator(mode="after")
    def _names_two(self) -> Self:
        if self.need == self.within:
            raise ValueError("need and within name the same need; name two different ones")
        return self

    def describe(self, scenario: Scenario) -> str:
        return f"{scenario.label(self.need)} is during {scenario.label(self.within)}"

    def faults(self, conditions: Conditions, covered: Choices) -> Iterator[Breach]:
        if len(covered) < 2:
            return
        inner, outer = timed(covered)
        sides = [f"starts {duration(outer.start - inner.start)} before"] if inner.start < outer.start else []
        sides += [f"ends {duration(inner.end - outer.end)} after"] if inner.end > outer.end else []
        if sides:
            words = f"{' and '.join(sides)} {conditions.scenario.label(self.within)}"
            text = f"{conditions.scenario.label(self.need)} {words}"
            yield Breach(text, (self.need, self.within), {self.need: words})

    def limits(self, conditions: Conditions, covered: Options) -> Iterator[Constraint]:
        """`within` claims all time before its start, then all after its end; `need` must keep out of both."""
        inner, outer = covered.spans([self.need]), covered.spans([self.within])
        yield Disjoint(
            [(o, _DAWN, start) for o, start, _ in outer] + [(o, start, _DUSK) for o, start, _ in inner]
        )
        yield Disjoint([(o, end, _DUSK) for o, _, end in outer] + [(o, _DAWN, end) for o, _, end in inner])

    def finding(self, conditions: Conditions, covered: Choices) -> str | None:
        return "it lies inside" if len(covered) == 2 else None
