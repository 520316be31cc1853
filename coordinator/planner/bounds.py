"""For each option, a cost below which no plan that takes it can go.

The linear relaxation puts a price on each constraint. Any prices of zero or more give valid bounds
(Lagrangian duality), and the bounds are summed here, so an inexact relaxation costs time and never truth.
"""

from typing import NamedTuple

import numpy as np

from coordinator.planner.clock import Clock
from coordinator.planner.linear import Linear, optimum
from coordinator.planner.matrix import Flags, Floats, Matrix, Row
from coordinator.planner.relations import Agreement, Unwritten

FIRST_SHARE = 8
"""Options of each group that the relaxation starts with, and that it may gain in a round."""
CLOSE = 0.01
NEAR = 0.01
"""It stops within this share of a usual option's excess: better prices would rule out hardly any more."""
_ROUNDING = 1e-10


class Relaxation(NamedTuple):
    base: float
    """A cost below every plan's."""
    excess: Floats
    """What taking each option adds to it."""
    shares: Floats
    """How much of each option the relaxation takes."""
    prices: list[tuple[Linear, Floats]]
    """The blocks that have any."""


def relaxed(matrix: Matrix, allowed: Flags, clock: Clock) -> Relaxation:
    """It starts from the cheapest options, and adds those that the prices make look good (sifting)."""
    blocks = [block for block in matrix.blocks if not isinstance(block, Unwritten)]
    found = _priced(matrix, allowed, [], [], np.zeros(len(allowed)))
    shown = matrix.lowest_in_group(found.excess, FIRST_SHARE)
    # So few options may allow no plan. A group then goes without, dearly, and the prices say what it lacks.
    forfeits = matrix.least_in_group(np.where(allowed, matrix.costs, np.inf))
    spread, gap = found.excess[allowed].max() + 1, np.inf
    forfeits += 2 * spread
    while 2 * shown.sum() <= allowed.sum():
        if (best := optimum(matrix, blocks, shown, clock.limit_left / 2, forfeits)) is None:
            return found
        found = _priced(matrix, allowed, blocks, best.prices, best.shares)
        before, gap = gap, best.cost - found.base
        enough = CLOSE + NEAR * found.excess[shown].mean() if clock.patience_left else spread
        if gap < enough and best.shares.sum() > len(forfeits) - CLOSE:
            return found
        added = matrix.lowest_in_group(found.excess, FIRST_SHARE) & ~shown
        if not added.any() or gap > max(spread, before / 2):
            break  # Showing it everything is quicker than creeping on.
        shown |= added
    best = optimum(matrix, blocks, allowed, clock.limit_left / 2, None)
    return _priced(matrix, allowed, blocks, best.prices, best.shares) if best else found


def _priced(
    matrix: Matrix, allowed: Flags, blocks: list[Linear], all_prices: list[Floats], shares: Floats
) -> Relaxation:
    priced = np.where(allowed, matrix.costs, np.inf)
    refund, magnitude = 0.0, float(np.abs(matrix.costs).max())
    binding = [(block, prices) for block, prices in zip(blocks, all_prices, strict=True) if prices.any()]
    for block, prices in binding:
        if isinstance(block, Row):
            charges, allowance = prices[0] * block.weights, prices[0] * block.bound
        elif isinstance(block, Agreement):
            charges, allowance = prices[block.rows], block.dearest_value(prices)
        else:
            running = np.concatenate([[0], np.cumsum(prices)])
            charges, allowance = running[block.stop] - running[block.first], running[-1]
        priced[block.options] += charges
        refund += allowance
        magnitude += abs(allowance) + np.abs(charges).max(initial=0)
    least = matrix.least_in_group(priced)
    above_least = priced - np.repeat(least, np.diff(matrix.edges))
    return Relaxation(least.sum() - refund - _ROUNDING * magnitude * len(least), above_least, shares, binding)
