"""Runs drivers in the background of this process. One that waits for a provider holds no thread."""

import logging
import math
import threading
import time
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
    appender: int | None = None
    """The thread that will drive it, while that makes the append that it starts from."""


class ThreadRunner:
    def __init__(self, rounds: Callable[..., Rounds], ended: Callable[[Workspace], None]) -> None:
        self._rounds = rounds
        self._ended = ended
        self._pool = ThreadPoolExecutor(MAX_DRIVERS, "driver")
        self._lock = threading.Lock()
        self._jobs: dict[str, _Job] = {}

    def start(self, workspace: str) -> None:
        with self._lock:
            if job := self._jobs.get(workspace):
                job.must_run_again |= job.appender != threading.get_ident()
            else:
                job = self._jobs[workspace] = _Job(workspace, self._rounds(workspace), is_parked=True)
        self._wake(job)

    def attend(self, workspace: str, append: Callable[[], Workspace], deadline: float) -> Workspace | None:
        """Appends, and drives on this thread while providers answer promptly, until `deadline` at most.

        Returns the last state, or None if the driver goes on in the background.
        """
        job = _Job(workspace, self._rounds(workspace), has_news=True, appender=threading.get_ident())
        with self._lock:
            is_ours = self._jobs.setdefault(workspace, job) is job
        if not is_ours:
            append()
            return None
        try:
            job.rounds = self._rounds(workspace, append())
        except BaseException:
            self._end(job)
            raise
        job.appender = None
        return self._run(job, deadline)

    def _wake(self, job: _Job) -> None:
        with self._lock:
            was_parked, job.is_parked, job.has_news = job.is_parked, False, True
        if was_parked:
            self._pool.submit(self._run, job)

    def _run(self, job: _Job, deadline: float = math.inf) -> Workspace | None:
        last: Workspace | None = None
        try:
            while not self._park(job):
                job.calls = next(job.rounds)
                if time.monotonic() > deadline:
                    self._pool.submit(self._run, job)
                    break
            return None
        except StopIteration as end:
            last = end.value
            self._ended(end.value)
        except Refusal as refusal:
            log.warning("%s: %s The sweep will try again.", job.workspace, refusal.message)
        except Exception:
            log.exception("%s: the driver failed. The sweep will try again.", job.workspace)
        self._end(job)
        return last

    def _end(self, job: _Job) -> None:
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
