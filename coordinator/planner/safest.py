"""The plan that fares best in a risk run, among those that the planner can reach from different sides."""

from dataclasses import replace

from coordinator.domain.problem import Problem
from coordinator.domain.risk import risk_run
from coordinator.domain.rules import Order
from coordinator.domain.scenario import Policy
from coordinator.planner.planning import plan
from coordinator.planner.solution import Solution

SLACK_MINUTES = 24 * 60


def safest(problem: Problem, policy: Policy, lightest: Solution) -> Solution:
    """`lightest` has the lowest peak load. The other policies' plans compete, so none of them is safer."""
    others = [each for each in problem.scenario.policies if "risk" not in each.objectives]
    found = [lightest, *(plan(problem, each, explain=False) for each in others)]
    slack = [
        rule.changed(id=f"slack:{rule.id}", soft=True, gap_minutes=rule.gap_minutes + SLACK_MINUTES)
        for rule in problem.rules
        if isinstance(rule, Order) and rule.max_gap_minutes is None
    ]
    if slack:
        found.append(plan(replace(problem, rules=[*problem.rules, *slack]), policy, explain=False))

    def safety(solution: Solution) -> tuple[int, int]:
        risk = risk_run(problem, solution.choices)
        return risk.all_hold_percent, sum(each.percent for each in risk.chances)

    return replace(max((each for each in found if each.found), key=safety), status="feasible", gap=None)
