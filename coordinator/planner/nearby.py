"""The best plan when most needs can stay as they are, found without looking at most of their offers.

A need that is not yet open has two choices: to stay, or to vanish at the price of one change. Vanishing is at
least as good as any real change, so a best plan in which nothing vanishes is the best of all. Whatever does
vanish is opened, with all its offers, for the next round.
"""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from math import gcd

from coordinator.domain.rules import Budget, Capacity, DeliveryDate, Limit, Order, Rule, Skills
from coordinator.domain.rules.constraints import AtMost, Constraint, Disjoint, Forbid, Options, Weights
from coordinator.planner.objectives import Level
from coordinator.planner.program import Program
from coordinator.planner.search import Search
from coordinator.planner.solution import Solution
from shared.protocol.offers import Offer

FEWEST_NEEDS = 30
"""With fewer, one search over everything is quicker."""
LARGEST_SUM = 2**52


def nearby(whole: Search, objectives: Sequence[str]) -> Solution | None:
    """None if this way does not apply, or finds no plan in time."""
    problem, baseline = whole.problem, whole.baseline
    are_sums = all(o.partition(":")[0] in ("cost", "released", "changes", "attribute") for o in objectives)
    applies = are_sums and not problem.scenario.parts and all(map(_welcomes_gaps, problem.rules))
    if len(baseline) < FEWEST_NEEDS or not applies:
        return None
    closed = {
        need
        for need, offers in whole.candidates.items()
        if (stays := baseline.get(need))
        and need not in problem.locks
        and any(each is stays for each in offers)
        and all(map(_only_takes, offers))
    }
    rules = problem.rules_in_force
    closed -= {need for rule in rules for each in rule.breaches(problem, baseline) for need in each.needs}
    clock = whole.clock.allowing(whole.clock.patience_left * 2 / 3)
    while closed:
        among = {n: [baseline[n], None] if n in closed else offers for n, offers in whole.candidates.items()}
        search = Search(problem, among, clock, baseline)
        search.must_answer = False
        open_rules = (r for r in rules if not (isinstance(r, Order) and {r.first, r.then} <= closed))
        gone = {search.options.of_need[need][1]: need for need in closed}
        program = _pruned(search.program(open_rules), search.options, gone)
        weights = _in_one([*map(search.goal, objectives), dict.fromkeys(gone, 1)], program.groups)
        outcome = search.solve(program, weights) if weights is not None else None
        if outcome is None or outcome.status != "optimal" or outcome.taken is None:
            return Solution("infeasible") if outcome and outcome.status == "infeasible" else None
        if not (vanished := {gone[option] for option in outcome.taken if option in gone}):
            choices = search.options.choices(outcome.taken)
            return Solution("optimal", choices, problem.total(choices))
        closed -= vanished
    return None


def _welcomes_gaps(rule: Rule) -> bool:
    """Whether leaving a need out can never break it."""
    is_a_ceiling = isinstance(rule, Limit) and rule.min is None
    return not rule.soft and (
        is_a_ceiling or isinstance(rule, Budget | Capacity | DeliveryDate | Order | Skills)
    )


def _only_takes(offer: Offer | None) -> bool:
    return offer is None or (
        min(offer.attributes.values(), default=0) >= 0
        and (not offer.supplies or all(n <= offer.loads.get(name, 0) for name, n in offer.supplies.items()))
    )


def _pruned(program: Program, options: Options, gone: Mapping[int, str]) -> Program:
    """Without the rows that no plan can break. Closed needs in no other row have no reason to vanish."""
    stays = {option - 1 for option in gone}
    kept: list[Constraint] = []
    involved: set[int] = set()
    for each in program.constraints:
        if isinstance(each, AtMost):
            members = each.weights.keys()
            most = sum(weight for weight in each.weights.values() if weight > 0)
            if most <= each.bound:
                continue
            involved.update(members)
        elif isinstance(each, Disjoint):
            spans = sorted(each.spans, key=lambda span: span[1])
            if all(one[2] <= other[1] for one, other in pairwise(spans)):
                continue
            involved.update(span[0] for span in spans)
        elif isinstance(each, Forbid):
            involved.update(each.options)
        kept.append(each)
    free = (
        o
        for o in stays - involved
        if (e := options.offers[o]) and not (e.price or any(e.attributes.values()))
    )
    idle = [option + 1 for option in free]
    return Program(program.groups, [*kept, Forbid(idle)], is_nearly_met=True)


def _in_one(goals: Sequence[Weights | Level], groups: Sequence[range]) -> Weights | None:
    """One sum in which each goal outweighs all that follow. None if that would be too large to be exact."""
    total: dict[int, int] = {}
    scale = 1
    for goal in reversed(goals):
        assert not isinstance(goal, Level)
        if unit := gcd(*goal.values()):
            for option, weight in goal.items():
                total[option] = total.get(option, 0) + scale * weight // unit
            spans = ([goal.get(option, 0) for option in group] for group in groups)
            scale *= 1 + sum(max(each) - min(each) for each in spans) // unit
    return total if scale < LARGEST_SUM else None
