"""Finds a program's cheapest plan while showing the solver as few options as possible.

Every option gets a floor: no plan that takes it costs less. The solver sees the options with the lowest
floors, and more only while some unseen option's floor is under the best plan so far.
"""

from dataclasses import dataclass, replace

import numpy as np

from coordinator.domain.rules.constraints import AtMost, Constraint, Forbid, Weights
from coordinator.planner.bounds import relaxed
from coordinator.planner.clock import Clock
from coordinator.planner.clusters import raised
from coordinator.planner.cpsat import cheapest
from coordinator.planner.matrix import Block, Flags, Floats, Matrix, Row, block_of, positions
from coordinator.planner.polishing import Polisher, is_close
from coordinator.planner.program import Outcome, Program, Taken

FEW_OPTIONS = 250
"""Up to here, working out floors takes longer than it saves."""
FIRST_SHARE = 4
"""Options for each group, on average, in the first round."""
GROWTH = 2
GRACE = 0.2
"""Seconds that even a plan found late is polished for."""
HASTY_EFFORT = 0.05
"""In the solver's own repeatable unit, which is roughly a second."""


class Engine:
    """Serves the many searches over one problem, which share most of their constraints."""

    def __init__(self) -> None:
        self._blocks: dict[int, tuple[Constraint, Block]] = {}
        self._enough = 0
        """How many options it took to find a first plan. The next search for a best plan starts there."""

    def solve(
        self, program: Program, weights: Weights, clock: Clock, known: Taken | None, must_answer: bool
    ) -> Outcome:
        """With no weights, any plan will do. `known` is a plan to fall back on."""
        if not (clock.patience_left or (must_answer and known is None)):
            return Outcome("unknown")
        size = program.groups[-1].stop
        allowed = np.ones(size, np.bool_)
        for constraint in program.constraints:
            if isinstance(constraint, Forbid):
                allowed[list(constraint.options)] = False
        edges = np.array([0, *(group.stop for group in program.groups)])
        left = np.diff(positions(allowed)[edges])
        if not left.all():
            return Outcome("infeasible")
        sums = [each for each in program.constraints if isinstance(each, AtMost)]
        # A search with no objective has no sense of direction; the widest sum, often the budget, gives one.
        guide = weights or max((each.weights for each in sums), key=len, default={})
        ceilings = {id(each): each.bound for each in sums if each.weights == guide}
        costs = np.zeros(size, np.int64)
        total = Row.of(guide, min(ceilings.values(), default=0))
        costs[total.options] = total.weights
        others = (c for c in program.constraints if not isinstance(c, Forbid) and id(c) not in ceilings)
        matrix = Matrix(
            edges=edges,
            costs=costs,
            blocks=list(map(self._block, others)),
            conditional=[(condition, self._block(each)) for condition, each in program.conditional],
        )
        ceiling = total.bound if ceilings else None
        if np.count_nonzero(left > 1) == 1 and matrix.is_written:
            return _fill_last_gap(matrix, allowed, allowed & np.repeat(left == 1, np.diff(edges)), ceiling)
        if program.is_nearly_met:
            return cheapest(matrix, allowed, ceiling, clock, by_cores=True)
        hunt = _Hunt(matrix, allowed, ceiling, clock, not weights, known, must_answer and known is None)
        # What makes a search hard is how choices combine, so one long list alone does not count.
        is_small = (left - 1).sum() - min(left.max() - 1, FEW_OPTIONS) <= FEW_OPTIONS
        count = max(FIRST_SHARE * len(program.groups), self._enough if weights else 0)
        outcome = hunt.among(allowed) if is_small else hunt.widening(count)
        self._enough = self._enough or (hunt.enough if weights else 0)
        return replace(outcome, gap=outcome.gap * total.unit)

    def _block(self, constraint: Constraint) -> Block:
        if id(constraint) not in self._blocks:  # Holding the constraint keeps its id from being reused.
            self._blocks[id(constraint)] = constraint, block_of(constraint)
        return self._blocks[id(constraint)][1]


def _fill_last_gap(matrix: Matrix, allowed: Flags, settled: Flags, ceiling: int | None) -> Outcome:
    """The usual repair has one open need, and that takes no search."""
    fits = matrix.room_beside(settled) & allowed & ~settled
    if ceiling is not None:
        fits &= matrix.costs <= ceiling - int(matrix.costs[settled].sum())
    if not fits.any():
        return Outcome("infeasible")
    best = np.flatnonzero(fits)[matrix.costs[fits].argmin()]
    return Outcome("optimal", sorted([*np.flatnonzero(settled).tolist(), int(best)]))


@dataclass
class _Hunt:
    matrix: Matrix
    allowed: Flags
    ceiling: int | None
    """Only plans that cost no more than this are of interest."""
    clock: Clock
    any_will_do: bool
    known: Taken | None
    must_answer: bool
    """Whether to go on past the clock's patience for a first plan, or a proof that there is none."""
    enough: int = 0

    def among(self, kept: Flags, effort: float | None = None, polisher: Polisher | None = None) -> Outcome:
        outcome = Outcome("unknown")
        if not (self.must_answer and self.any_will_do):
            outcome = cheapest(self.matrix, kept, self.ceiling, self.clock, self.any_will_do, effort)
        if outcome.status == "unknown" and (self.must_answer or (effort and self.known is None)):
            if polisher and self.clock.limit_left and (fresh := polisher.fresh(self.ceiling)):
                return Outcome("feasible", fresh)
            clock = self.clock.to_the_limit if self.must_answer else self.clock
            outcome = cheapest(self.matrix, kept, self.ceiling, clock, first_will_do=True)
        return Outcome("optimal", outcome.taken) if self.any_will_do and outcome.taken else outcome

    def widening(self, count: int) -> Outcome:
        matrix = self.matrix
        base, excess, shares, _ = relaxation = relaxed(matrix, self.allowed, self.clock)
        floor = np.ceil(
            base + raised(matrix, self.allowed, excess, self.clock.allowing(self.clock.limit_left / 2))
        )
        if whole := self._whole(shares, floor):
            return self._proven(whole, floor)
        # Where floors tie, one group's options must not crowd out another's.
        ranked = np.lexsort((matrix.place_in_group, -shares, floor))
        searched, least = np.zeros_like(self.allowed), float(floor.min())
        best: Taken | None = None
        polisher, is_polished = Polisher(matrix, relaxation, floor), False
        while (unsearched := self._promising(floor) & ~searched).any():
            # Any better plan takes an option that no finished round has seen.
            least = max(least, float(floor[unsearched].min()))
            if not (self.must_answer or self.clock.patience_left):
                return self._unproven(self.known, least)
            if best is None and searched.any() and (best := polisher.fresh(self.ceiling)):
                if self.any_will_do:
                    return Outcome("optimal", best)
                self._keep(best)
                continue
            promising = self._promising(floor)
            if promising.sum() <= count * GROWTH:
                count *= GROWTH  # A round this close to the last would do most of the last one's work twice.
            shown = np.zeros_like(searched)
            shown[ranked[:count]] = True
            # While the plan in hand is poor, a hard round is cut short, and the time goes to polishing.
            is_poor = not self.any_will_do and (best is None or not is_close(matrix.cost(best), least))
            # Floors that miss a rule make a good plan look poor, so such a round gets longer.
            effort = HASTY_EFFORT * (1 if matrix.is_written else 6) if is_poor and not is_polished else None
            outcome = self.among(shown & promising, effort, None if self.any_will_do else polisher)
            if outcome.taken is not None and self.any_will_do:
                return outcome
            if best is None and outcome.taken:
                self.enough = count
            best = outcome.taken or best
            if outcome.least is not None:  # Even a round that is cut short bounds the plans that it saw.
                least = max(least, min(outcome.least, float(floor[~shown].min(initial=np.inf))))
            if outcome.status in ("optimal", "infeasible"):
                searched = shown
            elif start := best or self.known:
                clock = self.clock.allowing(max(self.clock.patience_left, 0 if is_polished else GRACE))
                best, is_polished = polisher.polished(start, clock), True
            elif not self.clock.limit_left:
                return outcome
            if best is not None:
                self._keep(best)
            count *= GROWTH
        return Outcome("infeasible") if best is None else self._proven(best, floor)

    def _keep(self, best: Taken) -> None:
        self.ceiling, self.known, self.must_answer = self.matrix.cost(best) - 1, best, False

    def _whole(self, shares: Floats, floor: Floats) -> Taken | None:
        """The relaxation's own answer, if that is a plan and nothing can cost less. It is checked exactly."""
        matrix, taken = self.matrix, shares > 0.5
        options = np.flatnonzero(taken)
        if not (
            matrix.is_written and np.array_equal(matrix.group_of[options], np.arange(len(matrix.edges) - 1))
        ):
            return None
        plan: list[int] = options.tolist()
        most = np.inf if self.any_will_do else floor.min()
        is_wanted = matrix.cost(plan) <= (most if self.ceiling is None else min(most, self.ceiling))
        # The others leave room for the last exactly if all fit together.
        taken[plan[-1]] = False
        return plan if is_wanted and matrix.room_beside(taken)[plan[-1]] else None

    def _proven(self, best: Taken, floor: Floats) -> Outcome:
        beaten = [] if self.any_will_do else np.flatnonzero(floor > self.matrix.cost(best)).tolist()
        return Outcome("optimal", best, beaten)

    def _promising(self, floor: Floats) -> Flags:
        return np.isfinite(floor) if self.ceiling is None else floor <= self.ceiling

    def _unproven(self, best: Taken | None, least: float) -> Outcome:
        if best is None:
            return Outcome("unknown")
        return Outcome("feasible", best, gap=max(0, self.matrix.cost(best) - int(least)))
