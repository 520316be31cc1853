"""How long a search may go on: briefly once it has a plan, and up to a limit while it has none."""

from time import monotonic, thread_time


class Clock:
    """Patience is counted in this thread's CPU time, so a busy machine gives the same answer, only later."""

    def __init__(self, limit: float, patience: float) -> None:
        self._began, self._worked = monotonic(), thread_time()
        self._deadline, self._content_at = self._began + limit, self._worked + patience

    @property
    def limit_left(self) -> float:
        return max(0.0, self._deadline - monotonic())

    @property
    def patience_left(self) -> float:
        return max(0.0, self._content_at - thread_time()) if self.limit_left else 0.0

    def allowing(self, patience: float) -> "Clock":
        """A clock for one part of the work, under the same limit."""
        part = Clock(0, patience)
        part._began, part._worked, part._deadline = self._began, self._worked, self._deadline
        return part

    def seconds(self, most: float = float("inf")) -> float:
        """The patience that is left, or `most` of it, on the wall clock that solvers go by."""
        slowdown = (monotonic() - self._began) / max(thread_time() - self._worked, 0.001)
        return min(self.limit_left, min(most, self.patience_left) * max(1.0, slowdown))
