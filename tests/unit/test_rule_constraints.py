"""For every kind of rule, the solver accepts exactly the plans that its check does."""

from dataclasses import replace
from random import Random

import pytest

from coordinator import planner
from coordinator.domain.checks import blocking, check_plan
from coordinator.domain.rules import KINDS
from tests.support.random_problems import every_plan, random_problem, random_rule

pytestmark = pytest.mark.slow

CASES = 12


def cases(kind):
    """Problems in which one rule of this kind refuses some whole plans and accepts others."""
    rng = Random(kind)
    while True:
        problem = replace(random_problem(rng), rules=[], locks={}, stock={}, surplus=())
        rules = (random_rule(rng, list(problem.offers), "it") for _ in range(1000))
        rule = next(rule for rule in rules if rule.kind == kind).changed(soft=False)
        problem = replace(problem, rules=[rule])
        whole = [
            plan
            for plan in every_plan(problem)
            if all(check.id == rule.id for check in blocking(check_plan(problem, plan)))
        ]
        if len({rule.holds(problem, plan) for plan in whole}) == 2:
            yield problem, rng.sample(whole, min(len(whole), 8))


@pytest.mark.parametrize("kind", KINDS)
def test_the_solver_agrees_with_the_check(kind):
    for _, (problem, plans) in zip(range(CASES), cases(kind), strict=False):
        [rule] = problem.rules
        for plan in plans:
            pinned = replace(
                problem, locks={need: plan[need].key if need in plan else None for need in problem.offers}
            )
            assert planner.plan(pinned, explain=False).found == rule.holds(problem, plan), (rule, plan)
        cheapest = min(problem.total(p) for p in every_plan(problem) if not blocking(check_plan(problem, p)))
        assert planner.plan(problem).total == cheapest
