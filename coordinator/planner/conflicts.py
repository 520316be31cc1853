"""Why there is no plan: a minimal set of rules that cannot all hold, and the least that would mend it."""

from bisect import bisect_left
from collections.abc import Sequence

from coordinator.domain.problem import Choices
from coordinator.domain.rules import Rule
from coordinator.domain.rules.base import Dial
from coordinator.domain.rules.built_in import EveryNeedSettled
from coordinator.domain.rules.capacity import Capacity
from coordinator.domain.rules.constraints import Forbid
from coordinator.planner.objectives import Level
from coordinator.planner.search import Search
from coordinator.planner.solution import Relaxation, Solution
from shared.words import listed

MOST_RELAXATIONS = 5


def explanation(search: Search, rules: Sequence[Rule]) -> Solution:
    """`rules` are known to have no plan."""
    scenario = search.problem.scenario
    if bare := [scenario.label(need) for need, options in search.options.of_need.items() if not options]:
        reason = f"Impossible, because no offer is available for {listed(bare)}."
        return Solution("infeasible", conflict=[EveryNeedSettled().id], reason=reason)
    conflict = _minimal(search, [], list(rules))
    relaxations: list[Relaxation] = []
    for rule in conflict:
        if len(relaxations) < MOST_RELAXATIONS and (relaxation := _relax(search, rule, rules)):
            relaxations.append(relaxation)
    return Solution(
        "infeasible",
        conflict=[rule.id for rule in conflict],
        reason=_reason(search, conflict) + _absences(search, conflict),
        relaxations=relaxations,
    )


def _minimal(search: Search, given: list[Rule], suspects: list[Rule]) -> list[Rule]:
    """The suspects needed to make `given` impossible, by halving (Junker's QuickXplain).

    A suspect is cleared only on proof, so if time runs out the set is larger than need be, never wrong.
    """
    if len(suspects) == 1:
        return suspects

    def needed(beside: list[Rule], among: list[Rule]) -> list[Rule]:
        known = [*given, *beside]
        if beside and search.solve(search.program(known)).status == "infeasible":
            return []
        return _minimal(search, known, among)

    front, back = suspects[: len(suspects) // 2], suspects[len(suspects) // 2 :]
    from_back = needed(front, back)
    return [*needed(from_back, front), *from_back]


def _reason(search: Search, conflict: list[Rule]) -> str:
    scenario = search.problem.scenario
    quoted = listed([f"“{rule.describe(scenario)}”" for rule in conflict])
    forbidden = {
        option
        for constraint in search.program(conflict).constraints
        if isinstance(constraint, Forbid)
        for option in constraint.options
    }
    for need, options in search.options.of_need.items():
        if forbidden.issuperset(options):
            return f"Impossible, because no offer for {scenario.label(need)} satisfies {quoted}."
    if len(conflict) == 1:
        return f"Impossible, because no choice of offers satisfies {quoted}."
    return f"Impossible, because {quoted} cannot {'both' if len(conflict) == 2 else 'all'} hold."


def _absences(search: Search, conflict: list[Rule]) -> str:
    """A capacity rule also keeps work from whoever is away, which its own words do not say."""
    away = [resource.label for resource in search.problem.resources.values() if resource.absent]
    matters = away and any(isinstance(rule, Capacity) for rule in conflict)
    return f" {listed(away)} can take no work." if matters else ""


def _relax(search: Search, rule: Rule, rules: Sequence[Rule]) -> Relaxation | None:
    """None if changing this rule alone is not enough."""
    scenario = search.problem.scenario
    others = [other for other in rules if other is not rule]
    turns = [(turn, dial) for dial in rule.dials() if (turn := _least_turn(search, dial, others)) is not None]
    if turns:
        turn, dial = min(turns, key=lambda pair: pair[0])
        relaxed = dial.turned(turn)
        return Relaxation(rule.id, f"{relaxed.as_suggestion(scenario)} would do", relaxed)
    if search.solve(search.program(others)).taken is not None:
        return Relaxation(rule.id, f"{rule.as_removal(scenario)} would do", None)
    return None


def _least_turn(search: Search, dial: Dial, others: list[Rule]) -> int | None:
    problem, options = search.problem, search.options
    if not dial.most:
        return None

    def turn_for(choices: Choices) -> int:
        return bisect_left(range(dial.most + 1), True, key=lambda by: dial.turned(by).holds(problem, choices))

    if dial.objective:
        outcome = search.best(others, [dial.objective], {})
    else:
        level = Level(turn_for, lambda by: dial.turned(by).constraints(problem, options), lowest=1)
        outcome = search.lowest(search.program([*others, dial.turned(dial.most)]), level, None)
    if outcome.taken is None:
        return None
    turn = turn_for(options.choices(outcome.taken))
    return turn if turn <= dial.most else None
