"""The best plan, and others that each differ from all before them in one way that can be named."""

from collections.abc import Iterator, Sequence
from itertools import islice
from statistics import fmean
from typing import NamedTuple

from coordinator.domain.conditions import Choices
from coordinator.domain.problem import Problem
from coordinator.domain.rules import Limit
from coordinator.domain.rules.constraints import Constraint, Forbid, Options
from coordinator.domain.scenario import Policy
from coordinator.planner.clock import Clock
from coordinator.planner.contrasts import Contrast, contrasts
from coordinator.planner.objectives import Level
from coordinator.planner.planning import PATIENCE, SECONDS, Question
from coordinator.planner.program import lightest
from coordinator.planner.safest import safest
from coordinator.planner.search import Goal, Narrowing
from coordinator.planner.solution import Solution

MOST_PLANS = 5
WORTH_SAYING = {"cost": 0.01, "loss": 0.25}
"""The least share by which a plan must be better in these, or it is a near-duplicate."""


class Difference(NamedTuple):
    kind: str
    """`policy`, an objective's kind, or a contrast's."""
    name: str = ""
    """The policy's label, the attribute or the tag."""
    need: str = ""


class Alternative(NamedTuple):
    solution: Solution
    difference: Difference | None = None
    """None for the best plan."""


def alternatives(problem: Problem, policy: Policy, count: int, *, explain: bool = True) -> list[Alternative]:
    """The first is what `plan` answers, even if that is no plan. Fewer come back if no more really differ."""
    question = Question.by_policy(problem, policy, Clock(SECONDS, PATIENCE))
    first = question.answer(explain)
    if first.found and policy.objectives[:1] == ("risk",):
        first = safest(problem, policy, first)
    others = _Chooser(question, first.choices).others(policy) if first.found and count > 1 else iter(())
    return [Alternative(first), *islice(others, count - 1)]


class _Chooser:
    def __init__(self, question: Question, best: Choices) -> None:
        self.question, self.search, self.problem = question, question.search, question.search.problem
        self.shown = [best]
        self.clock = Clock(SECONDS, 2 * PATIENCE)
        self.search.must_answer = False

    def others(self, policy: Policy) -> Iterator[Alternative]:
        for other in self.problem.scenario.policies:
            if (
                other != policy
                and "risk" not in other.objectives
                and (found := self._ask(other.objectives))
                and self._stands_out(found.choices)
            ):
                yield self._show(found, Difference("policy", other.label))
        attributes = self._attributes()
        yield from self._better_in(["cost", "finish", *attributes[:1], "loss"])
        unlike = self._unlike("day", "provider", "tag")
        yield from islice(unlike, 2)
        yield from self._better_in(attributes[1:])
        yield from unlike
        yield from self._unlike("hour", "offer")

    def _better_in(self, objectives: Sequence[str]) -> Iterator[Alternative]:
        search = self.search
        for name in objectives:
            if name == self.question.objectives[0] or not self.clock.patience_left:
                continue
            goal = search.goal(name)
            so_far = min(search.height(goal, search.taken(plan)) for plan in self.shown)
            wanted = so_far - max(1, int(abs(so_far) * WORTH_SAYING.get(name, 0)))
            groups = list(search.options.of_need.values())
            if (goal.lowest if isinstance(goal, Level) else lightest(goal, groups)) > wanted:
                continue
            found = self._at_its_best(goal) or self._ask([name])
            if found and search.height(goal, search.taken(found.choices)) <= wanted:
                yield self._show(found, Difference(*name.split(":", 1)))

    def _at_its_best(self, goal: Goal) -> Solution | None:
        """Often every need can have one of its own best offers, and that takes a single small search."""
        search, rules = self.search, self.problem.rules_in_force
        if isinstance(goal, Level) or any(rule.soft for rule in rules):
            return None
        forbids = (each for each in search.program(rules).constraints if isinstance(each, Forbid))
        out = {option for each in forbids for option in each.options}
        for group in search.options.of_need.values():
            least = min(goal.get(option, 0) for option in group if option not in out)
            out.update(option for option in group if goal.get(option, 0) > least)
        return self._ask((), lambda _: [Forbid(list(out))])

    def _unlike(self, *kinds: str) -> Iterator[Alternative]:
        """The dearest needs go first. A contrast that gave a plan is tried again later, for one more."""
        best = self.shown[0]
        needs = sorted(best.keys() - self.problem.locks.keys(), key=lambda need: (-best[need].price, need))
        tries = [(need, c) for need in needs for c in contrasts(self.problem, need) if c.kind in kinds]
        for need, contrast in tries:
            if not self.clock.patience_left:
                return
            if found := self._ask((), self._differing(need, contrast)):
                yield self._show(found, Difference(contrast.kind, contrast.tag, need))
                tries.append((need, contrast))

    def _differing(self, need: str, contrast: Contrast) -> Narrowing:
        # Swapping two parts of a split need makes no new plan.
        scenario = self.problem.scenario
        parts = scenario.parts.get(scenario.need(need).part_of or need, [need])
        seen = [plan[part] for plan in self.shown for part in parts if part in plan]

        def narrowing(options: Options) -> list[Constraint]:
            fit = {o for o, offer in options.each([need]) if all(contrast.holds(offer, s) for s in seen)}
            return [Forbid([option for option in options.of_need[need] if option not in fit])]

        return narrowing

    def _stands_out(self, plan: Choices) -> bool:
        def differs(other: Choices) -> bool:
            return plan.keys() != other.keys() or any(
                offer.attributes != other[need].attributes
                or any(contrast.holds(offer, other[need]) for contrast in contrasts(self.problem, need))
                for need, offer in plan.items()
                if offer != other[need]
            )

        return all(map(differs, self.shown))

    def _attributes(self) -> list[str]:
        """An objective for each. The good direction is the one that is asked for, or else paid for."""
        problem = self.problem
        aims: dict[str, str] = {}
        for objective in (
            *self.question.objectives,
            *(o for p in problem.scenario.policies for o in p.objectives),
        ):
            if name := objective.partition(":")[2]:
                aims.setdefault(name, objective)
        for rule in problem.rules:
            if isinstance(rule, Limit) and (rule.min is None or rule.max is None):
                aims.setdefault(
                    rule.attribute, f"{'most' if rule.max is None else 'attribute'}:{rule.attribute}"
                )
        stated = {name for offers in problem.offers.values() for offer in offers for name in offer.attributes}
        for name in sorted(stated - aims.keys()):
            if premium := _premium(problem, name):
                aims[name] = f"{'most' if premium > 0 else 'attribute'}:{name}"
        return list(aims.values())

    def _ask(self, first: Sequence[str], narrowing: Narrowing = lambda _: ()) -> Solution | None:
        self.search.clock = self.clock.allowing(self.clock.patience_left / 3)
        solution = self.question.answer(False, first, narrowing)
        return solution if solution.found else None

    def _show(self, solution: Solution, difference: Difference) -> Alternative:
        self.shown.append(solution.choices)
        return Alternative(solution, difference)


def _premium(problem: Problem, name: str) -> float:
    """Positive if, among one need's offers, those with more of the attribute tend to cost more."""
    total = 0.0
    for offers in problem.offers.values():
        pairs = [(offer.attributes[name], offer.price) for offer in offers if name in offer.attributes]
        if len({value for value, _ in pairs}) > 1:
            usual = fmean(price for _, price in pairs)
            total += fmean(value * (price - usual) for value, price in pairs)
    return total
