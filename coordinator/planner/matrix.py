"""A program's constraints as arrays, so that any subset of the options can be cut out quickly."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self, TypeVar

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
Floats = NDArray[np.float64]
Number = TypeVar("Number", np.int64, np.float64)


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

    def busiest(self, kept: Flags) -> Ints:
        """The points with the most of these options over them: the last start before each end."""
        keep = kept[self.options]
        starts = np.sort(self.first[keep])
        return np.unique(starts[np.searchsorted(starts, self.stop[keep]) - 1])

    def among(self, kept: Flags) -> "Timeline":
        keep, points = kept[self.options], self.busiest(kept)
        first, stop = (np.searchsorted(points, ends[keep]) for ends in (self.first, self.stop))
        return Timeline(self.options[keep], first, stop)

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

    @property
    def is_written(self) -> bool:
        """Whether `room_beside` knows every constraint."""
        return not self.conditional and not any(isinstance(block, Unwritten) for block in self.blocks)

    def cost(self, taken: Sequence[int]) -> int:
        return int(self.costs[list(taken)].sum())

    def room_beside(self, taken: Flags) -> Flags:
        room = np.ones(len(taken), np.bool_)
        for block in self.blocks:
            room &= block.room_beside(taken)
        return room

    def least_in_group(self, values: NDArray[Number]) -> NDArray[Number]:
        return np.minimum.reduceat(values, self.edges[:-1])

    @cached_property
    def group_of(self) -> Ints:
        return np.repeat(np.arange(len(self.edges) - 1), np.diff(self.edges))

    @cached_property
    def place_in_group(self) -> Ints:
        return np.arange(len(self.costs)) - self.edges[self.group_of]

    @cached_property
    def timelines(self) -> list[Timeline]:
        return [block for block in self.blocks if isinstance(block, Timeline)]

    @cached_property
    def spans(self) -> NDArray[np.int32]:
        """`first` and `stop`, by timeline and option. Both are 0 where it does not hold the option."""
        spans = np.zeros((2, len(self.timelines), len(self.costs)), np.int32)
        for number, line in enumerate(self.timelines):
            spans[:, number, line.options] = line.first, line.stop
        return spans

    def lowest_in_group(self, values: Floats, count: int) -> Flags:
        """In each group, that many options with the lowest finite values."""
        finite = np.isfinite(values)
        top = values[finite].max() + 1
        order = np.argsort(np.minimum(values, top) + 2 * top * self.group_of)
        lowest = np.zeros(len(values), np.bool_)
        lowest[order[self.place_in_group < count]] = True
        return lowest & finite


def positions(kept: Flags) -> Ints:
    """For each option, and for the end, how many kept options come before it."""
    return np.concatenate([[0], np.cumsum(kept)])
