"""Cases flowing through first-come, first-served queues. Slow to import, so it is loaded on first use."""

import math
from bisect import bisect_left
from collections.abc import Generator
from dataclasses import dataclass
from decimal import Decimal
from random import Random
from statistics import fmean, quantiles

import simpy

from providers.showcase.process.domain.figures import Figures, Queue
from providers.showcase.process.domain.flow import expected_visits
from providers.showcase.process.domain.graph import CENT, Graph, Step
from providers.showcase.process.domain.routing import bands, shares
from providers.showcase.process.domain.validation import require_complete
from shared.refusal import Refusal

MAX_VISITS = 500_000
WARM_UP = 0.1  # Extra cases run first and are not counted: they meet empty queues.
COMFORTABLE_LOAD = 0.8

Process = Generator[simpy.Event, object, None]


@dataclass
class Station:
    step: Step
    servers: simpy.Resource | None
    visits: int = 0
    waited: float = 0
    worked: float = 0
    opened: float = math.inf
    closed: float = 0

    def serve(self, env: simpy.Environment, random: Random, counted: bool) -> Process:
        step, arrived = self.step, env.now
        if step.timing == "uniform":
            minutes = random.uniform(step.min_minutes, step.max_minutes)
        else:
            minutes = step.mean_minutes * random.expovariate(1)
        self.visits += counted
        if self.servers:
            turn = self.servers.request()
            yield turn
            self.waited += counted * (env.now - arrived)
            yield env.timeout(minutes)
            self.servers.release(turn)
            self.worked += minutes
            self.opened, self.closed = min(self.opened, arrived), env.now
        elif minutes:
            yield env.timeout(minutes)

    def queue(self, capacity: int, visits_an_hour: float) -> Queue:
        needed = round(visits_an_hour * self.step.mean_minutes / 60, 9)
        overloaded, comfortable = needed >= capacity, capacity * COMFORTABLE_LOAD
        return Queue(
            step=self.step.id,
            load=round(needed / capacity, 3),
            utilisation=round(self.worked and self.worked / capacity / (self.closed - self.opened or 1), 3),
            wait_minutes=None if overloaded else round(self.waited / max(self.visits, 1), 2),
            excess_per_hour=round(visits_an_hour * (1 - capacity / needed), 2) if overloaded else 0,
            suggested_capacity=max(1, math.ceil(needed / COMFORTABLE_LOAD)),
            suggested_minutes=round(self.step.mean_minutes * comfortable / max(needed, comfortable), 2),
            overloaded=overloaded,
        )


def simulate(graph: Graph, cases: int, seed: int) -> Figures:
    require_complete(graph)
    visits = expected_visits(graph)
    if cases > (most := int(MAX_VISITS / sum(visits.values()))):
        message = f"{cases:,} cases would make more than {MAX_VISITS:,} visits to steps."
        raise Refusal("too_large", message, f"Simulate at most {most:,} cases.")
    stations, times = _run(graph, cases, seed)
    queues = [
        station.queue(capacity, graph.demand.arrivals_per_hour * visits[key])
        for key, station in sorted(stations.items())
        if (capacity := station.step.capacity)
    ]
    queues.sort(
        key=lambda q: (q.overloaded, q.load if q.overloaded else stations[q.step].waited), reverse=True
    )
    settles = not any(queue.overloaded for queue in queues)
    cuts = quantiles(times, n=20, method="inclusive")
    cost = sum((station.step.cost * station.visits for station in stations.values()), Decimal(0))
    return Figures(
        cases=cases,
        seed=seed,
        p50_minutes=round(cuts[9], 2) if settles else None,
        p95_minutes=round(cuts[18], 2) if settles else None,
        mean_minutes=round(fmean(times), 2) if settles else None,
        cost_per_case=(cost / cases).quantize(CENT),
        queues=tuple(queues),
    )


def _run(graph: Graph, cases: int, seed: int) -> tuple[dict[str, Station], list[float]]:
    env = simpy.Environment()
    stations = {
        key: Station(step, simpy.Resource(env, step.capacity) if step.capacity else None)
        for key, step in graph.steps.items()
    }
    routes, (start,) = bands(graph), graph.of_kind("start")
    times: list[float] = []

    def case(random: Random, counted: bool) -> Process:
        cents = random.randint(int(graph.demand.min_amount / CENT), int(graph.demand.max_amount / CENT))
        band = routes[bisect_left(routes, cents * CENT, key=lambda band: band.high)]
        key, arrived = start, env.now
        while True:
            yield from stations[key].serve(env, random, counted)
            if not (exits := band.exits[key]):
                break
            key = (random.choices(exits, shares(exits)) if exits[1:] else exits)[0].target
        if counted:
            times.append(env.now - arrived)

    def arrivals(random: Random) -> Process:
        for number in range(-int(cases * WARM_UP), cases):
            yield env.timeout(random.expovariate(graph.demand.arrivals_per_hour / 60))
            # Each case has its own generator, so a fork meets the very cases that its base met.
            env.process(case(Random(random.getrandbits(64)), counted=number >= 0))

    env.process(arrivals(Random(seed)))
    env.run()
    return stations, times
