"""The three questions put to the planner: a plan, a repair and a replacement."""

from collections.abc import Container, Sequence

from coordinator.domain.conditions import Choices
from coordinator.domain.problem import Problem
from coordinator.domain.rules import Rule
from coordinator.domain.rules.built_in import KeepBooking
from coordinator.domain.scenario import Policy
from coordinator.planner.conflicts import explanation
from coordinator.planner.search import Search
from coordinator.planner.solution import Solution

SECONDS = 20.0
"""For the search, and as much again for explaining why there is no plan."""


def default_policy(problem: Problem) -> Policy:
    for policy in problem.scenario.policies:
        if not policy.while_unlocked or any(need not in problem.locks for need in policy.while_unlocked):
            return policy
    return Policy(id="lowest-total", label="Lowest total", objectives=("cost",))


def plan(
    problem: Problem, policy: Policy | None = None, *, seconds: float = SECONDS, explain: bool = True
) -> Solution:
    """The best plan by the policy. It may give up bookings that can be cancelled, and counts their fees."""
    objectives = list(dict.fromkeys([*(policy or default_policy(problem)).objectives, "cost", "changes"]))
    standing = {need: o for need, offers in problem.offers.items() for o in offers if o.standing}
    return _solve(problem, objectives, {**standing, **problem.booked}, _final(problem), seconds, explain)


def repair(
    problem: Problem,
    intended: Choices,
    *,
    unwanted: Container[str] = (),
    seconds: float = SECONDS,
    explain: bool = True,
) -> Solution:
    """Keep the bookings, but for `unwanted` needs'; stay close to `intended`; then spend least."""
    kept = [need for need, booking in problem.booked.items() if booking.final or need not in unwanted]
    return _solve(problem, ["changes", "cost"], intended, kept, seconds, explain)


def replace(
    problem: Problem, intended: Choices, *, seconds: float = SECONDS, explain: bool = True
) -> Solution:
    """Spend least, fees included, even if that gives up bookings; then stay close to `intended`."""
    return _solve(
        problem, ["cost", "changes"], {**intended, **problem.booked}, _final(problem), seconds, explain
    )


def _final(problem: Problem) -> list[str]:
    return [need for need, booking in problem.booked.items() if booking.final]


def _solve(
    problem: Problem,
    objectives: Sequence[str],
    baseline: Choices,
    kept: Sequence[str],
    seconds: float,
    explain: bool,
) -> Solution:
    search = Search(problem, seconds, kept)
    rules = problem.rules_in_force
    outcome = search.best(rules, objectives, baseline)
    if outcome.taken is not None:
        choices = search.options.choices(outcome.taken)
        _verify(problem, rules, choices)
        return Solution(outcome.status, choices, problem.total(choices))
    if outcome.status == "unknown":
        return Solution("unknown")
    if not explain:
        return Solution("infeasible")
    hard = [rule for rule in rules if not rule.soft]
    hard += [KeepBooking(id=f"booked:{need}", need=need) for need in kept]
    return Solution("infeasible", impasse=explanation(Search(problem, seconds), hard))


def _verify(problem: Problem, rules: Sequence[Rule], choices: Choices) -> None:
    """The checks are the authority; a plan that fails one must never leave the planner."""
    for rule in rules:
        if not rule.soft and not rule.holds(problem, choices):
            raise RuntimeError(f"the solver's plan fails {rule.id}: {rule.check(problem, choices).message}")
