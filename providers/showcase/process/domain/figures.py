"""What a simulation found."""

from decimal import Decimal

from providers.showcase.process.domain.graph import Graph
from providers.showcase.process.domain.wording import format_minutes
from shared.models import Model

MAX_CASES = 20_000
DEFAULT_CASES = 5_000
DEFAULT_SEED = 1


class Queue(Model):
    """A step with limited capacity."""

    step: str
    load: float
    """Work offered over capacity, from the flow equations. From 1 up the queue grows without end."""
    utilisation: float
    wait_minutes: float | None
    """The mean for one visit; None under overload, where it only measures the length of the run."""
    excess_per_hour: float
    suggested_capacity: int
    suggested_minutes: float
    """Either of these, as capacity or as mean duration, brings the load to a comfortable level."""
    overloaded: bool

    def verdict(self) -> str:
        if self.wait_minutes is None:
            return f"overloaded at {self.load:.0%}"
        return f"waits {format_minutes(self.wait_minutes)}"


class Figures(Model):
    cases: int
    seed: int
    p50_minutes: float | None
    p95_minutes: float | None
    mean_minutes: float | None
    cost_per_case: Decimal
    queues: tuple[Queue, ...]
    """Worst first: overloads by load, then the rest by the waiting that they add to an average case."""

    @property
    def bottlenecks(self) -> list[Queue]:
        return [queue for queue in self.queues if queue.overloaded or queue.wait_minutes]

    def headline(self, graph: Graph) -> str:
        if self.p50_minutes is None or self.p95_minutes is None:
            worst = self.queues[0]
            return (
                f"Overloaded: demand at {graph.steps[worst.step].name} is {worst.load:.0%} of what it can "
                "do, so queues never settle and there is no typical time."
            )
        return (
            f"Half of the cases finish within {format_minutes(self.p50_minutes)} and 95% within "
            f"{format_minutes(self.p95_minutes)}, at {graph.money(self.cost_per_case)} a case."
        )

    def rows(self, graph: Graph) -> dict[str, str]:
        times = {"Typical time (P50)": self.p50_minutes, "Slow case (P95)": self.p95_minutes}
        shown = {name: "overloaded" if t is None else format_minutes(t) for name, t in times.items()}
        return {**shown, "Cost a case": graph.money(self.cost_per_case)}
