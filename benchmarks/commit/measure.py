"""Times each engine in a process of its own, on the same provider processes."""

import multiprocessing
import statistics
import tempfile
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from benchmarks.commit import engines
from benchmarks.report import Row
from benchmarks.rig import SHOPS, approved_workspace, scenario, shops
from coordinator.app.wiring import build
from coordinator.settings import Settings

WARM_UP = 5
SLOW_PROVIDER = 0.1
ENGINES = ("planpact", "floor", "dbos", "temporal")


class Load(NamedTuple):
    steps: int
    plans: int
    clients: int = 1


class Timing(NamedTuple):
    median_ms: float
    plans_per_second: float


def _time_engine(engine: str, settings: Settings, load: Load) -> dict[str, Timing]:
    coordinator, file, timings = build(settings), scenario(load.steps), {}
    if engine == "planpact":
        coordinator.start_background()
    with (
        tempfile.TemporaryDirectory() as folder,
        getattr(engines, engine)(coordinator, Path(folder)) as variants,
    ):
        for name, commit in variants.items():
            workspaces = [approved_workspace(coordinator, file) for _ in range(WARM_UP + load.plans)]
            plans = [(workspace, engines.steps_of(coordinator, workspace)) for workspace in workspaces]

            def timed(plan: tuple[str, list], commit: engines.Commit = commit) -> float:
                started = time.perf_counter()
                commit(*plan)
                return time.perf_counter() - started

            with ThreadPoolExecutor(load.clients) as clients:
                list(clients.map(timed, plans[:WARM_UP]))
                started = time.perf_counter()
                seconds = list(clients.map(timed, plans[WARM_UP:]))
                elapsed = time.perf_counter() - started
            timings[name] = Timing(statistics.median(seconds) * 1000, load.plans / elapsed)
            for workspace in workspaces:
                rows = [
                    row for shop in SHOPS for row in coordinator.services.simulations.ledger(shop, workspace)
                ]
                assert [row["status"] for row in rows] == ["confirmed"] * load.steps
    return timings


def compare(
    load: Load, *, delay: float = 0, rounds: int = 1, only: Sequence[str] = ENGINES
) -> dict[str, Timing]:
    """Engines take turns, round after round; each figure is the median of its rounds."""
    taken: dict[str, list[Timing]] = {}
    with shops(items=load.steps // 4, delay=delay) as settings:
        # Temporal is far behind and slow to measure, so it runs in the first round only.
        for engine in [*only, *[each for each in only if each != "temporal"] * (rounds - 1)]:
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
                for name, timing in process.submit(_time_engine, engine, settings, load).result().items():
                    taken.setdefault(name, []).append(timing)
    return {name: Timing(*map(statistics.median, zip(*each, strict=True))) for name, each in taken.items()}


def run() -> Iterator[Row]:
    alone, crowd = compare(Load(4, 100), rounds=5), compare(Load(4, 200, 8), rounds=5)
    for peer, target in [("DBOS", 2), ("Temporal", 2), ("calls alone", None)]:
        name = min((each for each in alone if each.startswith(peer)), key=lambda each: alone[each].median_ms)
        times = alone["Planpact"].median_ms, alone[name].median_ms
        yield Row("Commit of 4 steps, median", *times, at_least=target, speedup=True, note=name)
        name = max(
            (each for each in crowd if each.startswith(peer)), key=lambda each: crowd[each].plans_per_second
        )
        rates = crowd["Planpact"].plans_per_second, crowd[name].plans_per_second
        yield Row("Commits from 8 clients", *rates, unit="plans/s", at_least=target, note=name)
    for steps, target in [(4, 1.10), (40, 1.25)]:
        slow = compare(Load(steps, 25), delay=SLOW_PROVIDER, only=ENGINES[:2])
        work, note = f"Commit of {steps} steps, 100 ms providers", "the critical path"
        note += f"; the calls alone take {slow['calls alone'].median_ms:.0f} ms"
        yield Row(work, slow["Planpact"].median_ms, SLOW_PROVIDER * 1000, at_most=target, note=note)
