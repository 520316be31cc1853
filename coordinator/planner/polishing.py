"""Makes a plan cheaper: by building new ones, and by planning a few of its needs again at a time."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count

import numpy as np

from coordinator.planner import beam
from coordinator.planner.bounds import Relaxation
from coordinator.planner.clock import Clock
from coordinator.planner.cpsat import cheapest
from coordinator.planner.matrix import Flags, Floats, Ints, Matrix, Row
from coordinator.planner.program import Taken

CLOSE = 0.004
"""Within this share of the lowest floor, the time is better spent on a proof."""
FEWEST_FREED, MOST_FREED, MOST_OPTIONS = 10, 20, 120
TRIES, IDLE_ROUNDS = 8, 6
"""A round ends after that many failures in a row, and polishing after that many rounds with no gain."""
NOISE = 0.3
EFFORT = 0.02
WIDTH = 1000
WARMTHS = (2, 5, 1, 3)
"""As multiples of the excess of a need's first few options. No one value suits every problem."""


def is_close(cost: int, least: float) -> bool:
    return cost - least <= CLOSE * abs(cost)


class Polisher:
    def __init__(self, matrix: Matrix, relaxation: Relaxation, floor: Floats) -> None:
        self.matrix, self.relaxation, self.floor = matrix, relaxation, floor
        self._dice, self._sweeps = np.random.default_rng(0), count()
        # A row that asks for at least so much may be unmet until all the freed needs are back.
        taking = [b for b in matrix.blocks if not isinstance(b, Row) or b.weights.min(initial=0) >= 0]
        self._only_taking = replace(matrix, blocks=taking)

    def fresh(self, ceiling: int | None) -> Taken | None:
        """A plan that costs at most `ceiling`, if one sweep finds it. Each sweep goes another way."""
        matrix, excess, turn = self.matrix, self.relaxation.excess, next(self._sweeps)
        if not beam.suits(matrix):
            return None
        kept = matrix.lowest_in_group(excess, beam.MOST_OPTIONS) & (ceiling is None or self.floor <= ceiling)
        if not np.logical_or.reduceat(kept, matrix.edges[:-1]).all():
            return None
        warmth = WARMTHS[turn % len(WARMTHS)] * self._usual_excess(kept)
        orders = list(self._orders(warmth))
        taken = beam.swept(matrix, self.relaxation, kept, orders[turn % len(orders)], warmth, WIDTH)
        return taken if taken and (ceiling is None or matrix.cost(taken) <= ceiling) else None

    def polished(self, taken: Taken, clock: Clock) -> Taken:
        least, idle = self.floor.min(), 0
        # Where only times clash, the solver does better than more sweeps, and should get its turn soon.
        packs = beam.suits(self.matrix) and any(isinstance(block, Row) for block, _ in self.relaxation.prices)
        rounds = IDLE_ROUNDS if packs else 2
        if not packs and clock.patience_left:
            taken = self.fresh(self.matrix.cost(taken) - 1) or taken
        while idle < rounds and clock.patience_left and not is_close(cost := self.matrix.cost(taken), least):
            if packs and (fresh := self.fresh(cost - 1)):
                taken, idle = fresh, 0
                continue
            failures, idle = 0, idle + 1
            while failures < TRIES and clock.patience_left and not is_close(self.matrix.cost(taken), least):
                better = self._replanned(taken, clock)
                taken, failures, idle = (better, 0, 0) if better else (taken, failures + 1, idle)
        return taken

    def _usual_excess(self, kept: Flags) -> float:
        """That of a need's first few options, unless it is too small to go by."""
        excess = self.relaxation.excess

        def among_first(count: int) -> float:
            return float(excess[self.matrix.lowest_in_group(excess, count)].mean())

        # Where room is dear, a need should have about one live option for each limit that it could fill.
        room = [prices[0] for block, prices in self.relaxation.prices if isinstance(block, Row)]
        for_filling = min(among_first(len(room)), float(np.mean(room)) / 4) if room else 0
        # Along a chain of orders very many options tie at no excess.
        return max(among_first(4), for_filling, float(excess[kept].mean()) / 30, 0.01)

    def _orders(self, warmth: float) -> Iterator[Ints]:
        """By the time that the relaxation gives each need; those with least choice first; and at random."""
        matrix, (_, excess, shares, _) = self.matrix, self.relaxation
        groups = len(matrix.edges) - 1
        if matrix.timelines:
            line = max(matrix.timelines, key=lambda each: len(each.options))
            times = np.bincount(matrix.group_of[line.options], shares[line.options] * line.first, groups)
            yield np.argsort(times, kind="stable")
        yield np.argsort(np.add.reduceat(np.exp(-excess / warmth), matrix.edges[:-1]), kind="stable")
        yield self._dice.permutation(groups)

    def _replanned(self, taken: Taken, clock: Clock) -> Taken | None:
        """One step of a large neighbourhood search."""
        matrix, floor, cost = self.matrix, self.floor, self.matrix.cost(taken)
        kept = np.zeros(len(floor), np.bool_)
        kept[list(taken)] = True
        # Low floors are likeliest, but a step that always saw the same options would stall.
        appeal = (floor - floor.min() + 1) * self._dice.uniform(NOISE, 1, len(floor))
        freed = self._tangle(kept, appeal)[matrix.group_of]
        fits = np.flatnonzero(freed & (floor < cost) & self._only_taking.room_beside(kept & ~freed))
        kept[fits[np.argsort(appeal[fits])[:MOST_OPTIONS]]] = True
        return cheapest(matrix, kept, cost - 1, clock, effort=EFFORT).taken

    def _tangle(self, taken: Flags, appeal: Floats) -> Flags:
        """Some groups, those whose times are in the way of their next choices, and so on."""
        matrix, dice = self.matrix, self._dice
        # The needs whose options lie furthest above their floor have the most to give.
        excess = self.floor[taken] - self.floor.min()
        odds = excess + excess.mean() + 1
        waiting = dice.choice(len(odds), len(odds), replace=False, p=odds / odds.sum()).tolist()
        freed, rival = np.zeros(len(odds), np.bool_), np.where(taken, np.inf, appeal)
        size, spans = dice.integers(FEWEST_FREED, MOST_FREED, endpoint=True), matrix.spans
        first, stop = spans[:, :, taken]
        while waiting and freed.sum() < size:
            if not freed[group := waiting.pop(0)]:
                freed[group] = True
                wanted = matrix.edges[group] + rival[matrix.edges[group] : matrix.edges[group + 1]].argmin()
                starts, ends = spans[:, :, wanted, None]
                waiting[:0] = np.flatnonzero(((first < ends) & (starts < stop)).any(axis=0)).tolist()
        return freed
