from itertools import pairwise, product

import numpy as np
import pytest

from coordinator.planner.beam import swept
from coordinator.planner.bounds import relaxed
from coordinator.planner.clock import Clock
from coordinator.planner.matrix import Matrix, Row, Timeline

EDGES = np.array([0, 3, 7, 8, 12, 15])
EVERY = np.ones(15, np.bool_)


def random_matrix(dice):
    """Rows of either sign, some too large to be judged unit by unit, and timelines over some options."""
    rows = [
        Row(np.arange(15), dice.integers(-scale, 3 * scale, 15), int(dice.integers(3 * scale, 7 * scale)))
        for scale in (2, 10_000)
    ]
    starts = dice.integers(0, 14, (2, 8))
    lines = [Timeline(dice.permutation(15)[:8], first, first + dice.integers(1, 4, 8)) for first in starts]
    return Matrix(EDGES, dice.integers(-50, 500, 15), [*rows, *lines], [])


def keeps(block, plan):
    taken = np.isin(block.options, plan)
    if isinstance(block, Row):
        return block.weights[taken].sum() <= block.bound
    spans = sorted(zip(block.first[taken], block.stop[taken], strict=True))
    return all(earlier[1] <= later[0] for earlier, later in pairwise(spans))


@pytest.mark.parametrize("seed", range(25))
def test_a_beam_with_room_for_every_plan_finds_the_best_and_a_narrow_one_only_true_plans(seed):
    dice = np.random.default_rng(seed)
    matrix = random_matrix(dice)
    combinations = map(list, product(*(range(*ends) for ends in pairwise(EDGES))))
    plans = [plan for plan in combinations if all(keeps(block, plan) for block in matrix.blocks)]
    relaxation, order = relaxed(matrix, EVERY, Clock(100, 100)), dice.permutation(5)
    wide, narrow = (swept(matrix, relaxation, EVERY, order, 20, width) for width in (200, 2))
    assert (wide and matrix.cost(wide)) == min(map(matrix.cost, plans), default=None)
    assert all(found in [None, *plans] for found in (wide, narrow))
