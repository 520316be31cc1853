"""Two replicas against two processes of DBOS, on one PostgreSQL server."""

import multiprocessing
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace

from benchmarks.commit.measure import OURS, ROUNDS, busiest
from benchmarks.commit.turns import Load, Timings, medians, take_turn
from benchmarks.report import Row
from benchmarks.rig import shops
from coordinator.app.wiring import run_worker
from coordinator.settings import Cluster, Settings, open_journal
from tests.support.servers import postgres_server, temporal_server

PROCESSES = 2
HEAT, FINAL = Load(4, 16, 4), Load(4, 60, 4)


@contextmanager
def _worker(settings: Settings) -> Iterator[None]:
    """It has nothing to take over, but a cluster pays for its sweep."""
    process = multiprocessing.get_context("spawn").Process(target=run_worker, args=[settings], daemon=True)
    process.start()
    try:
        yield
        assert process.is_alive()
    finally:
        process.kill()


def run() -> Iterator[Row]:
    with (
        shops() as settings,
        postgres_server() as postgres,
        tempfile.TemporaryDirectory() as folder,
        temporal_server(folder) as temporal,
    ):

        def turn(engine: str, load: Load, *only: str) -> Timings:
            clustered = replace(settings, cluster=Cluster(postgres.new_database(), temporal))
            journal = open_journal(clustered)
            journal.secret("signing_key", lambda: open_journal(settings).secrets()["signing_key"])
            with _worker(clustered) if engine == "planpact" else nullcontext():
                return take_turn(engine, clustered, [load], only, PROCESSES)

        best = busiest(turn("dbos", HEAT), HEAT)
        final = medians([turn(engine, FINAL, OURS, best) for engine in ["planpact", "dbos"] * ROUNDS])
    ours, peer = final[OURS, FINAL], final[best, FINAL]
    note = f"{best}, in two processes; medians {ours.median_ms:.1f} ms and {peer.median_ms:.1f} ms"
    rates = ours.plans_per_second, peer.plans_per_second
    yield Row("Commits from 8 clients at two replicas", *rates, unit="plans/s", at_least=1, note=note)
