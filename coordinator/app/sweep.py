"""Finds work that nobody is doing: unsettled commits, passed deadlines, and facts that may have moved."""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future

from coordinator.adapters.providers.lanes import Lanes
from coordinator.app.offer_reader import OfferReader
from coordinator.app.runner import Runner
from coordinator.domain.workspace import Workspace
from shared.journal.store import Store
from shared.refusal import Refusal

SWEEP_SECONDS = 1.0
FACTS_SECONDS = 0.7
WATCH_SECONDS = 90
log = logging.getLogger(__name__)


def sweep(
    store: Store[Workspace],
    runner: Runner,
    ready: Callable[[list[str]], list[str]] = list,
    quiet_seconds: float = 0,
) -> None:
    for workspace in ready(store.journal.due(store.clock().timestamp(), quiet_seconds)):
        runner.start(workspace)


class FactWatch:
    """Providers never call the coordinator, so it asks them about the workspaces that someone is using."""

    def __init__(self, store: Store[Workspace], reader: OfferReader, lanes: Lanes) -> None:
        self._store = store
        self._reader = reader
        self._lanes = lanes
        self._watched: dict[str, float] = {}
        self._polls: dict[str, Future[None]] = {}

    def watch(self, workspace: str) -> None:
        self._watched[workspace] = time.monotonic() + WATCH_SECONDS

    def poll(self) -> None:
        self._polls = {workspace: poll for workspace, poll in self._polls.items() if not poll.done()}
        for workspace, until in list(self._watched.items()):
            if workspace in self._polls:
                continue
            state = self._store.load(workspace)
            if (
                not state.version
                or not state.scenario.facts_from
                or (until < time.monotonic() and not state.authority)
            ):
                del self._watched[workspace]
                continue
            lane = self._lanes(" ".join(state.scenario.facts_from))
            self._polls[workspace] = lane.submit(self._read, state)

    def _read(self, state: Workspace) -> None:
        try:
            self._reader.refresh_facts(state)
        except Refusal:
            pass  # The tools that depend on facts read them again, and report a provider that is down.
        except Exception:
            log.exception("%s: reading its facts failed.", state.id)


def repeat(task: Callable[[], None], seconds: float, stop: threading.Event) -> None:
    def loop() -> None:
        while not stop.is_set():
            try:
                task()
            except Exception:
                log.exception("A background task failed and will run again.")
            stop.wait(seconds)

    threading.Thread(target=loop, daemon=True).start()
