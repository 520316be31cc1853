"""Builds many plans side by side, one need at a time, and keeps the most promising (beam search).

A plan costs the relaxation's least, plus its options' excesses, plus the price of all the room that it leaves
unused. So a part-plan is judged by its excesses, and by how likely the needs still to come are to fill its
room exactly, if each took an option at random with odds that fall with the excess. That is what a solver's
linear bounds cannot see in problems like bin packing. It finds good plans and proves nothing.
"""

from collections.abc import Iterator

import numpy as np

from coordinator.planner.bounds import Relaxation
from coordinator.planner.matrix import Flags, Floats, Ints, Matrix, Row, Timeline, positions
from coordinator.planner.program import Taken

MOST_OPTIONS = 64
"""For each group, so that one word holds which of them clash with something."""
STEPS = 256
"""A row's room is judged in at most this many steps. It is still kept exactly."""
MOST_CELLS = 50_000
"""Groups times blocks, which the time that a sweep takes grows with."""
_TINY = 1e-300


def suits(matrix: Matrix) -> bool:
    is_plain = not matrix.conditional and all(isinstance(block, Row | Timeline) for block in matrix.blocks)
    return is_plain and len(matrix.blocks) * len(matrix.edges) <= MOST_CELLS


def swept(
    matrix: Matrix, relaxation: Relaxation, kept: Flags, order: Ints, warmth: float, width: int
) -> Taken | None:
    """The cheapest plan found, taking groups in that order. An excess of `warmth` cuts the odds by e."""
    options, edges = np.flatnonzero(kept), positions(kept)[matrix.edges]
    groups = [slice(edges[group], edges[group + 1]) for group in order]
    excess, group_of = relaxation.excess[options], matrix.group_of[options]
    odds = np.exp((np.minimum.reduceat(excess, edges[:-1])[group_of] - excess) / warmth)
    odds /= np.add.reduceat(odds, edges[:-1])[group_of]
    sums, times = _Sums(matrix, relaxation, kept, groups), _Times(matrix, relaxation, kept)
    if (sums.room < 0).any():
        return None
    plans, spent, room = np.zeros((1, 0), np.int64), np.zeros(1), sums.room[None]
    outlooks = zip(groups, sums.outlooks(odds, warmth), times.outlooks(groups, odds, warmth), strict=True)
    for group, of_room, of_time in outlooks:
        scores = sums.scores(room, group, of_room)
        scores += (spent + of_time[plans].sum(axis=1))[:, None]
        scores += excess[group] + of_time[group]
        scores[times.clashes(plans, group)] = np.inf
        flat = scores.ravel()
        fitting = np.flatnonzero(flat < np.inf)
        if not len(fitting):
            return None
        if len(fitting) > width:
            fitting = fitting[np.argpartition(flat[fitting], width)[:width]]
        parents, added = np.divmod(fitting, scores.shape[1])
        added += group.start
        plans = np.column_stack([plans[parents], added])
        spent, room = spent[parents] + excess[added], room[parents] - sums.weights[added]
    found = options[plans]
    return sorted(found[matrix.costs[found].sum(axis=1).argmin()].tolist())


class _Sums:
    """The rows that a plan could break, with each group's least weight taken out so that none is negative."""

    def __init__(self, matrix: Matrix, relaxation: Relaxation, kept: Flags, groups: list[slice]) -> None:
        rows, column = [block for block in matrix.blocks if isinstance(block, Row)], positions(kept)
        weights, room = (
            np.zeros((column[-1], len(rows)), np.int64),
            np.array([row.bound for row in rows], np.int64),
        )
        for number, part in enumerate(row.among(kept) for row in rows):
            weights[column[part.options], number] = part.weights
        most = np.zeros_like(room)
        for group in groups:
            least = weights[group].min(axis=0)
            weights[group] -= least
            room -= least
            most += weights[group].max(axis=0)
        binds, priced = most > room, {id(block): prices[0] for block, prices in relaxation.prices}
        self.groups, self.weights, self.room = groups, weights[:, binds], room[binds]
        self.step = self.room // STEPS + 1
        self.prices = np.array([priced.get(id(row), 0) for row in rows])[binds]

    def outlooks(self, odds: Floats, warmth: float) -> list[Floats]:
        """After each group: for each row and each amount of room, what that room is likely to cost."""
        size = int((self.room // self.step).max(initial=0)) + 1
        chances = np.exp(-np.outer(self.prices * self.step, np.arange(size)) / warmth)
        outlooks = []
        for group in reversed(self.groups):
            outlooks.append(-warmth * np.log(chances + _TINY))
            steps = np.minimum((self.weights[group] + self.step // 2) // self.step, size)
            for row in np.flatnonzero(steps.any(axis=0)):
                chances[row] = np.convolve(chances[row], np.bincount(steps[:, row], odds[group]))[:size]
        return outlooks[::-1]

    def scores(self, room: Ints, group: slice, outlook: Floats) -> Floats:
        """For each part-plan with each of the group's options. Infinite where a row would break."""
        now = outlook[np.arange(room.shape[1]), room // self.step]
        scores = np.tile(now.sum(axis=1), (group.stop - group.start, 1))
        for row in np.flatnonzero(self.weights[group].any(axis=0)):
            loading = np.flatnonzero(weights := self.weights[group, row])
            left = room[:, row] - weights[loading, None]
            after = np.append(outlook[row], np.inf)[np.maximum(left // int(self.step[row]), -1)]
            scores[loading] += after - now[:, row]
        return np.ascontiguousarray(scores.T)


class _Times:
    def __init__(self, matrix: Matrix, relaxation: Relaxation, kept: Flags) -> None:
        self.first, self.stop = matrix.spans[:, :, kept]
        of_block = {id(block): prices for block, prices in relaxation.prices}
        self.priced = [
            (number, np.flatnonzero(prices), prices[prices > 0])
            for number, line in enumerate(matrix.timelines)
            if (prices := of_block.get(id(line))) is not None
        ]

    def outlooks(self, groups: list[slice], odds: Floats, warmth: float) -> Iterator[Floats]:
        """After each group: for each option, what it is likely to cost that its points are taken."""
        first, stop = np.zeros((2, len(self.priced), len(odds)), np.int64)
        prices = np.zeros(0)
        for place, (line, points, own) in enumerate(self.priced):
            first[place] = len(prices) + np.searchsorted(points, self.first[line])
            stop[place] = len(prices) + np.searchsorted(points, self.stop[line])
            prices = np.concatenate([prices, own])

        def demand(group: slice) -> Floats:
            each = np.tile(odds[group], len(first))
            opened, closed = (
                np.bincount(ends[:, group].ravel(), each, len(prices) + 1) for ends in (first, stop)
            )
            chance = np.clip(np.cumsum(opened - closed)[:-1], 0, 0.99)
            return np.asarray(chance / (1 - chance))

        demands, idle = list(map(demand, groups)), np.exp(-prices / warmth)
        later: Floats = np.sum(demands, axis=0)
        for each in demands:
            later -= each
            running = np.concatenate([[0], np.cumsum(warmth * np.log(idle + np.maximum(later, 0) + _TINY))])
            yield (running[stop] - running[first]).sum(axis=0)

    def clashes(self, plans: Ints, group: slice) -> Flags:
        """For each part-plan and each of the group's options."""
        used, count = np.zeros(self.first.shape[1], np.bool_), group.stop - group.start
        used[plans] = True
        overlaps = np.zeros((used.sum(), MOST_OPTIONS), np.bool_)
        for line in np.flatnonzero(self.stop[:, group].any(axis=1)):
            first, stop = self.first[line], self.stop[line]
            overlaps[:, :count] |= (first[used, None] < stop[group]) & (first[group] < stop[used, None])
        words = np.zeros(len(used), np.uint64)
        words[used] = np.packbits(overlaps).view(np.uint64)
        clashing = np.bitwise_or.reduce(words[plans], axis=1)
        return np.unpackbits(clashing.view(np.uint8)).reshape(len(plans), -1)[:, :count].view(np.bool_)
