"""Where steps stand: rows from top to bottom, around x = 0. A position is a step's centre."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from itertools import count
from statistics import fmean

from providers.showcase.process.domain.graph import MAX_COORDINATE, Edge, Graph, Step

GRID = 10
COLUMN = 240
ROW = 130


def free_spot(graph: Graph, anchor: Step | None) -> tuple[int, int]:
    """Under the anchor, or under everything."""
    above = anchor or max(graph.steps.values(), key=lambda step: step.y, default=None)
    return spot_near(graph.steps.values(), above.x, min(above.y + ROW, MAX_COORDINATE)) if above else (0, 0)


def spot_near(steps: Iterable[Step], x: int, y: int) -> tuple[int, int]:
    """As far to one side as it takes to overlap none of the steps."""
    taken = [step.x for step in steps if abs(step.y - y) < ROW * 0.7]
    nearby = (x + side * distance for distance in count(0, COLUMN) for side in (1, -1))
    return next(
        spot
        for spot in nearby
        if abs(spot) <= MAX_COORDINATE and all(abs(spot - other) >= COLUMN * 0.85 for other in taken)
    ), y


def is_laid_out(graph: Graph) -> bool:
    return laid_out(graph).steps == graph.steps


def laid_out(graph: Graph) -> Graph:
    order, forward = _without_loops(graph)
    row = dict.fromkeys(order, 0)
    for edge in forward:
        row[edge.target] = max(row[edge.target], row[edge.source] + 1)

    # An edge that skips rows keeps a lane in each of them, so that no step is put in its way.
    rows: dict[int, dict[str, list[str]]] = defaultdict(dict)
    for key in graph.steps:
        rows[row[key]][key] = []
    for edge in forward:
        parent = edge.source
        for level in range(row[edge.source] + 1, row[edge.target]):
            rows[level][edge.id] = [parent]
            parent = edge.id
        rows[row[edge.target]][edge.target].append(parent)

    steps = dict(graph.steps)
    placed: dict[str, float] = {}
    for level, parents in sorted(rows.items()):
        wanted = {key: fmean([placed[p] for p in above] or [0]) for key, above in parents.items()}
        placed = _spread(wanted, {key: COLUMN if key in steps else COLUMN / 2 for key in wanted})
        for key in placed.keys() & steps.keys():
            x = round(placed[key] / GRID) * GRID
            steps[key] = steps[key].at(max(-MAX_COORDINATE, min(x, MAX_COORDINATE)), level * ROW)
    return replace(graph, steps=steps)


def _without_loops(graph: Graph) -> tuple[list[str], list[Edge]]:
    """Steps in flow order, and the edges that run with it, each after those into its source."""
    seen: set[str] = set()
    order: list[str] = []

    def visit(key: str) -> None:
        if key not in seen:
            seen.add(key)
            for edge in graph.exits[key]:
                visit(edge.target)
            order.insert(0, key)

    for key in [*graph.of_kind("start"), *graph.steps]:
        visit(key)
    rank = {key: index for index, key in enumerate(order)}
    return order, [edge for key in order for edge in graph.exits[key] if rank[edge.target] > rank[key]]


def _spread(wanted: dict[str, float], width: dict[str, float]) -> dict[str, float]:
    """Push neighbours apart, then shift the row back so that on average each is where it wants to be."""
    placed: dict[str, float] = {}
    edge = float("-inf")
    for key in sorted(wanted, key=wanted.__getitem__):
        placed[key] = max(wanted[key], edge + width[key] / 2)
        edge = placed[key] + width[key] / 2
    drift = fmean(placed[key] - wanted[key] for key in placed)
    return {key: x - drift for key, x in placed.items()}
