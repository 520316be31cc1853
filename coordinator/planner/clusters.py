"""Raises the floors by what it costs a few needs to keep a rule that the linear relaxation cannot see."""

from dataclasses import replace

import numpy as np

from coordinator.planner.clock import Clock
from coordinator.planner.cpsat import cheapest
from coordinator.planner.matrix import Flags, Floats, Matrix, Row
from coordinator.planner.relations import Unwritten

MOST_OPTIONS = 600
FIRST_SHARE = 0.3
EFFORT = 0.05


def raised(matrix: Matrix, allowed: Flags, excess: Floats, clock: Clock) -> Floats:
    """`excess` is what each option adds to the relaxation's least cost. A plan adds at least their sum.

    The needs of one such rule, planned alone, must add some amount. Every plan pays that as well.
    """
    total, excess, used = 0, excess.copy(), np.zeros_like(allowed)
    # Leaving needs out never breaks these, so they hold within any few needs too.
    local = [block for block in matrix.blocks if not isinstance(block, Row | Unwritten)]
    for block in (block for block in matrix.blocks if isinstance(block, Unwritten)):
        inside = np.zeros_like(allowed)
        for group in block.deferred.groups:
            inside[group.start : group.stop] = True
        inside &= allowed
        if not 0 < inside.sum() <= min(MOST_OPTIONS, allowed.sum() / 2) or (inside & used).any():
            continue
        costs = np.where(inside, excess, 0).astype(np.int64)
        alone = replace(matrix, costs=costs, blocks=[*local, block], conditional=[])
        if (least := _least(alone, inside, clock)) is None:
            return np.full_like(excess, np.inf)
        excess[inside] = np.maximum(0, excess[inside] - least)
        total, used = total + least, used | inside
    return excess + total


def _least(matrix: Matrix, inside: Flags, clock: Clock) -> int | None:
    """None if these needs have no plan. A plan of their cheapest options leaves few others worth a look."""
    cheap = inside & (matrix.costs <= np.quantile(matrix.costs[inside], FIRST_SHARE))
    first = cheapest(matrix, cheap, None, clock, effort=EFFORT, partly=True).taken
    shown = inside & (matrix.costs <= matrix.cost(first)) if first else inside
    outcome = cheapest(matrix, shown, None, clock, effort=EFFORT, partly=True)
    if outcome.status == "infeasible":
        return None
    return max(0, matrix.cost(outcome.taken) - outcome.gap) if outcome.taken else 0
