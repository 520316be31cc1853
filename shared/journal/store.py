"""Loads state from a journal, and changes it: decide, append in one transaction, signal."""

import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import partial
from typing import Generic, TypeVar

from blinker import Signal
from pydantic_core import to_json

from shared.journal.entries import (
    FORMAT,
    NOBODY,
    Actor,
    Entry,
    Journal,
    Names,
    Stream,
    VersionConflict,
    chain,
)
from shared.journal.events import Event, Stamp, State
from shared.refusal import Refusal
from shared.times import Clock

S = TypeVar("S", bound=State)
Decide = Callable[[S], Sequence[Event]]

CACHED_STREAMS = 256
WRITE_LOCKS = 64
# Appends by another process on the same SQLite file send no signal here.
RECHECK_SECONDS = 0.5


class Store(Generic[S]):
    def __init__(
        self,
        journal: Journal,
        blank: Callable[[str], S],
        events: Iterable[type[Event]],
        clock: Clock,
        react: Callable[[S, datetime], Sequence[Event]] = lambda state, now: (),
        prefix: str = "",
    ) -> None:
        """`react` names what the system does next. It runs until quiet, inside every append.

        Stores that share a journal each take the streams that start with their own `prefix`.
        """
        self.changed = Signal("Sent with the new state, after each append by this process.")
        self._prefix = prefix
        self.journal = journal
        self.clock = clock
        self._blank = blank
        self._events = {event.__name__: event for event in events}
        self._react = react
        self._cache: OrderedDict[str, S] = OrderedDict()
        self._cache_lock = threading.Lock()
        # One lasting receiver: blinker cannot connect and disconnect from many threads at once.
        self._waiters: dict[str, set[threading.Event]] = {}
        self._waiters_lock = threading.Lock()
        journal.appended.connect(self._wake)
        # The journal picks the winner among writers; these only save local threads from losing.
        self._write_locks = [threading.RLock() for _ in range(WRITE_LOCKS)]

    def load(self, stream: str) -> S:
        """The current state; a stream that does not exist has version 0."""
        state = self._cache.get(stream)
        if state is not None:
            if (version := self.journal.version(stream)) == state.version:
                return self._remember(state)
            state = state.fork() if state.version < version else None
        if state is None:
            state = self._blank(stream)
        for entry in self.journal.read(stream, state.version) if stream.startswith(self._prefix) else ():
            stamp, event = self.decode(entry)
            event.apply(state, stamp)
            state.version, state.head = entry.seq, entry.hash
        return self._remember(state)

    def recall(self, stream: str) -> S:
        """The state that this process last had, which another may have appended to since."""
        return self._cache.get(stream) or self.load(stream)

    def change(
        self, stream: str, actor: Actor, decide: Decide[S], names: Names = NOBODY, likely: S | None = None
    ) -> S:
        """`decide` must be pure: it runs again if another process appends first.

        `likely` is a state that the caller has just had. It saves a read, since an append proves it current.
        """
        with self._write_locks[hash(stream) % WRITE_LOCKS]:
            if likely is not None and likely is self._cache.get(stream):
                with suppress(VersionConflict):
                    return self._try_change(likely, actor, partial(_if_it_appends, decide), names)
            while True:
                try:
                    return self._try_change(self.load(stream), actor, decide, names)
                except VersionConflict:
                    continue

    def _try_change(self, loaded: S, actor: Actor, decide: Decide[S], names: Names) -> S:
        now = self.clock()
        state = loaded.fork()
        entries: list[Entry] = []

        def record(events: Sequence[Event], by: Actor, named: Names = NOBODY) -> bool:
            for event in events:
                stamp = Stamp(state.version + 1, now, by, named)
                kind, data = type(event).__name__, event.as_json()
                entry = chain(state.id, stamp.seq, state.head, now, by, kind, data, named)
                event.apply(state, stamp)
                state.version, state.head = entry.seq, entry.hash
                entries.append(entry)
            return bool(events)

        record(decide(loaded), actor, names)
        while record(self._react(state, now), "system"):
            pass
        if not entries:
            return loaded
        wake = state.wake_at()
        summary = to_json(state.summary()).decode()
        head = Stream(state.id, state.version, now.timestamp(), wake.timestamp() if wake else None, summary)
        self.journal.append(head, entries)
        self.changed.send(self._remember(state))
        return state

    def history(self, stream: str, after: int = 0, limit: int | None = None) -> list[tuple[Stamp, Event]]:
        return [self.decode(entry) for entry in self.journal.read(stream, after, limit)]

    def decode(self, entry: Entry) -> tuple[Stamp, Event]:
        fields = entry.fields()
        if fields["format"] > FORMAT or fields["kind"] not in self._events:
            raise Refusal(
                "newer_format", "This journal was written by a newer Planpact.", "Upgrade Planpact."
            )
        stamp = Stamp(entry.seq, datetime.fromisoformat(fields["at"]), fields["actor"], Names.of(fields))
        return stamp, self._events[fields["kind"]].model_validate(fields["data"])

    def wait(self, stream: str, until: Callable[[S], bool], seconds: float) -> S:
        """The first state that satisfies `until`, or the latest one when time is up."""
        deadline = time.monotonic() + seconds
        woken = threading.Event()
        with self._waiting_on(stream, woken):
            while not until(state := self.load(stream)) and (left := deadline - time.monotonic()) > 0:
                woken.wait(min(left, RECHECK_SECONDS))
                woken.clear()
        return state

    @contextmanager
    def _waiting_on(self, stream: str, woken: threading.Event) -> Iterator[None]:
        with self._waiters_lock:
            self._waiters.setdefault(stream, set()).add(woken)
        try:
            yield
        finally:
            with self._waiters_lock:
                self._waiters[stream].remove(woken)
                if not self._waiters[stream]:
                    del self._waiters[stream]

    def _wake(self, stream: str) -> None:
        with self._waiters_lock:
            for woken in self._waiters.get(stream, ()):
                woken.set()

    def _remember(self, state: S) -> S:
        if state.version:
            with self._cache_lock:
                self._cache[state.id] = state
                self._cache.move_to_end(state.id)
                if len(self._cache) > CACHED_STREAMS:
                    self._cache.popitem(last=False)
        return state


def _if_it_appends(decide: Decide[S], state: S) -> Sequence[Event]:
    """A refusal, or having nothing to do, counts only on a state that is known to be current."""
    with suppress(Refusal):
        if events := decide(state):
            return events
    raise VersionConflict(state.id)
