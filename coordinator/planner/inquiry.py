"""The questions that an explanation asks about sets of rules. When time runs out, answers stay true."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from coordinator.domain.conditions import Choices
from coordinator.domain.rules import Rule
from coordinator.domain.rules.base import Adjustment
from coordinator.domain.rules.constraints import Weights
from coordinator.planner.objectives import Level
from coordinator.planner.program import Program, Taken
from coordinator.planner.search import Search

SHARE = 0.4
"""No one question may use more than this part of the time that is left."""


class Inquiry:
    def __init__(self, search: Search) -> None:
        self.search, self.clock = search, search.clock
        search.must_answer = False
        self._plans: list[tuple[Taken, Choices]] = []

    def is_possible(self, rules: Sequence[Rule]) -> bool | None:
        """None if the time ran out."""
        if self._known_plan(rules):
            return True
        outcome = self._timed().solve(self.search.program(rules))
        return None if outcome.status == "unknown" else self._remember(outcome.taken) is not None

    def minimal(self, suspects: Sequence[Rule], given: Sequence[Rule] = ()) -> list[Rule]:
        """The suspects needed to make `given` impossible, by halving (Junker's QuickXplain).

        A suspect is cleared only on proof, so if time runs out the set is larger than need be, never wrong.
        """
        if len(suspects) <= 1:
            return list(suspects)

        def needed(beside: Sequence[Rule], among: Sequence[Rule]) -> list[Rule]:
            known = [*given, *beside]
            return [] if beside and self.is_possible(known) is False else self.minimal(among, known)

        front, back = suspects[: len(suspects) // 2], suspects[len(suspects) // 2 :]
        from_back = needed(front, back)
        return [*needed(from_back, front), *from_back]

    def least_amount(self, adjustment: Adjustment, others: Sequence[Rule], lowest: int) -> int | None:
        """How far a figure must give way, from `lowest` up, for a plan that keeps the other rules."""
        if not adjustment.most:
            return None
        problem, options = self.search.problem, self.search.options

        def amount_for(choices: Choices) -> int:
            amounts = range(adjustment.most + 1)
            return bisect_left(amounts, True, key=lambda by: adjustment.loosened(by).holds(problem, choices))

        rules = [*others, adjustment.loosened(adjustment.most)]
        search, known = self._timed(), self._known_plan(rules)
        goal = search.goal(adjustment.objective) if adjustment.objective else None
        if goal is None or isinstance(goal, Level):
            level = Level(
                amount_for, lambda by: adjustment.loosened(by).constraints(problem, options), lowest
            )
            outcome = search.lowest(search.program(rules), level, known)
        else:
            outcome = search.solve(search.program(rules), goal, known)
        choices = self._remember(outcome.taken or known)
        return None if choices is None else amount_for(choices)

    def search_beside(self, program: Program, weights: Weights) -> Taken | None:
        """Solves a small program of the explanation's own."""
        return self._timed().solve(program, weights).taken

    @contextmanager
    def sparing_half(self) -> Iterator[None]:
        whole, self.clock = self.clock, self.clock.allowing(self.clock.patience_left / 2)
        yield
        self.clock = whole

    def _timed(self) -> Search:
        self.search.clock = self.clock.allowing(self.clock.patience_left * SHARE)
        return self.search

    def _known_plan(self, rules: Sequence[Rule]) -> Taken | None:
        problem = self.search.problem
        fitting = (t for t, plan in reversed(self._plans) if all(rule.holds(problem, plan) for rule in rules))
        return next(fitting, None)

    def _remember(self, taken: Taken | None) -> Choices | None:
        if taken is None:
            return None
        self._plans.append((taken, self.search.options.choices(taken)))
        return self._plans[-1][1]
