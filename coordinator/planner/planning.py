"""The three questions put to the planner: a plan, a repair and a replacement."""

from collections.abc import Container, Sequence
from dataclasses import dataclass

from coordinator.domain.conditions import Choices
from coordinator.domain.problem import Problem
from coordinator.domain.rules import Rule
from coordinator.domain.rules.built_in import KeepBooking
from coordinator.domain.scenario import Policy
from coordinator.planner.clock import Clock
from coordinator.planner.conflicts import explanation
from coordinator.planner.nearby import nearby
from coordinator.planner.preferences import best
from coordinator.planner.search import Narrowing, Search, candidates
from coordinator.planner.solution import Solution

SECONDS = 20.0
"""The longest wait for a first plan, or for a proof that there is none."""
PATIENCE = 1.3
"""Seconds of work after which a plan in hand is returned without its proof."""
EXPLAINING = 1.5
"""Seconds of work on why there is no plan, besides any patience that the proof left."""


def default_policy(problem: Problem) -> Policy:
    for policy in problem.scenario.policies:
        if not policy.while_unlocked or any(need not in problem.locks for need in policy.while_unlocked):
            return policy
    return Policy(id="lowest-total", label="Lowest total", objectives=("cost",))


@dataclass(frozen=True)
class Question:
    """What to minimise, in order, over one search."""

    search: Search
    objectives: Sequence[str]
    kept: Sequence[str]

    @classmethod
    def of(
        cls, problem: Problem, objectives: Sequence[str], baseline: Choices, kept: Sequence[str], clock: Clock
    ) -> "Question":
        if any(each.pays for each in problem.resources.values()):
            # No more money is set aside than the plan spends.
            after = objectives.index("cost") + 1
            objectives = [*objectives[:after], "released", *objectives[after:]]
        return cls(Search(problem, candidates(problem, kept), clock, baseline), objectives, kept)

    @classmethod
    def by_policy(cls, problem: Problem, policy: Policy | None, clock: Clock) -> "Question":
        objectives = list(dict.fromkeys([*(policy or default_policy(problem)).objectives, "cost", "changes"]))
        standing = {need: o for need, offers in problem.offers.items() for o in offers if o.standing}
        return cls.of(problem, objectives, {**standing, **problem.booked}, problem.immovable, clock)

    def answer(
        self, explain: bool, first: Sequence[str] = (), narrowing: Narrowing | None = None
    ) -> Solution:
        """`first` goes ahead of the question's own objectives."""
        problem = self.search.problem
        rules = problem.rules_in_force
        objectives = list(dict.fromkeys([*first, *self.objectives]))
        solution = None if narrowing else nearby(self.search, objectives)
        solution = solution or best(self.search, rules, objectives, narrowing or (lambda _: ()))
        if solution.found:
            _verify(problem, rules, solution.choices)
        if solution.status != "infeasible" or not explain:
            return solution
        hard = [rule for rule in rules if not rule.soft]
        hard += [KeepBooking(id=f"booked:{need}", need=need) for need in self.kept]
        search = Search(
            problem, candidates(problem), Clock(SECONDS, EXPLAINING + self.search.clock.patience_left), {}
        )
        return Solution("infeasible", impasse=explanation(search, hard))


def plan(
    problem: Problem,
    policy: Policy | None = None,
    *,
    seconds: float = SECONDS,
    patience: float = PATIENCE,
    explain: bool = True,
) -> Solution:
    """The best plan by the policy. It may give up bookings that can be cancelled, and counts their fees."""
    return Question.by_policy(problem, policy, Clock(seconds, patience)).answer(explain)


def repair(
    problem: Problem,
    intended: Choices,
    *,
    unwanted: Container[str] = (),
    seconds: float = SECONDS,
    explain: bool = True,
) -> Solution:
    """Keep the bookings, but for `unwanted` needs'; stay close to `intended`; then spend least."""
    immovable = set(problem.immovable)
    kept = [need for need in problem.booked if need in immovable or need not in unwanted]
    return Question.of(problem, ["changes", "cost"], intended, kept, Clock(seconds, PATIENCE)).answer(explain)


def replace(
    problem: Problem, intended: Choices, *, seconds: float = SECONDS, explain: bool = True
) -> Solution:
    """Spend least, fees included, even if that gives up bookings; then stay close to `intended`."""
    baseline, clock = {**intended, **problem.booked}, Clock(seconds, PATIENCE)
    return Question.of(problem, ["cost", "changes"], baseline, problem.immovable, clock).answer(explain)


def is_as_good(problem: Problem, policy: Policy, choices: Choices, best: Choices) -> bool:
    """Whether a plan keeps the rules as well as the best one does, and ties with it by the policy."""
    for rule in problem.rules_in_force:
        if len(list(rule.breaches(problem, choices))) > len(list(rule.breaches(problem, best))):
            return False
    question = Question.by_policy(problem, policy, Clock(0, 0))
    both = {need.id: [choices.get(need.id), best.get(need.id)] for need in problem.scenario.needs}
    search = Search(problem, both, question.search.clock, question.search.baseline)
    ours, theirs = (
        [search.height(search.goal(name), search.taken(plan)) for name in question.objectives]
        for plan in (choices, best)
    )
    return ours <= theirs


def _verify(problem: Problem, rules: Sequence[Rule], choices: Choices) -> None:
    """The checks are the authority; a plan that fails one must never leave the planner."""
    for rule in rules:
        if not rule.soft and not rule.holds(problem, choices):
            raise RuntimeError(f"the solver's plan fails {rule.id}: {rule.check(problem, choices).message}")
