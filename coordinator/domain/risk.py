"""How a plan fares when things take longer than promised: many seeded runs through the rules' own checks."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, timedelta
from graphlib import CycleError, TopologicalSorter
from random import Random

from coordinator.domain.cancellation import Cancellation
from coordinator.domain.conditions import Choices
from coordinator.domain.measures import finish_day
from coordinator.domain.problem import Problem
from coordinator.domain.rules import Order
from coordinator.domain.rules.loads import FINE, resource_named, working_days, workloads
from coordinator.domain.rules.parts import over_parts
from coordinator.domain.scenario import Overrun
from shared.models import Model
from shared.protocol.offers import Offer
from shared.workdays import later, number_of

RUNS, FEWEST_RUNS = 200, 20
# Runs times the needs that each rule looks at. A very large plan gets fewer runs and says so.
MOST_CHECKS = 100_000
MOST_CULPRITS = 5
# A three-night stay does not overrun by a day: unless it is work, only this much of a span can stretch.
LONGEST_STRETCHED = timedelta(hours=8)


class RuleChance(Model):
    id: str
    label: str
    percent: int
    """The share of runs in which the rule held, rounded down."""


class Risk(Model):
    seed: int
    runs: int
    p50_finish: date | None
    p95_finish: date | None
    chances: tuple[RuleChance, ...]
    all_hold_percent: int
    overrun: Overrun
    bottleneck: str | None
    """The person or pool behind a broken rule in the most runs; with none, the need."""
    culprits: dict[str, int]
    """Those most often behind one, each with its number of runs."""

    @property
    def weakest(self) -> RuleChance | None:
        return min(self.chances, key=lambda each: each.percent, default=None)


def risk_run(problem: Problem, choices: Choices, seed: int = 0) -> Risk:
    checks = sum(2 if isinstance(rule, Order) else len(choices) for rule in problem.rules)
    runs = max(FEWEST_RUNS, min(RUNS, MOST_CHECKS // max(checks, 1)))
    # A stream for each need gives two proposals the same luck, so their difference is not noise.
    luck, assumed = {need: Random(f"{seed}:{need}") for need in choices}, problem.scenario.overrun
    problem, choices = _finer(_keeping(problem, choices), choices)
    follows = _in_order(problem, choices)
    rules = [over_parts(rule, problem.scenario) for rule in problem.rules]
    held: Counter[str] = Counter()
    resources: Counter[str] = Counter()
    needs: Counter[str] = Counter()
    finishes, sound = [], 0
    for _ in range(runs):
        factors = {n: luck[n].triangular(assumed.least, assumed.most, assumed.likely) / 100 for n in choices}
        outcome = _outcome(problem, choices, follows, factors)
        breaches = {rule: list(rule.breaches(problem, outcome)) for rule in rules}
        held.update(rule.id for rule, own in breaches.items() if not own)
        sound += not any(own for rule, own in breaches.items() if not rule.soft)
        every = [breach for own in breaches.values() for breach in own]
        resources.update(sorted({each.resource for each in every if each.resource}))
        needs.update(sorted({each.needs[0] for each in every if each.needs and not each.resource}))
        finishes.append(finish_day(problem, outcome, workloads(problem, outcome)))
    finishes.sort(key=lambda day: day or date.max)
    worst = resources.most_common(MOST_CULPRITS)
    worst += [(problem.scenario.label(need), count) for need, count in needs.most_common(MOST_CULPRITS)]
    return Risk(
        seed=seed,
        runs=runs,
        p50_finish=finishes[(runs - 1) * 50 // 100],
        p95_finish=finishes[(runs - 1) * 95 // 100],
        chances=tuple(
            RuleChance(id=rule.id, label=rule.describe(problem.scenario), percent=100 * held[rule.id] // runs)
            for rule in problem.rules
        ),
        all_hold_percent=100 * sound // runs,
        overrun=assumed,
        bottleneck=worst[0][0] if worst else None,
        culprits=dict([*worst[:1], *sorted(worst[1:], key=lambda each: -each[1])][:MOST_CULPRITS]),
    )


def _keeping(problem: Problem, choices: Choices) -> Problem:
    """A booking that overruns no longer equals its terms, but it is not given up, so it owes no fee."""
    free = Cancellation(fee=0, final=False)
    kept = [(offer, free) for need, offer in problem.every_booking if choices.get(need) == offer]
    return replace(problem, cancellations=[*kept, *problem.cancellations])


def _finer(problem: Problem, choices: Choices) -> tuple[Problem, Choices]:
    """A week holds few points, and in whole numbers a task of two would never overrun."""
    weekly = {name: each for name, each in problem.resources.items() if each.weekly}
    if not weekly:
        return problem, choices

    def scaled(amounts: Mapping[str, int]) -> dict[str, int]:
        return {name: amount * (FINE if name in weekly else 1) for name, amount in amounts.items()}

    larger = {
        name: each.model_copy(update={"capacity": each.capacity * FINE}) for name, each in weekly.items()
    }
    return replace(problem, resources={**problem.resources, **larger}), {
        need: o.model_copy(update={"loads": scaled(o.loads), "supplies": scaled(o.supplies)})
        if weekly.keys() & {*o.loads, *o.supplies}
        else o
        for need, o in choices.items()
    }


def _in_order(problem: Problem, choices: Choices) -> dict[str, list[str]]:
    """Each need with those that it follows, which come before it."""
    follows = defaultdict(list)
    for rule in problem.rules:
        if isinstance(rule, Order) and not rule.soft and rule.first in choices and rule.then in choices:
            follows[rule.then].append(rule.first)
    graph = {need: follows[need] for need in choices}
    with suppress(CycleError):
        return {need: graph[need] for need in TopologicalSorter(graph).static_order()}
    return {need: [] for need in choices}  # No plan keeps a cycle, so there is nothing to pass on.


def _outcome(
    problem: Problem, choices: Choices, follows: Mapping[str, list[str]], factors: Mapping[str, float]
) -> Choices:
    """Each keeps its promised start, so that a rule on order tells whether it could start on time."""
    outcome: dict[str, Offer] = {}
    for need, firsts in follows.items():
        ready = max((end for first in firsts if (end := outcome[first].end)), default=None)
        outcome[need] = _overrun(problem, choices[need], factors[need], ready)
    return {need: outcome[need] for need in choices}


def _overrun(problem: Problem, offer: Offer, factor: float, ready: datetime | None) -> Offer:
    """People's effort and the offer's length stretch; prices and draws on pools are as agreed."""
    people = {name for name in offer.loads if resource_named(problem, name).person}
    loads = {name: round(load * factor) if name in people else load for name, load in offer.loads.items()}
    start, end = offer.start, offer.end
    if start and end and (people or offer.skill) and end - start >= LONGEST_STRETCHED:
        days = working_days(start, end)
        waited = max(0, number_of(ready.date()) + 1 - days[0]) if ready and ready > start else 0
        extra = max(round(len(days) * (factor - 1)), 1 - len(days))
        end = max(start, datetime.combine(later(end.date(), waited + extra), end.timetz()))
    elif start and end:
        end += min(end - start, LONGEST_STRETCHED) * (factor - 1)
    elif not people:
        return offer
    return offer.model_copy(update={"loads": loads, "end": end})
