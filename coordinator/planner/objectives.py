"""The things that a policy can minimise."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import date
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


def objective(name: str, problem: Problem, options: Options, baseline: Choices) -> Weights | Level:
    match name.split(":", 1):
        case ["cost"]:
            return cost_weights(problem, options)
        case ["changes"]:
            return _changes(options, baseline)
        case ["attribute", attribute]:
            return attribute_weights(attribute, problem, options)
        case ["peak_load"]:
            return _peak_load(problem, options)
        case ["finish"]:
            return _delivery(problem, options) if deliveries(problem) else _last_day(problem, options)
    raise ValueError(f"unknown objective {name!r}")


def _changes(options: Options, baseline: Choices) -> Weights:
    """Counts the needs left as they are, negated, which needs far fewer terms than counting the others."""
    return {option: -1 for need in options.of_need for option in options.matching(need, baseline.get(need))}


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


def _last_day(problem: Problem, options: Options) -> Level:
    zone = ZoneInfo(problem.scenario.timezone)
    days = {option: end.astimezone(zone).toordinal() for option, _, end in options.spans()}
    before_all = min(days.values(), default=1) - 1

    def day(choices: Choices) -> int:
        finish = finish_day(problem, choices, [])
        return finish.toordinal() if finish else before_all

    return Level(day, lambda last: [Forbid([option for option in days if days[option] > last])], before_all)
