"""Steps, edges and times in a few words, the same on the canvas and in a tool's answer."""

import math

from providers.showcase.process.domain.graph import Edge, Graph, Step

UNITS = (("days", 1440, 2880), ("h", 60, 120), ("min", 1, 0))


def format_minutes(minutes: float) -> str:
    return format_estimate(minutes, None)


def format_estimate(minutes: float, margin: float | None) -> str:
    """`8.6 ± 1.2 min`. The margin is rounded up, so it never claims more than was measured."""
    unit, size = next((unit, size) for unit, size, least in UNITS if minutes >= least)
    digits = 0 if unit == "min" and minutes >= 10 else 1
    spread = f" ± {math.ceil(margin / size * 10**digits) / 10**digits:g}" if margin else ""
    return f"{round(minutes / size, digits):g}{spread} {unit}"


def step_terms(graph: Graph, step: Step) -> list[str]:
    roles = [step.owner, "pays the refund" if step.pays_refund else ""]
    return [*effort_terms(graph, step), *filter(None, roles)]


def effort_terms(graph: Graph, step: Step) -> list[str]:
    ends = [step.min_minutes, step.max_minutes] if step.timing == "uniform" else [step.mean_minutes]
    unit, size = next((u, s) for u, s, least in UNITS if s == 1 or (ends[-1] >= least and _whole(ends, s)))
    span = "–".join(dict.fromkeys(f"{end / size:g}" for end in ends))
    duration = f"{span} {unit}" if step.timing == "uniform" else f"about {span} {unit}"
    terms = [
        step.max_minutes and duration,
        step.capacity and f"{step.capacity} at once",
        step.cost and graph.money(step.cost),
    ]
    return [str(term) for term in terms if term]


def _whole(minutes: list[float], size: int) -> bool:
    return all(each % size == 0 for each in minutes)


def edge_terms(graph: Graph, edge: Edge) -> str:
    terms = [
        edge.label,
        edge.above is not None and f"above {graph.money(edge.above)}",
        edge.up_to is not None and f"up to {graph.money(edge.up_to)}",
        edge.probability and f"{edge.probability * 100:g}%",
    ]
    return " ".join(str(term) for term in terms if term)
