"""Two replicas against two processes of DBOS, on one PostgreSQL server."""

import multiprocessing
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace

from benchmarks.commit.measure import OURS, ROUNDS, busiest, contenders
from benchmarks.commit.turns import Load, Timings, medians, share_key, take_turn
from benchmarks.report import Row
from benchmarks.rig import shops
from coordinator.app.wiring import run_worker
from coordinator.settings import Cluster, Settings
from tests.support.servers import postgres_server, temporal_server

PROCESSES = 2
HEAT, FINAL = Load(4, 16, 4), Load(4, 60, 4)


@contextmanager
def _with_temporal(settings: Settings, database: str) -> Iterator[Settings]:
    """The worker has nothing to take over, but a cluster pays for its sweep. DBOS's turns do not."""
    with tempfile.TemporaryDirectory() as folder, temporal_server(folder) as address:
        settings = replace(settings, cluster=Cluster(database, address))
        worker = multiprocessing.get_context("spawn").Process(target=run_worker, args=[settings], daemon=True)
        worker.start()
        try:
            yield settings
            assert worker.is_alive()
        finally:
            worker.kill()


def run() -> Iterator[Row]:
    with shops() as settings, postgres_server() as postgres:

        def turn(engine: str, load: Load, *only: str) -> Timings:
            database = postgres.new_database()
            bare = replace(settings, cluster=Cluster(database, ""))
            if engine == "planpact":  # Before the worker can make a key that the providers do not trust.
                share_key(settings, bare)
            with _with_temporal(settings, database) if engine == "planpact" else nullcontext(bare) as own:
                return take_turn(engine, own, [load], only, PROCESSES)

        finalists = contenders(turn("dbos", HEAT), HEAT, HEAT)
        final = medians([turn(engine, FINAL, OURS, *finalists) for engine in ["planpact", "dbos"] * ROUNDS])
    best = busiest(final, FINAL)
    ours, peer = final[OURS, FINAL], final[best, FINAL]
    note = f"{best}, in two processes; CPU a commit: {ours.cpu_ms:.1f} ms against {peer.cpu_ms:.1f} ms"
    rates = ours.plans_per_second, peer.plans_per_second
    yield Row("Commits from 8 clients at two replicas", *rates, unit="plans/s", at_least=1, note=note)
