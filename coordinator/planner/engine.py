"""Finds a program's cheapest plan while showing the solver as few options as possible.

Every option gets a floor: no plan that takes it costs less. The solver sees the options with the lowest
floors, and more only while some unseen option's floor is under the best plan so far.
"""

from dataclasses import replace
from time import monotonic

import numpy as np

from coordinator.domain.rules.constraints import AtMost, Forbid, Weights
from coordinator.planner.bounds import floors
from coordinator.planner.cpsat import cheapest
from coordinator.planner.matrix import Flags, Matrix, Row, block_of, positions
from coordinator.planner.program import Outcome, Program

FEW_OPTIONS = 250
"""Up to here, working out floors takes longer than it saves."""
FIRST_SHARE = 4
"""Options for each group, on average, in the first round."""
GROWTH = 2


def solve(program: Program, weights: Weights, deadline: float) -> Outcome:
    """With no weights, any plan will do."""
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
    # A search with no objective has no sense of direction; the widest sum, often the budget, gives it one.
    guide = weights or max((each.weights for each in sums), key=len, default={})
    ceilings = [each for each in sums if each.weights == guide]
    costs = np.zeros(size, np.int64)
    total = Row.of(guide, min((each.bound for each in ceilings), default=0))
    costs[total.options] = total.weights
    matrix = Matrix(
        edges=edges,
        costs=costs,
        blocks=[block_of(c) for c in program.constraints if not isinstance(c, Forbid) and c not in ceilings],
        conditional=[(condition, block_of(constraint)) for condition, constraint in program.conditional],
    )
    ceiling = total.bound if ceilings else None
    if np.count_nonzero(left > 1) == 1 and not program.conditional:
        return _fill_last_gap(matrix, allowed, allowed & np.repeat(left == 1, np.diff(edges)), ceiling)
    if allowed.sum() - len(program.groups) <= FEW_OPTIONS:
        return cheapest(matrix, allowed, ceiling, deadline - monotonic(), not weights)
    return _widen(matrix, allowed, ceiling, deadline, not weights)


def _fill_last_gap(matrix: Matrix, allowed: Flags, settled: Flags, ceiling: int | None) -> Outcome:
    """The usual repair has one open need, and that takes no search."""
    fits = allowed & ~settled
    for block in matrix.blocks:
        fits &= block.room_beside(settled)
    if ceiling is not None:
        fits &= matrix.costs <= ceiling - int(matrix.costs[settled].sum())
    if not fits.any():
        return Outcome("infeasible")
    best = np.flatnonzero(fits)[matrix.costs[fits].argmin()]
    return Outcome("optimal", sorted([*np.flatnonzero(settled).tolist(), int(best)]))


def _widen(
    matrix: Matrix, allowed: Flags, ceiling: int | None, deadline: float, any_will_do: bool
) -> Outcome:
    floor = floors(matrix, allowed, (deadline - monotonic()) / 2)
    # Where floors tie, one group's options must not crowd out another's.
    place = np.arange(len(floor)) - np.repeat(matrix.edges[:-1], np.diff(matrix.edges))
    ranked = np.lexsort((place, floor))
    best = Outcome("infeasible")
    count = FIRST_SHARE * (len(matrix.edges) - 1)
    seen = np.zeros_like(allowed)
    while True:
        promising = allowed if ceiling is None else allowed & (floor <= ceiling)
        if not (promising & ~seen).any():
            return best
        if promising.sum() <= count * GROWTH:
            count *= GROWTH  # A round this close to the last would do most of the last one's work twice.
        seen[ranked[:count]] = True
        outcome = cheapest(matrix, seen & promising, ceiling, deadline - monotonic(), any_will_do)
        if outcome.taken is not None:
            if any_will_do or outcome.status == "feasible":
                return outcome
            cost = int(matrix.costs[outcome.taken].sum())
            best = replace(outcome, beaten=np.flatnonzero(floor > cost).tolist())
            ceiling = cost - 1
        elif outcome.status == "unknown":
            return outcome if best.taken is None else Outcome("feasible", best.taken)
        count *= GROWTH
