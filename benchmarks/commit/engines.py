"""Each engine commits the same held plans with the same signed calls, and stores the signed answers."""

import asyncio
import subprocess
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path

from tenacity import retry, stop_after_delay, wait_fixed

from coordinator.adapters.providers.client import ProviderClient
from coordinator.adapters.providers.http_route import HttpRoute
from coordinator.app.wiring import Coordinator
from coordinator.dev.launcher.stack import free_port_range
from coordinator.domain.workspace import PinnedProvider
from coordinator.ui.tools import dispatcher_of
from shared.models import Json
from shared.protocol.messages import Mandate
from shared.times import real_clock
from shared.tools.dispatch import AGENT
from tests.support.servers import program

Commit = Callable[[str, list[Json]], object]
"""Takes a workspace's id and its steps, and returns once the result is durable."""


def steps_of(coordinator: Coordinator, workspace: str) -> list[Json]:
    state = coordinator.store.load(workspace)
    approval = {"approval": state.approval.id, "fingerprint": state.approval.fingerprint}
    return [
        {
            "provider": state.providers[hold.offer.provider].as_json(),
            "ref": hold.ref,
            "terms_hash": hold.terms_hash,
        }
        | approval
        for hold in state.reservations.values()
    ]


def confirmer(coordinator: Coordinator) -> Callable[[Json], str]:
    """A peer's step: sign a mandate, call the provider through Planpact's own client, verify the answer."""
    client, key = ProviderClient(HttpRoute(coordinator.services.directory)), coordinator.services.key

    def confirm(step: Json) -> str:
        provider = PinnedProvider(**step["provider"])
        claims = {name: value for name, value in step.items() if name != "provider"}
        expiry = real_clock() + timedelta(seconds=60)
        mandate = Mandate(
            action="confirm",
            audience=provider.audience,
            sandbox=provider.sandbox,
            fee=0,
            expires_at=expiry,
            **claims,
        )
        return client.call(
            "", provider, "confirm_hold", {"ref": step["ref"], "mandate": key.sign(mandate)}
        ).signature

    return confirm


def _background_loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    loop.set_default_executor(ThreadPoolExecutor(256))
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop


@contextmanager
def planpact(coordinator: Coordinator, folder: Path) -> Iterator[dict[str, Commit]]:
    def commit(workspace: str, steps: list[Json]) -> None:
        assert (
            dispatcher_of(coordinator).call(workspace, "commit_proposal", {"proposal_id": "A"}, AGENT)[
                "phase"
            ]
            == "committed"
        )

    yield {"Planpact": commit}


@contextmanager
def floor(coordinator: Coordinator, folder: Path) -> Iterator[dict[str, Commit]]:
    """Not an engine: the calls alone, in parallel, with no journal."""
    pool, confirm = ThreadPoolExecutor(256), confirmer(coordinator)
    yield {"calls alone": lambda workspace, steps: list(pool.map(confirm, steps))}


@contextmanager
def dbos(coordinator: Coordinator, folder: Path) -> Iterator[dict[str, Commit]]:
    import sqlite3

    from dbos import DBOS, SetWorkflowID

    confirm, loop, pool = confirmer(coordinator), _background_loop(), ThreadPoolExecutor(256)
    # WAL, as Planpact has: faster than SQLite's default journal, and as durable with synchronous=FULL.
    sqlite3.connect(folder / "dbos.db").execute("PRAGMA journal_mode=WAL").close()
    DBOS(config={"name": "bench", "system_database_url": f"sqlite:///{folder}/dbos.db", "log_level": "ERROR"})

    @DBOS.step()
    def step(one: Json) -> str:
        return confirm(one)

    @DBOS.step()
    async def async_step(one: Json) -> str:
        return await asyncio.to_thread(confirm, one)

    @DBOS.workflow()
    def in_sequence(steps: list[Json]) -> list[str]:
        return [step(one) for one in steps]

    @DBOS.workflow()
    async def in_parallel(steps: list[Json]) -> list[str]:
        return await asyncio.gather(*map(async_step, steps))

    @DBOS.step()
    def all_at_once(steps: list[Json]) -> list[str]:
        return list(pool.map(confirm, steps))

    @DBOS.workflow()
    def in_one_step(steps: list[Json]) -> list[str]:
        return all_at_once(steps)

    def one_step(workspace: str, steps: list[Json]) -> object:
        with SetWorkflowID(workspace):
            return in_one_step(steps)

    def sequential(workspace: str, steps: list[Json]) -> object:
        with SetWorkflowID(workspace):
            return in_sequence(steps)

    async def parallel(workspace: str, steps: list[Json]) -> object:
        with SetWorkflowID(workspace):
            return await in_parallel(steps)

    DBOS.launch()
    yield {
        "DBOS one step": one_step,
        "DBOS sequential": sequential,
        "DBOS parallel": lambda *plan: asyncio.run_coroutine_threadsafe(parallel(*plan), loop).result(),
    }
    DBOS.destroy()


@contextmanager
def temporal(coordinator: Coordinator, folder: Path) -> Iterator[dict[str, Commit]]:
    from temporalio import activity
    from temporalio.client import Client
    from temporalio.worker import Worker

    from benchmarks.commit.temporal_workflow import CommitPlan

    port, loop, confirm = free_port_range(1), _background_loop(), confirmer(coordinator)
    command = [program("temporal"), "server", "start-dev", "--headless", "--port", str(port)]
    command += ["--ip", "127.0.0.1", "--db-filename", f"{folder}/temporal.db", "--log-level", "never"]
    command += ["--sqlite-pragma", "journal_mode=WAL", "--sqlite-pragma", "synchronous=FULL"]

    @activity.defn(name="confirm")
    def step(one: Json) -> str:
        return confirm(one)

    @retry(stop=stop_after_delay(30), wait=wait_fixed(0.5), reraise=True)
    async def start() -> Worker:
        client = await Client.connect(f"127.0.0.1:{port}")
        await client.count_workflows()
        pool = ThreadPoolExecutor(256)
        worker = Worker(
            client, task_queue="bench", workflows=[CommitPlan], activities=[step], activity_executor=pool
        )
        return await worker.__aenter__()

    def variant(local: bool) -> Commit:
        def commit(workspace: str, steps: list[Json]) -> object:
            options = {"id": workspace, "task_queue": "bench", "request_eager_start": True}
            running = worker.client.execute_workflow(CommitPlan.run, args=[steps, local], **options)
            return asyncio.run_coroutine_threadsafe(running, loop).result()

        return commit

    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as server:
        try:
            worker = asyncio.run_coroutine_threadsafe(start(), loop).result()
            yield {"Temporal activities": variant(False), "Temporal local activities": variant(True)}
            asyncio.run_coroutine_threadsafe(worker.shutdown(), loop).result()
        finally:
            server.kill()
