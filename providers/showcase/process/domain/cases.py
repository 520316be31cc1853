"""The cases of a run: when each arrives, which steps it visits and how long each takes.

None of that depends on a queue, so it is drawn beforehand, for all cases at once.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from providers.showcase.process.domain.graph import CENT, Graph
from providers.showcase.process.domain.routing import bands, shares
from shared.refusal import Refusal

Array = NDArray[Any]
MAX_HOPS = 30_000
ARRIVAL, AMOUNT, FIRST_HOP = range(3)
LEFT = -1


class Visits(NamedTuple):
    """One row a visit, by case and then in order. `case` and `step` are positions, the latter by id."""

    case: Array
    step: Array
    minutes: Array


def _chance(seed: int, cases: Array, draw: int) -> Array:
    """Even in [0, 1), by SplitMix64. A case's draws hang on its number alone, so a fork meets the same."""
    offset = np.random.SeedSequence([seed, draw]).generate_state(1, np.uint64)
    bits = cases.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15) + offset
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits = (bits ^ bits >> np.uint64(shift)) * np.uint64(factor)
    mixed: Array = (bits ^ bits >> np.uint64(31)) >> np.uint64(11)
    return mixed / 2.0**53


def arrivals(graph: Graph, seed: int, cases: Array) -> Array:
    return np.cumsum(-np.log1p(-_chance(seed, cases, ARRIVAL)) * 60 / graph.demand.arrivals_per_hour)


def visits(graph: Graph, seed: int, cases: Array) -> Visits:
    keys = sorted(graph.steps)
    steps = [graph.steps[key] for key in keys]
    low, high = np.array([(step.min_minutes, step.max_minutes) for step in steps], float).T
    is_even = np.array([step.timing == "uniform" for step in steps])
    limits, targets = _exits(graph, keys)
    least, most = (int(amount / CENT) for amount in (graph.demand.min_amount, graph.demand.max_amount))
    cents = least + np.floor(_chance(seed, cases, AMOUNT) * (most - least + 1))
    band = np.searchsorted([int(band.high / CENT) for band in bands(graph)], cents)

    case, at = np.arange(len(cases)), np.full(len(cases), keys.index(graph.of_kind("start")[0]))
    hops: list[Visits] = []
    while len(case):
        if len(hops) == MAX_HOPS:
            message = f"A case looped through over {MAX_HOPS:,} steps."
            raise Refusal("too_large", message, "Make leaving the loop more likely.")
        luck, turn = (_chance(seed, cases[case], FIRST_HOP + 2 * len(hops) + n) for n in (0, 1))
        even, long_tailed = low[at] + luck * (high - low)[at], -np.log1p(-luck) * (low + high)[at] / 2
        hops.append(Visits(case, at, np.where(is_even[at], even, long_tailed)))
        at = targets[np.searchsorted(limits, 2 * (band[case] * len(keys) + at) + turn)]
        case, at = case[at != LEFT], at[at != LEFT]
    columns = [np.concatenate(column) for column in zip(*hops, strict=True)]
    order = np.argsort(columns[0], kind="stable")
    return Visits(*(column[order] for column in columns))


def _exits(graph: Graph, keys: list[str]) -> tuple[Array, Array]:
    """All choices on one line: each step of each band has a stretch, which its exits share out."""
    position = {key: index for index, key in enumerate(keys)}
    limits: list[float] = []
    targets: list[int] = []
    for stretch, exits in enumerate(band.exits[key] for band in bands(graph) for key in keys):
        limits += [*(2 * stretch + np.cumsum(shares(exits)[:-1])), 2 * stretch + 1]
        targets += [position[edge.target] for edge in exits] or [LEFT]
    return np.array(limits), np.array(targets)
