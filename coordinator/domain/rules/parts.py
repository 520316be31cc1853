"""Rules for a need whose quantity is split: its parts add up, and whatever binds the need binds each part."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import combinations, pairwise, permutations, product
from typing import ClassVar, Literal, NamedTuple
from zoneinfo import ZoneInfo

from coordinator.domain.conditions import Choices, Conditions
from coordinator.domain.rules.base import Adjustment, Breach, Check, Removal, Rule
from coordinator.domain.rules.constraints import AtMost, Constraint, Options
from coordinator.domain.scenario import MAX_PARTS, Scenario
from shared.protocol.offers import Offer


class PartsAddUp(Rule):
    removal: ClassVar[Removal] = "more_stock"

    id: str
    kind: Literal["parts"] = "parts"
    need: str

    def describe(self, scenario: Scenario) -> str:
        need = scenario.need(self.need)
        return f"{need.label} comes to {need.query.quantity:,}, in at most {MAX_PARTS} parts on one day"

    def breaches(self, conditions: Conditions, choices: Choices) -> Iterator[Breach]:
        scenario = conditions.scenario
        need, parts = scenario.need(self.need), scenario.parts[self.need]
        chosen = {part: choices[part] for part in parts if part in choices}
        total, wanted = sum(offer.quantity for offer in chosen.values()), need.query.quantity
        may_lack = self.need in conditions.left_out or not chosen
        if total > wanted or (total < wanted and not may_lack):
            yield Breach(f"{need.label} comes to {total:,}, not {wanted:,}", tuple(chosen))
        elif chosen and self.need not in chosen and not may_lack:
            yield Breach(f"{need.label} lacks its first part", (self.need,))
        if len({_day(scenario, offer) for offer in chosen.values()}) > 1:
            yield Breach(f"the parts of {need.label} start on different days", tuple(chosen))

    def constraints(self, conditions: Conditions, options: Options) -> Iterator[Constraint]:
        scenario = conditions.scenario
        parts, wanted = scenario.parts[self.need], scenario.need(self.need).query.quantity

        def units(needs: Sequence[str], sign: int) -> dict[int, int]:
            return {option: sign * offer.quantity for option, offer in options.each(needs)}

        if self.need in conditions.left_out:
            yield AtMost(units(parts, 1), wanted)
        else:
            # Going without an optional need stands for its whole quantity.
            without = options.matching(self.need, None)
            yield AtMost(units(parts, 1) | dict.fromkeys(without, wanted), wanted)
            yield AtMost(units(parts, -1) | dict.fromkeys(without, -wanted), -wanted)
        # The free parts are interchangeable, so the largest goes first and other orders are not tried.
        fixed = conditions.booked.keys() | conditions.locks.keys() | conditions.left_out
        free = [part for part in parts if part not in fixed]
        for larger, smaller in pairwise(free):
            yield AtMost(units([smaller], 1) | units([larger], -1), 0)
        # Nor is one offer taken in pieces, which would only be more bookings for the same thing.
        pieces: dict[tuple[str, str], dict[int, int]] = defaultdict(dict)
        for option, offer in options.each(free) if free else ():
            pieces[offer.key][option] = 1
        yield from (AtMost(each, 1) for each in pieces.values())
        yield from _on_one_day(scenario, options, parts)

    def all_clear(self, conditions: Conditions, choices: Choices) -> str:
        chosen = (choices[part] for part in conditions.scenario.parts[self.need] if part in choices)
        return " + ".join(f"{offer.quantity:,}" for offer in chosen) or "it is left out"

    def as_removal(self, scenario: Scenario) -> str:
        return f"asking for fewer of {scenario.label(self.need)}"


def _day(scenario: Scenario, offer: Offer) -> date | None:
    return offer.start.astimezone(ZoneInfo(offer.zone or scenario.timezone)).date() if offer.start else None


def _on_one_day(scenario: Scenario, options: Options, parts: Sequence[str]) -> Iterator[Constraint]:
    days = {part: {option: _day(scenario, offer) for option, offer in options.each([part])} for part in parts}
    for one, other in combinations(parts, 2):
        for day in dict.fromkeys(days[one].values()):
            if elsewhen := [option for option, each in days[other].items() if each != day]:
                that_day = [option for option, each in days[one].items() if each == day]
                yield AtMost(dict.fromkeys([*that_day, *elsewhen], 1), 1)


class _Case(NamedTuple):
    """A rule as it applies to some of the parts."""

    rule: Rule
    needs: tuple[str, ...]
    """Those that it gets to see."""


class OverParts(Rule):
    """A written rule, held against every part of the split needs that it covers."""

    rule: Rule

    @property
    def is_pairwise(self) -> bool:  # type: ignore[override]
        return self.rule.is_pairwise

    @property
    def as_written(self) -> Rule:
        return self.rule

    def describe(self, scenario: Scenario) -> str:
        return self.rule.describe(scenario)

    def breaches(self, conditions: Conditions, choices: Choices) -> Iterator[Breach]:
        cases = self._cases(conditions.scenario)
        found = (breach for case in cases for breach in case.rule.breaches(conditions, _seen(choices, case)))
        yield from {breach.text: breach for breach in found}.values()

    def constraints(self, conditions: Conditions, options: Options) -> Iterator[Constraint]:
        for case in self._cases(conditions.scenario):
            yield from case.rule.constraints(conditions, options.only(case.needs, without=()))

    def check(self, conditions: Conditions, choices: Choices) -> Check:
        check = super().check(conditions, choices)
        if not check.ok:
            return check
        checks = [
            case.rule.check(conditions, _seen(choices, case)) for case in self._cases(conditions.scenario)
        ]
        return max(checks, key=lambda each: each.applies).model_copy(update={"label": check.label})

    def adjustments(self) -> Sequence[Adjustment]:
        def over_parts(each: Adjustment) -> Adjustment:
            return each._replace(loosened=lambda amount: self.changed(rule=each.loosened(amount)))

        return [over_parts(each) for each in self.rule.adjustments()]

    def as_suggestion(self, scenario: Scenario) -> str:
        return self.rule.as_suggestion(scenario)

    def _cases(self, scenario: Scenario) -> Iterator[_Case]:
        singles = dict(self.rule.names("need"))
        lists: dict[str, list[str]] = defaultdict(list)
        for field, need in self.rule.names("needs"):
            lists[field] += scenario.parts.get(need, [need])
        views = [tuple(need.id for need in scenario.needs)]
        if self.rule.sees_parts == "separately":
            views = _without_siblings(
                scenario, [need for each in lists.values() for need in each] or views[0]
            )
        for view, named in product(views, product(*(scenario.parts.get(n, [n]) for n in singles.values()))):
            fields = {field: tuple(need for need in needs if need in view) for field, needs in lists.items()}
            yield _Case(self.rule.changed(**fields, **dict(zip(singles, named, strict=True))), view)


def over_parts(rule: Rule, scenario: Scenario) -> Rule:
    """A rule that names no need sees every part as it is, which only a rule about clashes must not."""
    named = rule.named_needs
    is_affected = any(need in scenario.parts for need in named) if named else rule.sees_parts == "separately"
    if not (scenario.parts and is_affected) or rule.sees_parts == "as one":
        return rule
    return OverParts(id=rule.id, kind=rule.kind, soft=rule.soft, rule=rule)


def _seen(choices: Choices, case: _Case) -> Choices:
    return {need: choices[need] for need in case.needs if need in choices}


def _without_siblings(scenario: Scenario, needs: Sequence[str]) -> list[tuple[str, ...]]:
    """Sets of needs in which every two meet, except two parts of one need: those cannot clash."""
    split = [parts for head, parts in scenario.parts.items() if head in needs]
    whole = [need for need in needs if not any(need in parts for parts in split)]
    views = [(*whole, *layer) for layer in zip(*split, strict=True)]
    for one, other in combinations(split, 2):
        views += [(one[mine], other[theirs]) for mine, theirs in permutations(range(MAX_PARTS), 2)]
    return views
