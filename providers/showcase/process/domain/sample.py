"""A refund process to start from. Its one manager is the bottleneck."""

from decimal import Decimal

from providers.showcase.process.domain.graph import Demand, Edge, Graph, Kind, Step
from providers.showcase.process.domain.layout import laid_out


def _work(key: str, kind: Kind, name: str, minutes: tuple[int, int], cost: str, team: str, size: int) -> Step:
    low, high = minutes
    return Step(
        id=key,
        kind=kind,
        name=name,
        min_minutes=low,
        max_minutes=high,
        cost=Decimal(cost),
        owner=team,
        capacity=size,
        pays_refund=key == "pay",
    )


def refund_process() -> Graph:
    steps = [
        Step(id="start", kind="start", name="Refund requested"),
        _work("check", "action", "Check the order", (4, 12), "3.50", "Support", 3),
        Step(id="size", kind="decision", name="How much?"),
        _work("approve", "approval", "Manager approves", (8, 16), "9", "Finance", 1),
        Step(id="declined", kind="end", name="Declined"),
        _work("pay", "action", "Pay the refund", (2, 4), "0.80", "Payments", 1),
        Step(id="refunded", kind="end", name="Refunded"),
    ]
    edges = [
        Edge(source="start", target="check"),
        Edge(source="check", target="size"),
        Edge(source="size", target="approve", above=Decimal(500)),
        Edge(source="size", target="pay", up_to=Decimal(500)),
        Edge(source="approve", target="pay", label="yes", probability=0.85),
        Edge(source="approve", target="declined", label="no", probability=0.15),
        Edge(source="pay", target="refunded"),
    ]
    demand = Demand(arrivals_per_hour=12, min_amount=Decimal(5), max_amount=Decimal(800))
    return laid_out(Graph({step.id: step for step in steps}, {edge.id: edge for edge in edges}, demand))
