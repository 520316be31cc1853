"""Makes a plan cheaper by planning a few of its needs again at a time (large neighbourhood search)."""

import numpy as np

from coordinator.planner.clock import Clock
from coordinator.planner.cpsat import cheapest
from coordinator.planner.matrix import Floats, Matrix
from coordinator.planner.program import Taken

CLOSE = 0.006
"""Within this share of the lowest floor, the time is better spent on a proof."""
FEWEST_FREED, MOST_FREED, MOST_OPTIONS = 8, 15, 90
TRIES = 60
"""It gives up after this many failures in a row."""
NOISE = 0.3
EFFORT = 0.02
GRACE = 0.2
"""Seconds that even a plan found late is polished for."""


def is_close(cost: int, least: float) -> bool:
    return cost - least <= CLOSE * abs(cost)


def polished(matrix: Matrix, floor: Floats, taken: Taken, clock: Clock) -> Taken:
    groups, least = len(matrix.edges) - 1, floor.min()
    clock = clock.allowing(max(clock.patience_left, GRACE))
    dice, failures = np.random.default_rng(0), 0
    while clock.patience_left and not is_close(cost := matrix.cost(taken), least):
        if failures >= TRIES:
            break
        count = min(groups, int(dice.integers(FEWEST_FREED, MOST_FREED, endpoint=True)))
        # The needs whose options lie furthest above their floor have the most to give.
        excess = floor[list(taken)] - least
        odds = excess + excess.mean() + 1
        freed = np.isin(matrix.group_of, dice.choice(groups, count, replace=False, p=odds / odds.sum()))
        kept = np.zeros(len(floor), np.bool_)
        kept[list(taken)] = True
        fits = np.flatnonzero(freed & (floor < cost) & matrix.room_beside(kept & ~freed))
        # Low floors are likeliest, but a step that always saw the same options would stall.
        order = np.argsort((floor[fits] - least + 1) * dice.uniform(NOISE, 1, len(fits)))
        kept[fits[order[:MOST_OPTIONS]]] = True
        better = cheapest(matrix, kept, cost - 1, clock.seconds(), effort=EFFORT).taken
        taken, failures = (better, 0) if better else (taken, failures + 1)
    return taken
