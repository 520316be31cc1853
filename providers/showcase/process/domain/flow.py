"""How often an average case visits each step, solved exactly. This, not a sample, decides overload."""

import numpy as np

from providers.showcase.process.domain.graph import CENT, Graph
from providers.showcase.process.domain.routing import Band, bands, reached, shares
from shared.refusal import Refusal

MAX_VISITS_A_CASE = 1000


def expected_visits(graph: Graph) -> dict[str, float]:
    amounts = graph.demand.max_amount - graph.demand.min_amount + CENT
    visits = dict.fromkeys(graph.steps, 0.0)
    for band in bands(graph):
        weight = float((band.high - band.low + CENT) / amounts)
        for key, times in _visits_in(graph, band).items():
            visits[key] += weight * times
    return visits


def _visits_in(graph: Graph, band: Band) -> dict[str, float]:
    """Visits to a step = arrivals from outside + visits to each other step × its share to this one."""
    index = {key: position for position, key in enumerate(reached(graph, band))}  # The start is first.
    system = np.eye(len(index))
    for key in index:
        for edge, share in zip(band.exits[key], shares(band.exits[key]), strict=True):
            system[index[edge.target], index[key]] -= share
    try:
        visits = np.linalg.solve(system, np.eye(len(index))[0])
    except np.linalg.LinAlgError:
        visits = np.full(len(index), np.inf)  # The way out is too unlikely for floating point.
    if not np.abs(visits).sum() <= MAX_VISITS_A_CASE:
        message = f"A case of {graph.money(band.low)} would loop through over {MAX_VISITS_A_CASE:,} steps."
        raise Refusal("too_large", message, "Make leaving the loop more likely.")
    return dict(zip(index, visits.tolist(), strict=True))
