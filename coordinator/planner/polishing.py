"""Makes a plan cheaper by planning a few of its needs again at a time (large neighbourhood search)."""

import numpy as np

from coordinator.planner.bounds import Floats
from coordinator.planner.clock import Clock
from coordinator.planner.cpsat import cheapest
from coordinator.planner.matrix import Ints, Matrix
from coordinator.planner.program import Taken

CLOSE = 0.006
"""Within this share of the lowest floor, the time is better spent on a proof."""
FEWEST_FREED, MOST_FREED, MOST_OPTIONS = 7, 14, 100
TRIES = 8
"""After this many failures in a row, one more need is freed."""
EFFORT = 0.02
GRACE = 0.2
"""Seconds that even a plan found late is polished for."""


def is_close(cost: int, least: float) -> bool:
    return cost - least <= CLOSE * abs(cost)


def polished(matrix: Matrix, floor: Floats, ranked: Ints, taken: Taken, clock: Clock) -> Taken:
    groups, least = len(matrix.edges) - 1, floor.min()
    group_of = np.repeat(np.arange(groups), np.diff(matrix.edges))
    clock = clock.allowing(max(clock.patience_left, GRACE))
    dice, failures = np.random.default_rng(0), 0
    while clock.patience_left and not is_close(cost := matrix.cost(taken), least):
        count = FEWEST_FREED + failures // TRIES
        if count > min(MOST_FREED, groups - 1):
            break
        # The needs whose options lie furthest above their floor have the most to give.
        excess = floor[list(taken)] - least
        odds = excess + excess.mean() + 1
        freed = np.isin(group_of, dice.choice(groups, count, replace=False, p=odds / odds.sum()))
        kept = np.zeros(len(floor), np.bool_)
        kept[list(taken)] = True
        fits = freed & (floor < cost) & matrix.room_beside(kept & ~freed)
        kept[ranked[fits[ranked]][:MOST_OPTIONS]] = True
        better = cheapest(matrix, kept, cost - 1, clock.seconds(), effort=EFFORT).taken
        taken, failures = (better, 0) if better else (taken, failures + 1)
    return taken
