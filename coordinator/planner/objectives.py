"""The things that a policy can minimise."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from math import gcd
from zoneinfo import ZoneInfo

from coordinator.domain.conditions import Choices
from coordinator.domain.measures import deliveries, finish_day
from coordinator.domain.problem import Problem
from coordinator.domain.rules.amounts import attribute_weights, cost_weights
from coordinator.domain.rules.constraints import Constraint, Forbid, Options, Weights
from coordinator.domain.rules.loads import peak_limits, peak_percent, stranded, workloads

# Plans beyond these count as equally bad, along with plans whose work nobody can do.
_HOPELESS_PERCENT = 10_000
_HOPELESS_DAYS = 3_650


@dataclass(frozen=True)
class Level:
    """An objective that is not a sum. It is minimised by asking for ever lower ceilings."""

    of: Callable[[Choices], int]
    at_most: Callable[[int], Iterable[Constraint]]
    lowest: int = 0
    steps: Sequence[int] = ()
    """In order, the only values that it can take, if those are known."""


def objective(name: str, problem: Problem, options: Options, baseline: Choices) -> Weights | Level:
    match name.split(":", 1):
        case ["cost"]:
            return cost_weights(problem, options)
        case ["changes"]:
            return _changes(options, baseline)
        case ["attribute", attribute]:
            return attribute_weights(attribute, problem, options)
        case ["most", attribute]:
            return attribute_weights(attribute, problem, options, sign=-1)
        case ["loss"]:
            return {o: problem.loss_on_giving_up(offer) for o, offer in options.each()}
        case ["end"] if not deliveries(problem):
            return _latest(options, lambda end: int(end.timestamp()) // 60)
        case ["released"]:
            return _released(problem, options)
        case ["peak_load" | "risk"]:  # A risk run cannot be searched; see safest.py.
            return _peak_load(problem, options)
        case ["finish" | "end"] if deliveries(problem):
            return _delivery(problem, options)
        case ["finish"]:
            zone = ZoneInfo(problem.scenario.timezone)
            return _latest(options, lambda end: end.astimezone(zone).toordinal())
    raise ValueError(f"unknown objective {name!r}")


def with_ties_broken(cost: Weights, changes: Weights, needs: int) -> Weights:
    """Cost, then changes, in one sum and so with one proof. All the changes weigh less than any saving."""
    unit = gcd(*cost.values())
    return {o: (needs + 1) * cost.get(o, 0) + unit * changes.get(o, 0) for o in {**cost, **changes}}


def _changes(options: Options, baseline: Choices) -> Weights:
    """Counts the needs left as they are, negated, which needs far fewer terms than counting the others."""
    return {option: -1 for need in options.of_need for option in options.matching(need, baseline.get(need))}


def _released(problem: Problem, options: Options) -> Weights:
    pools = [name for name, each in problem.resources.items() if each.pays]
    supplied = ((o, sum(offer.supplies.get(name, 0) for name in pools)) for o, offer in options.each())
    return {option: amount for option, amount in supplied if amount}


def _peak_load(problem: Problem, options: Options) -> Level:
    def peak(choices: Choices) -> int:
        everyone = workloads(problem, choices)
        return (
            _HOPELESS_PERCENT if stranded(everyone) else min(peak_percent(everyone) or 0, _HOPELESS_PERCENT)
        )

    return Level(peak, lambda top: peak_limits(problem, options, top) if top < _HOPELESS_PERCENT else ())


def _delivery(problem: Problem, options: Options) -> Level:
    rules = deliveries(problem)
    planned = max(rule.planned for rule in rules).toordinal()
    hopeless = planned + _HOPELESS_DAYS

    def day(choices: Choices) -> int:
        finish = finish_day(problem, choices, workloads(problem, choices))
        return min((finish or date.max).toordinal(), hopeless)

    def by(last: int) -> Iterable[Constraint]:
        for rule in rules if last < hopeless else ():
            yield from rule.changed(by=date.fromordinal(last)).constraints(problem, options)

    return Level(day, by, planned)


def _latest(options: Options, scale: Callable[[datetime], int]) -> Level:
    """When the last offer ends, in days or in minutes."""
    ends = {option: scale(end) for option, _, end in options.spans()}
    before_all = min(ends.values(), default=1) - 1
    lowest = max(min((ends.get(o, before_all) for o in each), default=0) for each in options.of_need.values())
    return Level(
        lambda choices: max((scale(o.end) for o in choices.values() if o.end), default=before_all),
        lambda last: [Forbid([option for option, end in ends.items() if end > last])],
        lowest,
        sorted({before_all, *ends.values()}),
    )
