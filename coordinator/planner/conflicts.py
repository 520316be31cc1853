"""Why there is no plan: a minimal set of rules that cannot all hold, and the least that would mend it."""

from bisect import bisect_left
from collections.abc import Sequence

from coordinator.domain.conditions import Choices
from coordinator.domain.impasse import Impasse, Relaxation
from coordinator.domain.rules import Rule
from coordinator.domain.rules.base import Adjustment
from coordinator.domain.rules.built_in import EveryNeedSettled
from coordinator.domain.rules.capacity import Capacity
from coordinator.domain.rules.constraints import Forbid
from coordinator.planner.objectives import Level
from coordinator.planner.search import Search
from shared.words import listed

MOST_RELAXATIONS = 5


def explanation(search: Search, rules: Sequence[Rule]) -> Impasse:
    """`rules` are known to have no plan."""
    scenario = search.problem.scenario
    if bare := tuple(need for need, options in search.options.of_need.items() if not options):
        cause = f"no offer is available for {listed([scenario.label(need) for need in bare])}"
        return Impasse(cause=cause, conflict=(EveryNeedSettled().id,), without_offers=bare)
    conflict = _minimal(search, [], list(rules))
    relaxations: list[Relaxation] = []
    for rule in conflict:
        if len(relaxations) < MOST_RELAXATIONS and (relaxation := _relax(search, rule, rules)):
            relaxations.append(relaxation)
    return Impasse(
        cause=_cause(search, conflict) + _absences(search, conflict),
        conflict=tuple(rule.id for rule in conflict),
        relaxations=tuple(relaxations),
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


def _cause(search: Search, conflict: list[Rule]) -> str:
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
            return f"no offer for {scenario.label(need)} satisfies {quoted}"
    if len(conflict) == 1:
        return f"no choice of offers satisfies {quoted}"
    return f"{quoted} cannot {'both' if len(conflict) == 2 else 'all'} hold"


def _absences(search: Search, conflict: list[Rule]) -> str:
    """A capacity rule also keeps work from whoever is away, which its own words do not say."""
    away = [resource.label for resource in search.problem.resources.values() if resource.absent]
    matters = away and any(isinstance(rule, Capacity) for rule in conflict)
    return f"; {listed(away)} can take no work" if matters else ""


def _relax(search: Search, rule: Rule, rules: Sequence[Rule]) -> Relaxation | None:
    """None if changing this rule alone is not enough."""
    scenario = search.problem.scenario
    others = [other for other in rules if other is not rule]
    amounts = [
        (amount, adjustment)
        for adjustment in rule.adjustments()
        if (amount := _least_amount(search, adjustment, others)) is not None
    ]
    if amounts:
        amount, adjustment = min(amounts, key=lambda pair: pair[0])
        relaxed = adjustment.loosened(amount)
        return Relaxation(
            action="change_rule",
            target=rule.id,
            text=f"{relaxed.as_suggestion(scenario)} would do",
            rule=relaxed,
        )
    if search.solve(search.program(others)).taken is not None:
        return Relaxation(
            action=rule.removal, target=rule.target, text=f"{rule.as_removal(scenario)} would do"
        )
    return None


def _least_amount(search: Search, adjustment: Adjustment, others: list[Rule]) -> int | None:
    problem, options = search.problem, search.options
    if not adjustment.most:
        return None

    def amount_for(choices: Choices) -> int:
        return bisect_left(
            range(adjustment.most + 1), True, key=lambda by: adjustment.loosened(by).holds(problem, choices)
        )

    if adjustment.objective:
        outcome = search.best(others, [adjustment.objective], {})
    else:
        level = Level(amount_for, lambda by: adjustment.loosened(by).constraints(problem, options), lowest=1)
        outcome = search.lowest(search.program([*others, adjustment.loosened(adjustment.most)]), level, None)
    if outcome.taken is None:
        return None
    amount = amount_for(options.choices(outcome.taken))
    return amount if amount <= adjustment.most else None
