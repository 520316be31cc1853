"""What a simulation found."""

from decimal import Decimal

from providers.showcase.process.domain.graph import Graph
from providers.showcase.process.domain.wording import format_estimate, format_minutes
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
    wait_margin: float | None = None
    excess_per_hour: float
    suggested_capacity: int
    suggested_minutes: float
    """Either of these, as capacity or as mean duration, brings the load to a comfortable level."""
    overloaded: bool

    def verdict(self) -> str:
        if self.wait_minutes is None:
            return f"overloaded at {self.load:.0%}"
        return f"waits {format_estimate(self.wait_minutes, self.wait_margin)}"


class Figures(Model):
    """A margin is half of the 95% confidence interval around its time, in minutes."""

    cases: int
    seed: int
    counted: int = 0
    """At least `cases`: busy queues take more. 0 marks figures of 0.1.0, which did not warm up by time."""
    settled: bool = True
    """False if the longest run allowed was too short for the slowest queue."""
    p50_minutes: float | None
    p95_minutes: float | None
    mean_minutes: float | None
    p50_margin: float | None = None
    p95_margin: float | None = None
    mean_margin: float | None = None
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
                "do, so there is no steady state: the queue grows without end, and no time is typical."
            )
        if not self.settled:
            return (
                "No steady state was reached: a queue changes too slowly for the longest run. Half of its "
                f"cases took over {format_minutes(self.p50_minutes)}, and the truth may be well above that."
            )
        p50, p95, cost = self.rows(graph).values()
        return f"Half of the cases finish within {p50} and 95% within {p95}, at {cost} a case."

    def rows(self, graph: Graph) -> dict[str, str]:
        def shown(minutes: float | None, margin: float | None) -> str:
            if minutes is None:
                return "overloaded"
            return format_estimate(minutes, margin) + ("" if self.settled else ", unsettled")

        return {
            "Typical time (P50)": shown(self.p50_minutes, self.p50_margin),
            "Slow case (P95)": shown(self.p95_minutes, self.p95_margin),
            "Cost a case": graph.money(self.cost_per_case),
        }
