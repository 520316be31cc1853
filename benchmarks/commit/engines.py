"""Each engine commits the same held plans with the same signed calls, and stores the signed answers."""

import asyncio
import os
import subprocess
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import timedelta
from itertools import groupby
from typing import NamedTuple

from tenacity import retry, stop_after_delay, wait_fixed

from coordinator.adapters.providers.calls import Call, ProviderCalls
from coordinator.adapters.providers.client import ProviderClient, Verified
from coordinator.adapters.providers.http_route import HttpRoute
from coordinator.adapters.providers.lanes import REF_CALLS_AT_ONCE, lanes
from coordinator.app.wiring import Coordinator
from coordinator.dev.launcher.stack import free_port_range
from coordinator.domain.workspace import PinnedProvider
from coordinator.settings import Settings
from coordinator.ui.tools import dispatcher_of
from shared.models import Json
from shared.protocol.messages import Mandate
from shared.times import real_clock
from shared.tools.dispatch import AGENT
from tests.support.servers import program

Plan = tuple[str, list[Json]]
"""A workspace's id and its steps."""


class Variant(NamedTuple):
    commit: Callable[[str, list[Json]], object]
    """Takes a Plan, and returns once the result is durable."""
    catch_up: Callable[[], object] = lambda: None
    """Does the work that commits have left for the background. It counts against the rate."""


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
        for hold in sorted(state.reservations.values(), key=lambda hold: hold.offer.provider)
    ]


def confirmer(coordinator: Coordinator) -> Callable[[list[Json]], list[str]]:
    """A peer's work: sign mandates, call through Planpact's client, batches too, and verify the answers."""
    route, key = HttpRoute(coordinator.services.directory), coordinator.services.key.current()[0]
    calls = ProviderCalls(ProviderClient(route), lanes(REF_CALLS_AT_ONCE), real_clock, route.batch)

    def call_for(provider: PinnedProvider, step: Json) -> Call:
        mandate = Mandate(
            action="confirm",
            audience=provider.audience,
            sandbox=provider.sandbox,
            fee=0,
            expires_at=real_clock() + timedelta(seconds=60),
            **{name: value for name, value in step.items() if name != "provider"},
        )
        return "confirm_hold", {"ref": step["ref"], "mandate": key.sign(mandate)}

    def confirm(steps: list[Json]) -> list[str]:
        heard, started = [], []
        for written, its_steps in groupby(steps, lambda step: step["provider"]):
            provider = PinnedProvider(**written)
            asked = [call_for(provider, step) for step in its_steps]
            if len(steps) == 1:
                heard.append(calls.make("", provider, asked[0]))
            else:
                started += calls.start("", provider, asked)
        results = [each.result for each in [*heard, *(future.result() for future in started)]]
        assert all(isinstance(each, Verified) and each.answer.status == "confirmed" for each in results)
        return [each.signature for each in results]

    return confirm


def _background_loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    loop.set_default_executor(ThreadPoolExecutor(256))
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop


@contextmanager
def planpact(coordinator: Coordinator, settings: Settings) -> Iterator[dict[str, Variant]]:
    dispatcher = dispatcher_of(coordinator)

    def commit(workspace: str, steps: list[Json]) -> None:
        answer = dispatcher.call(workspace, "commit_proposal", {"proposal_id": "A"}, AGENT)
        assert answer["phase"] == "committed"

    stop = coordinator.start_background()
    yield {"Planpact": Variant(commit, coordinator.services.watcher.tick)}
    stop.set()


@contextmanager
def floor(coordinator: Coordinator, settings: Settings) -> Iterator[dict[str, Variant]]:
    """Not an engine: the calls alone, in parallel, with no journal."""
    confirm = confirmer(coordinator)
    yield {"calls alone": Variant(lambda workspace, steps: confirm(steps))}


@contextmanager
def dbos(coordinator: Coordinator, settings: Settings) -> Iterator[dict[str, Variant]]:
    import sqlite3

    from dbos import DBOS, SetWorkflowID

    confirm, loop = confirmer(coordinator), _background_loop()
    if settings.cluster:
        database = settings.cluster.database_url
    else:  # WAL, as Planpact has: faster than SQLite's default journal, and as durable with synchronous=FULL.
        sqlite3.connect(settings.data / "dbos.db").execute("PRAGMA journal_mode=WAL").close()
        database = f"sqlite:///{settings.data}/dbos.db"
    names = {"name": "bench", "executor_id": str(os.getpid())}
    DBOS(config={**names, "system_database_url": database, "log_level": "ERROR"})

    @DBOS.step()
    def step(steps: list[Json]) -> list[str]:
        return confirm(steps)

    @DBOS.step()
    async def async_step(one: Json) -> list[str]:
        return await asyncio.to_thread(confirm, [one])

    @DBOS.workflow()
    def in_sequence(steps: list[Json]) -> list[list[str]]:
        return [step([one]) for one in steps]

    @DBOS.workflow()
    async def in_parallel(steps: list[Json]) -> list[list[str]]:
        return await asyncio.gather(*map(async_step, steps))

    @DBOS.workflow()
    def in_one_step(steps: list[Json]) -> list[str]:
        return step(steps)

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
        "DBOS one step": Variant(one_step),
        "DBOS sequential": Variant(sequential),
        "DBOS parallel": Variant(
            lambda *plan: asyncio.run_coroutine_threadsafe(parallel(*plan), loop).result()
        ),
    }
    DBOS.destroy()


@contextmanager
def temporal(coordinator: Coordinator, settings: Settings) -> Iterator[dict[str, Variant]]:
    from temporalio import activity
    from temporalio.client import Client
    from temporalio.worker import UnsandboxedWorkflowRunner, Worker

    from benchmarks.commit.temporal_workflow import CommitPlan

    port, loop, confirm = free_port_range(1), _background_loop(), confirmer(coordinator)
    folder = settings.data
    command = [program("temporal"), "server", "start-dev", "--headless", "--port", str(port)]
    command += ["--ip", "127.0.0.1", "--db-filename", f"{folder}/temporal.db", "--log-level", "never"]
    command += ["--sqlite-pragma", "journal_mode=WAL", "--sqlite-pragma", "synchronous=FULL"]

    @activity.defn(name="confirm")
    def step(steps: list[Json]) -> list[str]:
        return confirm(steps)

    @retry(stop=stop_after_delay(30), wait=wait_fixed(0.5), reraise=True)
    async def start() -> Worker:
        client = await Client.connect(f"127.0.0.1:{port}")
        await client.count_workflows()
        pool = ThreadPoolExecutor(256)
        worker = Worker(
            client,
            task_queue="bench",
            workflows=[CommitPlan],
            activities=[step],
            activity_executor=pool,
            workflow_runner=UnsandboxedWorkflowRunner(),
        )
        return await worker.__aenter__()

    def variant(*, whole: bool, local: bool) -> Variant:
        def commit(workspace: str, steps: list[Json]) -> object:
            options = {"id": workspace, "task_queue": "bench", "request_eager_start": True}
            groups = [steps] if whole else [[one] for one in steps]
            running = worker.client.execute_workflow(CommitPlan.run, args=[groups, local], **options)
            return asyncio.run_coroutine_threadsafe(running, loop).result()

        return Variant(commit)

    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as server:
        try:
            worker = asyncio.run_coroutine_threadsafe(start(), loop).result()
            yield {
                "Temporal activities": variant(whole=False, local=False),
                "Temporal local activities": variant(whole=False, local=True),
                "Temporal one activity": variant(whole=True, local=False),
                "Temporal one local activity": variant(whole=True, local=True),
            }
            asyncio.run_coroutine_threadsafe(worker.shutdown(), loop).result()
        finally:
            server.kill()
