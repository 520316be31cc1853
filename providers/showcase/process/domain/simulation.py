"""The steady state of a process: loads and cost solved exactly, times measured with their margins.

A queue's *memory* is about how long it takes to forget its state. It sets how long a run warms up and
how long it lasts. NumPy is slow to import, so this is loaded on first use.
"""

import math
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from providers.showcase.process.domain.cases import Array, arrivals, visits
from providers.showcase.process.domain.figures import Figures, Queue
from providers.showcase.process.domain.flow import expected_visits
from providers.showcase.process.domain.graph import CENT, Graph, Step
from providers.showcase.process.domain.queues import waits
from providers.showcase.process.domain.validation import require_complete
from shared.refusal import Refusal

MAX_VISITS = 500_000
"""By the cases that were asked for."""
MAX_RUN_VISITS = 1_200_000
COMFORTABLE_LOAD = 0.8
BATCHES, STUDENT_T = 10, 2.262  # For 95%, with nine degrees of freedom.
WARM_UP_MEMORIES = 4
LEAST_MEMORIES = 50
CASES_A_MEMORY = 25
"""A run lasts one memory for this many cases asked for, so that asking for more narrows the margins."""


class Station(NamedTuple):
    step: Step
    visits_an_hour: float

    @property
    def needed(self) -> float:
        """Servers that would be busy on average."""
        return round(self.visits_an_hour * self.step.mean_minutes / 60, 9)

    @property
    def overloaded(self) -> bool:
        return 0 < self.step.capacity <= self.needed

    @property
    def servers(self) -> int:
        """0 where no queue is simulated: it would never settle, or is six deviations from ever forming."""
        ample = self.step.capacity > self.needed + 6 * math.sqrt(self.needed) + 6
        return 0 if self.overloaded or ample else self.step.capacity

    @property
    def memory(self) -> float:
        """The relaxation time of M/M/c in minutes, shortened where durations vary less."""
        step = self.step
        if not (self.servers and self.needed):
            return 0
        spread = (step.max_minutes - step.min_minutes) / step.mean_minutes
        variation = spread**2 / 12 if step.timing == "uniform" else 1
        slack = (math.sqrt(self.servers) - math.sqrt(self.needed)) ** 2
        return step.mean_minutes * max(1, (1 + variation) / 2 / slack)

    def queue(self, wait: float, margin: float, settled: bool) -> Queue:
        needed, capacity = self.needed, self.step.capacity
        comfortable = capacity * COMFORTABLE_LOAD
        return Queue(
            step=self.step.id,
            load=round(needed / capacity, 3),
            utilisation=round(min(1, needed / capacity), 3),
            wait_minutes=None if self.overloaded else round(wait, 2),
            wait_margin=round(margin, 2) if settled and not self.overloaded else None,
            excess_per_hour=round(self.visits_an_hour * (1 - capacity / needed), 2) if self.overloaded else 0,
            suggested_capacity=max(1, math.ceil(needed / COMFORTABLE_LOAD)),
            suggested_minutes=round(self.step.mean_minutes * comfortable / max(needed, comfortable), 2),
            overloaded=self.overloaded,
        )


class Run(NamedTuple):
    times: Array
    """Of each counted case, in order of arrival."""
    visits: Array
    waited: Array
    """These two are totals, by step and batch."""
    settled: bool


def simulate(graph: Graph, cases: int, seed: int) -> Figures:
    require_complete(graph)
    expected = expected_visits(graph)
    if cases > (most := int(MAX_VISITS / sum(expected.values()))):
        message = f"{cases:,} cases would make more than {MAX_VISITS:,} visits to steps."
        raise Refusal("too_large", message, f"Simulate at most {most:,} cases.")
    rate = graph.demand.arrivals_per_hour
    stations = [Station(step, rate * expected[key]) for key, step in sorted(graph.steps.items())]
    run = _run(graph, stations, cases, seed, int(MAX_RUN_VISITS / sum(expected.values())))
    queues = [
        station.queue(*_mean_wait(waited, count), run.settled)
        for station, waited, count in zip(stations, run.waited, run.visits, strict=True)
        if station.step.capacity
    ]
    queues.sort(
        key=lambda q: (q.overloaded, q.load if q.wait_minutes is None else q.wait_minutes * expected[q.step]),
        reverse=True,
    )
    times: dict[str, float | None] = {"p50_minutes": None, "p95_minutes": None, "mean_minutes": None}
    if not any(queue.overloaded for queue in queues):
        batches = [_measures(batch) for batch in np.array_split(run.times, BATCHES)]
        for name, whole in _measures(run.times).items():
            margin = _margin(np.array([batch[name] for batch in batches]) - whole)
            times[f"{name}_minutes"] = round(whole, 2)
            times[f"{name}_margin"] = round(margin, 2) if run.settled else None
    cost = sum((step.cost * Decimal(expected[key]) for key, step in graph.steps.items()), Decimal(0))
    return Figures(
        cases=cases,
        seed=seed,
        counted=len(run.times),
        settled=run.settled,
        cost_per_case=cost.quantize(CENT),
        queues=tuple(queues),
        **times,
    )


def _run(graph: Graph, stations: list[Station], cases: int, seed: int, affordable: int) -> Run:
    per_minute = graph.demand.arrivals_per_hour / 60
    memory = max(station.memory for station in stations)
    servers = np.array([station.servers for station in stations])

    def on_the_clock(step: Array, minutes: Array) -> Array:
        """Past two memories, no queue can tell how long a case was away. Whole spans of that length are
        skipped on the clock, though not in the case's time, so weeks cost no more to run than hours."""
        span = 2 * memory + 100 / per_minute
        return np.where((servers[step] == 0) & (minutes > span), span + minutes % span, minutes)

    # Uncounted cases arrive for as long as a slow case takes, both before the counted ones and after.
    trial = visits(graph, seed, np.arange(cases))
    passage = np.quantile(np.bincount(trial.case, on_the_clock(trial.step, trial.minutes)), 0.999)
    wanted = math.ceil(per_minute * (passage + WARM_UP_MEMORIES * memory)) if memory else 0
    extra = min(wanted, affordable // 4)
    memories = max(2 * LEAST_MEMORIES, cases / CASES_A_MEMORY)
    counted = max(cases, min(math.ceil(per_minute * memory * memories), affordable - 2 * extra))

    numbers = np.arange(-extra, counted + extra)
    made = visits(graph, seed, numbers)
    clocked = made._replace(minutes=on_the_clock(made.step, made.minutes))
    waited = waits(clocked, arrivals(graph, seed, numbers), servers)
    times = np.bincount(made.case, made.minutes + waited)[extra : extra + counted]
    counts = (made.case >= extra) & (made.case < extra + counted)
    cell = made.step[counts] * BATCHES + (made.case[counts] - extra) * BATCHES // counted
    count, total = (
        np.bincount(cell, weights, len(stations) * BATCHES).reshape(-1, BATCHES)
        for weights in (None, waited[counts])
    )
    return Run(times, count, total, extra == wanted and counted >= per_minute * memory * LEAST_MEMORIES)


def _measures(times: Array) -> dict[str, float]:
    p50, p95 = np.quantile(times, [0.5, 0.95]).tolist()
    return {"p50": p50, "p95": p95, "mean": float(times.mean())}


def _mean_wait(waited: Array, count: Array) -> tuple[float, float]:
    if not count.any():
        return 0, 0
    mean = float(waited.sum() / count.sum())
    margin = _margin((waited - mean * count) / count.mean())
    # A run that met few long queues understates both the wait and its spread, so a loose margin is widened.
    return mean, margin * (1 + margin / (mean or 1)) ** 2


def _margin(deviations: Array) -> float:
    """Half of a 95% confidence interval. Neighbouring cases wait alike, so it comes from whole batches."""
    return STUDENT_T * math.sqrt((deviations**2).sum() / (BATCHES - 1) / BATCHES)
