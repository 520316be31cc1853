"""Asks Temporal to run the driver."""

import asyncio
import logging
import threading
from concurrent.futures import Future
from datetime import timedelta
from typing import Any

from temporalio.client import Client

from coordinator.adapters.cluster.workflows import DriveWorkspace
from shared.refusal import Refusal

log = logging.getLogger(__name__)


class TemporalRunner:
    """The append that owes a call also marks its stream as due, so a start that is lost here is swept up."""

    def __init__(self, address: str, task_queue: str) -> None:
        self.task_queue = task_queue
        self.loop = asyncio.new_event_loop()
        threading.Thread(target=self.loop.run_forever, daemon=True).start()
        try:
            self.client = asyncio.run_coroutine_threadsafe(Client.connect(address), self.loop).result()
        except (RuntimeError, ValueError) as error:
            fix = "Start it, or correct PLANPACT_TEMPORAL_ADDRESS."
            raise Refusal("temporal_down", f"Temporal is not answering at {address}.", fix) from error

    def start(self, workspace: str) -> None:
        starting = self.client.start_workflow(
            DriveWorkspace.run,
            workspace,
            id=f"{self.task_queue}-{workspace}",
            task_queue=self.task_queue,
            start_signal="nudge",
            task_timeout=timedelta(seconds=4),
            rpc_timeout=timedelta(seconds=10),
        )
        asyncio.run_coroutine_threadsafe(starting, self.loop).add_done_callback(_warn_on_failure)


def _warn_on_failure(started: Future[Any]) -> None:
    if error := started.exception():
        log.warning("Temporal did not start a commit (%s). The sweep will.", error)
