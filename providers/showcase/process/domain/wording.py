"""Steps, edges and times in a few words, the same on the canvas and in a tool's answer."""

from providers.showcase.process.domain.graph import Edge, Graph, Step


def format_minutes(minutes: float) -> str:
    for unit, size, least in (("days", 1440, 2880), ("h", 60, 120)):
        if minutes >= least:
            return f"{round(minutes / size, 1):g} {unit}"
    return f"{round(minutes, 1 if minutes < 10 else 0):g} min"


def step_terms(graph: Graph, step: Step) -> list[str]:
    roles = [step.owner, "pays the refund" if step.pays_refund else ""]
    return [*effort_terms(graph, step), *filter(None, roles)]


def effort_terms(graph: Graph, step: Step) -> list[str]:
    span = "–".join(dict.fromkeys([f"{step.min_minutes:g}", f"{step.max_minutes:g}"]))
    duration = f"{span} min" if step.timing == "uniform" else f"about {step.mean_minutes:g} min"
    terms = [
        step.max_minutes and duration,
        step.capacity and f"{step.capacity} at once",
        step.cost and graph.money(step.cost),
    ]
    return [str(term) for term in terms if term]


def edge_terms(graph: Graph, edge: Edge) -> str:
    terms = [
        edge.label,
        edge.above is not None and f"above {graph.money(edge.above)}",
        edge.up_to is not None and f"up to {graph.money(edge.up_to)}",
        edge.probability and f"{edge.probability * 100:g}%",
    ]
    return " ".join(str(term) for term in terms if term)
