"""A program's constraints as arrays, so that any subset of the options can be cut out quickly."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from coordinator.domain.rules.constraints import (
    AtMost,
    Constraint,
    Deferred,
    Disjoint,
    Forbid,
    Share,
    Weights,
)
from coordinator.planner.relations import Agreement, Unwritten

Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class Row:
    """The weights of the options that are taken sum to at most `bound`."""

    options: Ints
    weights: Ints
    bound: int
    unit: int = 1
    """What the weights and the bound were divided by."""

    @classmethod
    def of(cls, weights: Weights, bound: int) -> Self:
        """In lowest terms: with prices in whole rupees, nobody need prove that no plan saves a paisa."""
        values = np.fromiter(weights.values(), np.int64)
        unit = int(np.gcd.reduce(values)) or 1
        return cls(np.fromiter(weights, np.int64), values // unit, bound // unit, unit)

    def among(self, kept: Flags) -> "Row":
        keep = kept[self.options]
        return Row(self.options[keep], self.weights[keep], self.bound)

    def room_beside(self, taken: Flags) -> Flags:
        """For each option, whether it alone could join those that are taken."""
        weights = np.zeros(len(taken), np.int64)
        weights[self.options] = self.weights
        return weights <= self.bound - int(weights[taken].sum())


@dataclass(frozen=True)
class Timeline:
    """Each option covers the points from `first` up to `stop`. No point may be covered twice."""

    options: Ints
    first: Ints
    stop: Ints

    @classmethod
    def of(cls, disjoint: Disjoint) -> Self:
        options = np.array([span[0] for span in disjoint.spans], np.int64)
        starts = np.array([span[1].timestamp() for span in disjoint.spans])
        ends = np.array([span[2].timestamp() for span in disjoint.spans])
        # At one moment ends come first, then spans of no length one by one, then starts.
        instant = starts == ends
        turns = np.concatenate([np.where(instant, 1, 2), np.zeros(len(ends))])
        rank = np.argsort(np.lexsort((turns, np.concatenate([starts, ends]))))
        first, stop = rank[: len(options)], rank[len(options) :]
        return cls(options, first, np.where(instant, first + 1, stop))

    def among(self, kept: Flags) -> "Timeline":
        """Keeps only the points with the most options over them: the last start before each end."""
        keep = kept[self.options]
        first, stop = self.first[keep], self.stop[keep]
        starts = np.sort(first)
        points = np.unique(starts[np.searchsorted(starts, stop) - 1])
        return Timeline(self.options[keep], np.searchsorted(points, first), np.searchsorted(points, stop))

    def room_beside(self, taken: Flags) -> Flags:
        keep, size = taken[self.options], self.length + 1
        opened, closed = (np.bincount(ends[keep], minlength=size) for ends in (self.first, self.stop))
        cover = np.cumsum(opened - closed)
        room = np.full(len(taken), cover.max() <= 1)
        covered_before = np.cumsum(cover) - cover
        room[self.options] &= covered_before[self.stop] == covered_before[self.first]
        return room

    @property
    def length(self) -> int:
        return int(self.stop.max(initial=0))

    def cliques(self) -> list[Ints]:
        covering = (self.options[(self.first <= at) & (at < self.stop)] for at in range(self.length))
        return [clique for clique in covering if len(clique) > 1]


Block = Row | Timeline | Agreement | Unwritten


def block_of(constraint: Constraint) -> Block:
    match constraint:
        case Forbid(options):
            return Row.of(dict.fromkeys(options, 1), 0)
        case AtMost(weights, bound):
            return Row.of(weights, bound)
        case Disjoint():
            return Timeline.of(constraint)
        case Share():
            return Agreement.of(constraint)
        case Deferred():
            return Unwritten(constraint)


@dataclass(frozen=True)
class Matrix:
    edges: Ints
    """Group g holds the options from `edges[g]` up to `edges[g + 1]`."""
    costs: Ints
    blocks: list[Block]
    conditional: list[tuple[int, Block]]

    def cost(self, taken: Sequence[int]) -> int:
        return int(self.costs[list(taken)].sum())

    def room_beside(self, taken: Flags) -> Flags:
        room = np.ones(len(taken), np.bool_)
        for block in self.blocks:
            room &= block.room_beside(taken)
        return room

    def least_in_group(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.minimum.reduceat(values, self.edges[:-1])


def positions(kept: Flags) -> Ints:
    """For each option, and for the end, how many kept options come before it."""
    return np.concatenate([[0], np.cumsum(kept)])
