"""Finds work that nobody is doing: unsettled commits, passed deadlines, and facts that may have moved."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from coordinator.app.offer_reader import OfferReader
from coordinator.app.runner import Runner
from coordinator.domain.workspace import Workspace
from shared.journal.store import Store
from shared.refusal import Refusal

SWEEP_SECONDS = 1.0
FACTS_SECONDS = 0.7
WATCH_SECONDS = 90
log = logging.getLogger(__name__)


def sweep(store: Store[Workspace], runner: Runner) -> None:
    for workspace in store.journal.due(store.clock().timestamp()):
        runner.start(workspace)


class FactWatch:
    """Providers never call the coordinator, so it asks them about the workspaces that someone is using."""

    def __init__(self, store: Store[Workspace], reader: OfferReader) -> None:
        self._store = store
        self._reader = reader
        self._watched: dict[str, float] = {}

    def watch(self, workspace: str) -> None:
        self._watched[workspace] = time.monotonic() + WATCH_SECONDS

    def poll(self) -> None:
        for workspace, until in list(self._watched.items()):
            state = self._store.load(workspace)
            if (
                not state.version
                or not state.scenario.facts_from
                or (until < time.monotonic() and not state.authority)
            ):
                del self._watched[workspace]
                continue
            # The tools that depend on facts read them again, and report a provider that is down.
            with suppress(Refusal):
                self._reader.refresh_facts(state)


def repeat(task: Callable[[], None], seconds: float, stop: threading.Event) -> None:
    def loop() -> None:
        while not stop.is_set():
            try:
                task()
            except Exception:
                log.exception("A background task failed and will run again.")
            stop.wait(seconds)

    threading.Thread(target=loop, daemon=True).start()
