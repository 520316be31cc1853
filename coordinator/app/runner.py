"""Runs the driver in the background on one machine."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Protocol

from shared.refusal import Refusal

MAX_DRIVERS = 128
log = logging.getLogger(__name__)


class Runner(Protocol):
    def start(self, workspace: str) -> None:
        """See that the driver runs soon. Best effort: the sweep catches whatever this misses."""


class ThreadRunner:
    def __init__(self, drive: Callable[[str], object]) -> None:
        self._drive = drive
        self._pool = ThreadPoolExecutor(MAX_DRIVERS, "driver")
        self._lock = threading.Lock()
        self._run_again: dict[str, bool] = {}

    def start(self, workspace: str) -> None:
        with self._lock:
            running = workspace in self._run_again
            self._run_again[workspace] = running
        if not running:
            self._pool.submit(self._run, workspace)

    def _run(self, workspace: str) -> None:
        try:
            self._drive(workspace)
        except Refusal as refusal:
            log.warning("%s: %s The sweep will try again.", workspace, refusal.message)
        except Exception:
            log.exception("%s: the driver failed. The sweep will try again.", workspace)
        with self._lock:
            again = self._run_again.pop(workspace)
        if again:
            self.start(workspace)
