"""Which way a case can go.

A case keeps its amount, and conditions only compare it with constants. Those constants cut the range
into bands within which every amount has the same choices, so one walk a band covers every amount.
"""

from collections import deque
from collections.abc import Callable, Iterable
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from providers.showcase.process.domain.graph import CENT, Edge, Graph


class Band(NamedTuple):
    low: Decimal
    high: Decimal
    """Both ends are included."""
    exits: dict[str, list[Edge]]


def open_exits(exits: list[Edge], amount: Decimal) -> list[Edge]:
    """Conditions come first; a case that meets none takes one of the other edges."""
    met = [edge for edge in exits if edge.has_condition and edge.admits(amount)]
    return met or [edge for edge in exits if not edge.has_condition]


def shares(exits: list[Edge]) -> list[float]:
    """For the open exits of a valid step: an edge without a probability takes what is left."""
    rest = 1 - sum(edge.probability or 0 for edge in exits)
    weights = [edge.probability or rest for edge in exits]
    total = sum(weights)
    return [weight / total for weight in weights]


@lru_cache(maxsize=8)
def bands(graph: Graph) -> list[Band]:
    low, high = graph.demand.min_amount, graph.demand.max_amount
    limits = {limit for edge in graph.edges.values() for limit in (edge.above, edge.up_to)}
    highs = [*sorted(limit for limit in limits if limit is not None and low <= limit < high), high]
    lows = [low, *(limit + CENT for limit in highs[:-1])]
    return [
        Band(first, last, {key: open_exits(exits, first) for key, exits in graph.exits.items()})
        for first, last in zip(lows, highs, strict=True)
    ]


def walk(starts: Iterable[str], onward: Callable[[str], Iterable[str]]) -> dict[str, str | None]:
    """Every step that can be reached, nearest first, each with the step before it on a shortest path."""
    before: dict[str, str | None] = dict.fromkeys(starts)
    queue = deque(before)
    while queue:
        key = queue.popleft()
        for target in onward(key):
            if target not in before:
                before[target] = key
                queue.append(target)
    return before


def reached(graph: Graph, band: Band, stop_at: Iterable[str] = ()) -> dict[str, str | None]:
    stops = set(stop_at)
    return walk(
        graph.of_kind("start"), lambda key: () if key in stops else (e.target for e in band.exits[key])
    )


def path_to(key: str, before: dict[str, str | None]) -> list[str]:
    previous = before[key]
    return [*path_to(previous, before), key] if previous else [key]
