"""The proof that no refund above an amount is paid without an approval step before it."""

from decimal import Decimal
from typing import NamedTuple

from providers.showcase.process.domain.graph import CENT, Graph
from providers.showcase.process.domain.routing import Band, bands, path_to, reached


class Bypass(NamedTuple):
    """Every amount from `low` to `high` can take `path`."""

    low: Decimal
    high: Decimal
    path: list[str]


def paying_steps(graph: Graph) -> list[str]:
    """Until a step is marked as paying, any end might be one: an unmarked process proves nothing for free."""
    return [step.id for step in graph.steps.values() if step.pays_refund] or graph.of_kind("end")


def bands_above(graph: Graph, threshold: Decimal) -> list[Band]:
    return [band for band in bands(graph) if band.high > threshold]


def find_breach(graph: Graph, threshold: Decimal) -> Bypass | None:
    """The smallest amount that gets through, by a shortest path; None is the proof.

    Any path without an approval, however often it loops, stays among the steps that a walk reaches when
    it stops at approvals. An unlikely edge counts like any other.
    """
    paying, approvals = set(paying_steps(graph)), graph.of_kind("approval")
    for band in bands_above(graph, threshold):
        unapproved = reached(graph, band, stop_at=approvals)
        for key in unapproved:
            if key in paying:
                return Bypass(max(band.low, threshold + CENT), band.high, path_to(key, unapproved))
    return None
