"""What recent calls say about one provider: how long to wait for it, and whether it is answering at all."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic

from coordinator.adapters.providers.client import Silence

READS = ("search_offers", "describe_offers", "get_facts")
READ_SECONDS = 20.0
REF_SECONDS = 4.0
LONGEST_SECONDS = 60.0
SILENCES_UNTIL_DOWN = 3
CALLS_WHILE_DOWN = 4
# Long enough for a provider that is back to answer one of the calls under way.
TURN_SECONDS = 0.25


class Health:
    def __init__(self) -> None:
        self.down_since: float | None = None
        self.up_since = 0.0
        self._changed = threading.Condition()
        self._silences = 0
        self._in_flight = 0
        self._usual_seconds: dict[str, float] = {}

    @contextmanager
    def call(self, title: str, tool: str, calls: int = 1) -> Iterator[float]:
        """Gives the time limit of a call, or of a batch of them, and learns from how it ends."""
        with self._changed:
            if not self._changed.wait_for(self._has_room, TURN_SECONDS):
                raise Silence(f"{title} has stopped answering.", is_worth_retrying=False)
            seconds = self._time_limit(tool, ahead=self._in_flight + calls - 1)
            self._in_flight += calls
        started = monotonic()
        try:
            yield seconds
        except Silence:
            self._unanswered()
            raise
        else:
            self._answered(tool, monotonic() - started)
        finally:
            with self._changed:
                self._in_flight -= calls
                self._changed.notify_all()

    def _has_room(self) -> bool:
        return self.down_since is None or self._in_flight < CALLS_WHILE_DOWN

    def _time_limit(self, tool: str, ahead: int) -> float:
        """A hold looks at the stock as a search does, and any call may queue behind our earlier ones."""
        usual = max(self._usual_seconds.get(name, 0) for name in (tool, "search_offers"))
        least = READ_SECONDS if tool in READS else REF_SECONDS
        return min(max(least, round(usual * (2 + ahead / 4))), LONGEST_SECONDS)

    def _answered(self, tool: str, seconds: float) -> None:
        with self._changed:
            self._usual_seconds[tool] = (3 * self._usual_seconds.get(tool, seconds) + seconds) / 4
            self._silences = 0
            if self.down_since is not None:
                self.down_since, self.up_since = None, monotonic()

    def _unanswered(self) -> None:
        with self._changed:
            self._silences += 1
            if self._silences == SILENCES_UNTIL_DOWN:
                self.down_since = monotonic()
