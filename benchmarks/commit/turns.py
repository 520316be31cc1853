"""One engine's turn: new processes on a new journal, and the provider processes that every turn shares."""

import multiprocessing
import statistics
import tempfile
import time
from collections.abc import Collection, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from threading import Barrier
from typing import NamedTuple

from benchmarks.commit import engines
from benchmarks.rig import SHOPS, approved_workspace, scenario
from coordinator.app.wiring import Coordinator, build
from coordinator.settings import Settings, open_journal

WARM_UP = 4
STALLED_SECONDS = 300


class Load(NamedTuple):
    steps: int
    plans: int
    clients: int = 1
    """Like `plans`, in each process."""


class Timing(NamedTuple):
    median_ms: float
    plans_per_second: float
    cpu_ms: float
    """For each plan, in the engine's own processes."""


Timings = dict[tuple[str, Load], Timing]


class _Run(NamedTuple):
    started: float
    ended: float
    cpu: float
    seconds: list[float]


class _Team(NamedTuple):
    """The processes of one turn."""

    size: int
    barrier: Barrier
    prepared: dict[int, list[engines.Plan]]

    def deal(self, number: int, plans: list[engines.Plan]) -> list[engines.Plan]:
        """As a load balancer would, with no regard for which process has seen a plan before."""
        self.prepared[number] = plans
        self.barrier.wait()
        shares = [self.prepared[each][number :: self.size] for each in range(self.size)]
        return [plan for row in zip(*shares, strict=True) for plan in row]


def take_turn(
    engine: str, settings: Settings, loads: Sequence[Load], only: Collection[str] = (), processes: int = 1
) -> Timings:
    """Of the variants in `only`, or else of all."""
    spawn = multiprocessing.get_context("spawn")
    with (
        tempfile.TemporaryDirectory() as folder,
        spawn.Manager() as shared,
        ProcessPoolExecutor(processes, spawn) as pool,
    ):
        own = replace(settings, data=Path(folder))
        share_key(settings, _journal_of(engine, own))
        team = _Team(processes, shared.Barrier(processes, timeout=STALLED_SECONDS), shared.dict())
        working = [pool.submit(_work, engine, own, loads, only, team, n) for n in range(processes)]
        results = [each.result() for each in working]
    return {key: _timing([each[key] for each in results]) for key in results[0]}


def share_key(trusted: Settings, new: Settings) -> None:
    key = open_journal(replace(trusted, cluster=None)).secrets()["signing_key"]
    open_journal(new).secret("signing_key", lambda: key)


def _journal_of(engine: str, settings: Settings) -> Settings:
    """A peer needs a coordinator only to prepare its plans, so that one stays off the peer's database."""
    return settings if engine == "planpact" else replace(settings, cluster=None)


def _timing(runs: list[_Run]) -> Timing:
    seconds = [each for run in runs for each in run.seconds]
    elapsed = max(run.ended for run in runs) - min(run.started for run in runs)
    cpu = sum(run.cpu for run in runs) / len(seconds)
    return Timing(statistics.median(seconds) * 1000, len(seconds) / elapsed, cpu * 1000)


def _work(
    engine: str, settings: Settings, loads: Sequence[Load], only: Collection[str], team: _Team, number: int
) -> dict[tuple[str, Load], _Run]:
    coordinator = build(_journal_of(engine, settings))
    with getattr(engines, engine)(coordinator, settings) as variants:
        return {
            (name, load): _run(coordinator, variant, load, team, number)
            for name, variant in variants.items()
            if not only or name in only
            for load in loads
        }


def _run(coordinator: Coordinator, variant: engines.Variant, load: Load, team: _Team, number: int) -> _Run:
    def timed(plan: engines.Plan) -> float:
        started = time.perf_counter()
        variant.commit(*plan)
        return time.perf_counter() - started

    file, warm_up = scenario(load.steps), WARM_UP * (1 + (load.clients > 1))
    workspaces = [approved_workspace(coordinator, file) for _ in range(warm_up + load.plans)]
    plans = team.deal(number, [(each, engines.steps_of(coordinator, each)) for each in workspaces])
    with ThreadPoolExecutor(load.clients) as clients:
        list(clients.map(timed, plans[:warm_up]))
        variant.catch_up()
        team.barrier.wait()
        started, cpu = time.monotonic(), time.process_time()
        seconds = list(clients.map(timed, plans[warm_up:]))
        variant.catch_up()
        run = _Run(started, time.monotonic(), time.process_time() - cpu, seconds)
    team.barrier.wait()
    for workspace in workspaces:
        rows = [row for shop in SHOPS for row in coordinator.services.simulations.ledger(shop, workspace)]
        assert [row["status"] for row in rows] == ["confirmed"] * load.steps
    return run


def medians(rounds: Sequence[Timings]) -> Timings:
    keys = dict.fromkeys(key for each in rounds for key in each)
    taken = {key: [each[key] for each in rounds if key in each] for key in keys}
    return {key: Timing(*map(statistics.median, zip(*each, strict=True))) for key, each in taken.items()}
