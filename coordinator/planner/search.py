"""One problem's options and constraints, and the searches over them that share a time limit."""

from collections.abc import Callable, Iterable, Sequence
from time import monotonic

from coordinator.domain.conditions import Choices
from coordinator.domain.problem import Problem
from coordinator.domain.rules import Rule
from coordinator.domain.rules.built_in import obtainable
from coordinator.domain.rules.constraints import AtMost, Constraint, Forbid, Options, Weights
from coordinator.planner.objectives import Level, objective
from coordinator.planner.program import Outcome, Program, Taken, decides_anything, lightest, weigh
from shared.protocol.offers import Offer


class Search:
    def __init__(self, problem: Problem, seconds: float, kept: Iterable[str] = ()) -> None:
        """Needs in `kept` get their booking as their only option, so a small repair is a small search."""
        self.problem = problem
        self.deadline = monotonic() + seconds
        candidates: dict[str, Sequence[Offer | None]] = {}
        kept = set(kept)
        for need in problem.scenario.needs:
            if need.id in kept:
                candidates[need.id] = [problem.booked[need.id]]
            elif need.id in problem.left_out:
                candidates[need.id] = [None]
            else:
                offers = obtainable(problem, need.id)
                candidates[need.id] = [None, *offers] if need.optional else offers
        self.options = Options(candidates)
        self._compiled: dict[Rule, list[Constraint]] = {}

    def constraints(self, rule: Rule) -> list[Constraint]:
        if rule not in self._compiled:
            self._compiled[rule] = list(rule.constraints(self.problem, self.options))
        return self._compiled[rule]

    def program(self, hard: Iterable[Rule]) -> Program:
        constraints = [constraint for rule in hard for constraint in self.constraints(rule)]
        return Program(list(self.options.of_need.values()), constraints)

    def solve(self, program: Program, weights: Weights | None = None) -> Outcome:
        from coordinator.planner.engine import solve  # Loads OR-Tools, which start-up must not wait for.

        return solve(program, weights or {}, self.deadline)

    def best(self, rules: Sequence[Rule], objectives: Sequence[str], baseline: Choices) -> Outcome:
        """Break as few soft rules as possible, then minimise each objective without harming those before."""
        goals = [objective(name, self.problem, self.options, baseline) for name in objectives]
        outcome = self._in_turn(self.program(rules), goals)
        if outcome.status == "infeasible" and any(rule.soft for rule in rules):
            program, broken = self._with_soft_rules(rules)
            return self._in_turn(program, [broken, *goals])
        return outcome

    def _in_turn(self, program: Program, goals: Sequence[Weights | Level]) -> Outcome:
        taken: Taken | None = None
        telling = [g for g in goals if isinstance(g, Level) or decides_anything(g, program.groups)]
        for goal in telling or goals[:1]:
            if isinstance(goal, Level):
                outcome = self.lowest(program, goal, taken)
            else:
                outcome = self._lightest(program, goal, taken)
            if outcome.status != "optimal" or outcome.taken is None:
                return outcome if taken is None else Outcome("feasible", taken)
            taken = outcome.taken
            program = program.plus([*self._no_worse(goal, taken), Forbid(outcome.beaten)])
        return Outcome("optimal", taken)

    def lowest(self, program: Program, level: Level, known: Taken | None) -> Outcome:
        """Bisect between the lowest conceivable level and that of the best plan so far."""
        if known is None:
            first = self.solve(program)
            if (known := first.taken) is None:
                return first
        floor, height = level.lowest, self._height(level)
        while floor < height(known):
            middle = (floor + height(known)) // 2
            outcome = self.solve(program.plus(list(level.at_most(middle))))
            if outcome.taken is not None:
                known = outcome.taken
            elif outcome.status == "infeasible":
                floor = middle + 1
            else:
                return Outcome("feasible", known)
        return Outcome("optimal", known)

    def _lightest(self, program: Program, weights: Weights, known: Taken | None) -> Outcome:
        if known is not None and weigh(weights, known) == lightest(weights, program.groups):
            return Outcome("optimal", known)
        return self.solve(program, weights)

    def _height(self, level: Level) -> Callable[[Taken], int]:
        return lambda taken: level.of(self.options.choices(taken))

    def _no_worse(self, goal: Weights | Level, taken: Taken) -> list[Constraint]:
        if isinstance(goal, Level):
            return list(goal.at_most(self._height(goal)(taken)))
        return [AtMost(goal, weigh(goal, taken))]

    def _with_soft_rules(self, rules: Sequence[Rule]) -> tuple[Program, Weights]:
        """Each soft rule is one more choice: keep it, or break it at a weight of one."""
        hard = self.program(rule for rule in rules if not rule.soft)
        groups, conditional, broken = list(hard.groups), [], {}
        for place, rule in enumerate(rule for rule in rules if rule.soft):
            keep = len(self.options.offers) + 2 * place
            groups.append(range(keep, keep + 2))
            conditional += [(keep, constraint) for constraint in self.constraints(rule)]
            broken[keep + 1] = 1
        return Program(groups, hard.constraints, conditional), broken
