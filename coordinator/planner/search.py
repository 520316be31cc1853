"""One problem's options and constraints, and the searches over them that share a clock."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

from coordinator.domain.conditions import Choices
from coordinator.domain.problem import Problem
from coordinator.domain.rules import Rule
from coordinator.domain.rules.built_in import obtainable
from coordinator.domain.rules.constraints import AtMost, Constraint, Forbid, Options, Weights
from coordinator.planner.clock import Clock
from coordinator.planner.objectives import Level, objective, with_ties_broken
from coordinator.planner.program import Outcome, Program, Taken, decides_anything, lightest, weigh
from shared.protocol.offers import Offer

Goal = Weights | Level
Candidates = Mapping[str, Sequence[Offer | None]]
Narrowing = Callable[[Options], Sequence[Constraint]]
"""What one search asks for beyond the rules."""

COST_THEN_CHANGES = "cost, then changes"
GRACE = 0.25
"""Seconds that each later goal gets, even if an earlier one used up the patience."""


def candidates(problem: Problem, kept: Iterable[str] = ()) -> Candidates:
    """Needs in `kept` get their booking as their only option, so a small repair is a small search."""
    found: dict[str, Sequence[Offer | None]] = {}
    kept = set(kept)
    for need in problem.scenario.needs:
        if need.id in kept:
            found[need.id] = [problem.booked[need.id]]
        elif need.id in problem.left_out:
            found[need.id] = [None]
        else:
            offers = obtainable(problem, need.id)
            found[need.id] = [None, *offers] if need.optional else offers
    return found


class Search:
    def __init__(self, problem: Problem, among: Candidates, clock: Clock, baseline: Choices) -> None:
        """`baseline` is what changes are counted from."""
        from coordinator.planner.engine import Engine  # Loads OR-Tools, which start-up must not wait for.

        self.problem, self.candidates, self.clock, self.baseline = problem, among, clock, baseline
        self.options = Options(among)
        self.must_answer = True
        """Whether a search that has no plan yet outlasts the clock's patience."""
        self._engine = Engine()
        self._compiled: dict[Rule, list[Constraint]] = {}
        self._goals: dict[str, Goal] = {}

    def constraints(self, rule: Rule) -> list[Constraint]:
        if rule not in self._compiled:
            self._compiled[rule] = list(rule.constraints(self.problem, self.options))
        return self._compiled[rule]

    def program(self, hard: Iterable[Rule]) -> Program:
        constraints = [constraint for rule in hard for constraint in self.constraints(rule)]
        return Program(list(self.options.of_need.values()), constraints)

    def goal(self, name: str) -> Goal:
        if name not in self._goals:
            self._goals[name] = objective(name, self.problem, self.options, self.baseline)
        return self._goals[name]

    def goals(self, names: Sequence[str]) -> dict[str, Goal]:
        goals = {name: self.goal(name) for name in names}
        if names[-2:] == ["cost", "changes"]:
            cost, changes, groups = goals["cost"], goals["changes"], list(self.options.of_need.values())
            assert not isinstance(cost, Level) and not isinstance(changes, Level)
            if decides_anything(changes, groups) and decides_anything(cost, groups):
                del goals["cost"], goals["changes"]
                goals[COST_THEN_CHANGES] = with_ties_broken(cost, changes, len(groups))
        return goals

    def solve(self, program: Program, weights: Weights | None = None, known: Taken | None = None) -> Outcome:
        return self._engine.solve(program, weights or {}, self.clock, known, self.must_answer)

    def in_turn(self, program: Program, goals: Sequence[Goal]) -> Outcome:
        """Minimise each goal without harming those before it."""
        taken: Taken | None = None
        unproven: Outcome | None = None
        telling = [
            place
            for place, goal in enumerate(goals)
            if isinstance(goal, Level) or decides_anything(goal, program.groups)
        ]
        for place in telling or [0]:
            goal = goals[place]
            if taken is not None:
                self.clock = self.clock.allowing(max(self.clock.patience_left, GRACE))
            if isinstance(goal, Level):
                outcome = self.lowest(program, goal, taken)
            else:
                outcome = self._lightest(program, goal, taken)
            if (taken := outcome.taken) is None:
                return outcome
            if outcome.status == "feasible":
                unproven = unproven or replace(outcome, goal=place)
            program = program.plus([*self._no_worse(goal, taken), Forbid(outcome.beaten)])
        return replace(unproven, taken=taken) if unproven else Outcome("optimal", taken)

    def lowest(self, program: Program, level: Level, known: Taken | None) -> Outcome:
        """Bisect between the lowest conceivable level and that of the best plan so far."""
        if known is None:
            first = self.solve(program)
            if (known := first.taken) is None:
                return first
        steps = level.steps or range(level.lowest, self.height(level, known) + 1)
        floor = bisect_left(steps, level.lowest)
        while floor < (top := bisect_left(steps, self.height(level, known))):
            middle = (floor + top) // 2
            lower = program.plus(list(level.at_most(steps[middle])))
            outcome = self._engine.solve(lower, {}, self.clock, None, must_answer=False)
            if outcome.taken is not None:
                known = outcome.taken
            elif outcome.status == "infeasible":
                floor = middle + 1
            else:
                return Outcome("feasible", known, gap=steps[top] - steps[floor])
        return Outcome("optimal", known)

    def taken(self, choices: Choices) -> Taken:
        """The options of a plan that is made of this search's candidates."""
        return [self.options.matching(need, choices.get(need))[0] for need in self.options.of_need]

    def height(self, goal: Goal, taken: Taken) -> int:
        return goal.of(self.options.choices(taken)) if isinstance(goal, Level) else weigh(goal, taken)

    def _lightest(self, program: Program, weights: Weights, known: Taken | None) -> Outcome:
        if known is None:
            return self.solve(program, weights)
        if not (gap := weigh(weights, known) - lightest(weights, program.groups)):
            return Outcome("optimal", known)
        outcome = self.solve(program, weights, known)
        if outcome.taken is None or weigh(weights, outcome.taken) > weigh(weights, known):
            return Outcome("feasible", known, gap=gap)
        return outcome

    def _no_worse(self, goal: Goal, taken: Taken) -> list[Constraint]:
        height = self.height(goal, taken)
        return list(goal.at_most(height)) if isinstance(goal, Level) else [AtMost(goal, height)]
