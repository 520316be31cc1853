"""Constraints between needs that would take a row for every pair of options, in forms that do not."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from coordinator.domain.rules.constraints import Deferred, Share

Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class Agreement:
    """One value is picked, and an option may be taken only if its row has that value."""

    options: Ints
    rows: Ints
    """For each option, in rising order. At most one option of a row is taken."""
    values: list[tuple[int, ...]]
    """For each row."""

    @classmethod
    def of(cls, share: Share) -> Self:
        numbers: dict[str, int] = defaultdict(lambda: len(numbers))
        options = np.array([option for options, _ in share.alike for option in options], np.int64)
        rows = np.array([row for row, (options, _) in enumerate(share.alike) for _ in options], np.int64)
        return cls(
            options, rows, [tuple(numbers[value] for value in sorted(each)) for _, each in share.alike]
        )

    def among(self, kept: Flags) -> "Agreement":
        keep = kept[self.options]
        left, rows = np.unique(self.rows[keep], return_inverse=True)
        return Agreement(self.options[keep], rows, [self.values[row] for row in left])

    def room_beside(self, taken: Flags) -> Flags:
        room = np.ones(len(taken), np.bool_)
        if given := [set(values) for values in self.among(taken).values]:
            shared = set.intersection(*given)
            room[:] = bool(shared)
            room[self.options] = np.array([not shared.isdisjoint(each) for each in self.values])[self.rows]
        return room

    def terms(self, column: Ints, first_free: int) -> tuple[range, list[tuple[list[int], list[int]]]]:
        """New columns, one for each value, and each row's columns and weights, which sum to at most 0."""
        picks = {value: None for values in self.values for value in values}
        pick = {value: first_free + place for place, value in enumerate(picks)}
        members = np.split(column[self.options], np.flatnonzero(np.diff(self.rows)) + 1)
        rows = [
            ([*options.tolist(), *map(pick.__getitem__, values)], [1] * len(options) + [-1] * len(values))
            for options, values in zip(members, self.values, strict=False)
        ]
        return range(first_free, first_free + len(pick)), rows

    def dearest_value(self, prices: NDArray[np.float64]) -> float:
        """The most that the rows of any one value are priced at, together."""
        totals: dict[int, float] = defaultdict(float)
        for price, values in zip(prices.tolist(), self.values, strict=True):
            for value in values:
                totals[value] += price
        return max(totals.values(), default=0)


@dataclass(frozen=True)
class Unwritten:
    """Its rows are written only for the options that the solver is shown. Floors do without them."""

    deferred: Deferred
    shown: frozenset[int] = frozenset()

    def among(self, kept: Flags) -> "Unwritten":
        return Unwritten(self.deferred, frozenset(np.flatnonzero(kept).tolist()))

    def room_beside(self, taken: Flags) -> Flags:
        """It rules nothing out, so only the solver may have the last word."""
        return np.ones(len(taken), np.bool_)
