"""The best plan under hard and soft rules: fewest soft rules broken, and those for the fewest needs."""

from collections import Counter
from collections.abc import Sequence
from math import gcd

from coordinator.domain.measures import deliveries
from coordinator.domain.rules import Rule
from coordinator.domain.rules.amounts import cost_weights
from coordinator.domain.rules.constraints import Forbid, Options, Weights
from coordinator.planner.program import Outcome, Program
from coordinator.planner.search import COST_THEN_CHANGES, Narrowing, Search
from coordinator.planner.solution import Gap, Solution


def best(
    search: Search, rules: Sequence[Rule], objectives: Sequence[str], narrowing: Narrowing = lambda _: ()
) -> Solution:
    # Usually the only soft rules to break are those that some need has no way of keeping.
    lost = [rule for rule in rules if rule.soft and _is_hopeless(search, rule)]
    program = search.program(rule for rule in rules if rule not in lost).plus(narrowing(search.options))
    goals = search.goals(objectives)
    outcome = search.in_turn(program, [_lapses(search, lost), *goals.values()])
    if outcome.status == "infeasible" and any(rule.soft and rule not in lost for rule in rules):
        return _giving_way(search, rules, objectives, narrowing)
    return _solution(search, outcome, ["soft", *goals])


def _giving_way(
    search: Search, rules: Sequence[Rule], objectives: Sequence[str], narrowing: Narrowing
) -> Solution:
    """Each soft rule is one more choice: keep it, or break it at a weight of one."""
    soft = [rule for rule in rules if rule.soft]
    let_off: Weights = {}
    if pairwise := [rule for rule in soft if rule.is_pairwise]:
        # Every option gets a twin that these rules do not see. Taking the twin lets that need off.
        once = search.candidates
        seen = Options({need: [*offers, *[None] * len(offers)] for need, offers in once.items()})
        twice = {need: [*offers, *offers] for need, offers in once.items()}
        search = Search(search.problem, twice, search.clock, search.baseline)
        let_off = {twin: 1 for need, options in seen.of_need.items() for twin in options[len(once[need]) :]}
    hard = search.program(rule for rule in rules if not rule.soft).plus(narrowing(search.options))
    for rule in pairwise:
        hard = hard.plus(list(rule.constraints(search.problem, seen)))
    groups, conditional, broken = list(hard.groups), [], {}
    for rule in soft:
        keep = groups[-1].stop
        groups.append(range(keep, keep + 2))
        conditional += [(keep, constraint) for constraint in search.constraints(rule)]
        broken[keep + 1] = 1
    lapses = Counter(_lapses(search, soft)) + Counter(let_off)
    goals = search.goals(objectives)
    outcome = search.in_turn(
        Program(groups, hard.constraints, conditional), [broken, lapses, *goals.values()]
    )
    return _solution(search, outcome, ["soft", "soft", *goals])


def _forbidden(search: Search, rule: Rule) -> set[int]:
    """What a rule forbids, if it judges each offer on its own."""
    constraints = search.constraints(rule)
    forbids = [each for each in constraints if isinstance(each, Forbid)]
    if rule.is_pairwise or len(forbids) < len(constraints):
        return set()
    return {option for each in forbids for option in each.options}


def _is_hopeless(search: Search, rule: Rule) -> bool:
    forbidden = _forbidden(search, rule)
    return any(map(forbidden.issuperset, search.options.of_need.values()))


def _lapses(search: Search, rules: Sequence[Rule]) -> Weights:
    return Counter(option for rule in rules for option in _forbidden(search, rule))


def _solution(search: Search, outcome: Outcome, names: Sequence[str]) -> Solution:
    if outcome.taken is None:
        return Solution(outcome.status)
    problem, choices = search.problem, search.options.choices(outcome.taken)
    gap = _gap(search, names[outcome.goal], outcome.gap) if outcome.status == "feasible" else None
    return Solution(outcome.status, choices, problem.total(choices), gap=gap)


def _gap(search: Search, name: str, at_most: int) -> Gap:
    if name == COST_THEN_CHANGES:
        # Two totals differ by a whole unit or not at all, and the changes weigh less than one.
        unit = gcd(*cost_weights(search.problem, search.options).values())
        return Gap("cost", -(-at_most // (unit * (len(search.candidates) + 1))) * unit)
    # A delivery date has no time of day.
    return Gap("finish" if name == "end" and deliveries(search.problem) else name, at_most)
