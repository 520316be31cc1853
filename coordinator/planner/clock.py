"""How long a search may go on: briefly once it has a plan, and up to a limit while it has none."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from threading import Event, Thread, get_ident
from time import monotonic, thread_time

_SHORTEST_NAP = 0.005


class Clock:
    """Patience is counted in this thread's CPU time, so a busy machine gives the same answer, only later."""

    def __init__(self, limit: float, patience: float) -> None:
        self._deadline, self._content_at = monotonic() + limit, thread_time() + patience

    @property
    def limit_left(self) -> float:
        return max(0.0, self._deadline - monotonic())

    @property
    def patience_left(self) -> float:
        return max(0.0, self._content_at - thread_time()) if self.limit_left else 0.0

    def allowing(self, patience: float) -> "Clock":
        """A clock for one part of the work, under the same limit."""
        part = Clock(0, patience)
        part._deadline = self._deadline
        return part

    @property
    def to_the_limit(self) -> "Clock":
        return self.allowing(self.limit_left)

    @contextmanager
    def calling(self, stop: Callable[[], object]) -> Iterator[None]:
        """Calls `stop` if the patience runs out meanwhile. A solver's own limit goes by the wall clock."""
        patience, worked, done = self.patience_left, _work_so_far(), Event()
        until = worked() + patience

        def watch() -> None:
            while (left := until - worked()) > 0:
                if done.wait(max(left, _SHORTEST_NAP)):
                    return
            stop()

        watcher = Thread(target=watch, name="planner-patience", daemon=True)
        watcher.start()
        try:
            yield
        finally:
            done.set()
            watcher.join()


def _work_so_far() -> Callable[[], float]:
    """This thread's CPU time, for another to read. Where the system does not tell, the whole process's."""
    if sys.platform == "linux":
        return partial(time.clock_gettime, time.pthread_getcpuclockid(get_ident()))
    return time.process_time
