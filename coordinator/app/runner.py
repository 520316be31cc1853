"""Runs drivers in the background on one machine. One that waits for a provider holds no thread."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from typing import Protocol

from coordinator.app.driver import BATCH_SECONDS, Calls, Rounds
from coordinator.domain.workspace import Workspace
from shared.refusal import Refusal

MAX_DRIVERS = 64
log = logging.getLogger(__name__)


class Runner(Protocol):
    def start(self, workspace: str) -> None:
        """See that the driver runs soon. Best effort: the sweep catches whatever this misses."""


@dataclass
class _Job:
    workspace: str
    rounds: Rounds
    calls: Calls = field(default_factory=list)
    is_parked: bool = False
    has_news: bool = False
    """Since its last round."""
    must_run_again: bool = False


class ThreadRunner:
    def __init__(self, rounds: Callable[[str], Rounds], ended: Callable[[Workspace], None]) -> None:
        self._rounds = rounds
        self._ended = ended
        self._pool = ThreadPoolExecutor(MAX_DRIVERS, "driver")
        self._lock = threading.Lock()
        self._jobs: dict[str, _Job] = {}

    def start(self, workspace: str) -> None:
        with self._lock:
            if job := self._jobs.get(workspace):
                job.must_run_again = True
            else:
                job = self._jobs[workspace] = _Job(workspace, self._rounds(workspace), is_parked=True)
        self._wake(job)

    def _wake(self, job: _Job) -> None:
        with self._lock:
            was_parked, job.is_parked, job.has_news = job.is_parked, False, True
        if was_parked:
            self._pool.submit(self._run, job)

    def _run(self, job: _Job) -> None:
        try:
            while not self._park(job):
                job.calls = next(job.rounds)
            return
        except StopIteration as end:
            self._ended(end.value)
        except Refusal as refusal:
            log.warning("%s: %s The sweep will try again.", job.workspace, refusal.message)
        except Exception:
            log.exception("%s: the driver failed. The sweep will try again.", job.workspace)
        with self._lock:
            del self._jobs[job.workspace]
        if job.must_run_again:
            self.start(job.workspace)

    def _park(self, job: _Job) -> bool:
        """Waits a moment for answers. If nothing happens, the first one to come wakes the job."""
        calls = job.calls
        done, _ = wait(calls, BATCH_SECONDS)
        with self._lock:
            is_idle = job.is_parked = not (done or job.has_news)
            job.has_news = False
        for call in calls if is_idle else ():
            call.add_done_callback(lambda _: self._wake(job))
        return is_idle
