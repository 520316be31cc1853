"""Keeps looking bookings up until they have ended. Only an answer that changes something is journalled."""

import logging
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future, wait
from datetime import datetime

from coordinator.adapters.looks import Looks, Watched
from coordinator.app.driver import Driver
from coordinator.domain.effects import Effect, changing_outcomes, epoch_checks, looks
from coordinator.domain.events.answers import ProviderAnswered
from coordinator.domain.reservation import Reservation
from coordinator.domain.workspace import ID_PREFIX, Workspace
from shared.journal.store import Store
from shared.refusal import Refusal

TICK_SECONDS = 1.0
FRESH_SECONDS = 30
READER_SECONDS = 60
"""How long after a read someone counts as still reading. It outlasts the longest wait for a change."""
READ_WAIT_SECONDS = 1.0
EPOCH_WAIT_SECONDS = 5
SLOW_SECONDS = 4 * 3600
ON_WORD_SECONDS = 5 * 60
SCAN_SECONDS = 60
NUDGE_GAP_SECONDS = 2
DUE_PER_TICK = 5
LISTED_PER_TICK = 50
log = logging.getLogger(__name__)


class Watcher:
    def __init__(self, store: Store[Workspace], driver: Driver, table: Looks) -> None:
        self._store = store
        self._driver = driver
        self._table = table
        self._lock = threading.Lock()
        self._asking: dict[str, Future[None]] = {}
        self._asked_at: dict[str, float] = {}
        self._read_at: dict[str, float] = {}
        self._fresh_until: dict[str, float] = {}
        self._nudged: dict[str, str] = {}
        self._moved: set[str] = set()
        self._behind: list[str] = []
        self._scan_at = 0.0
        self._moved_here: set[str] = set()
        self._unchecked: set[str] = set()
        store.journal.appended.connect(self._note_append)
        store.changed.connect(self._list_soon)

    def looked_up(self, state: Workspace) -> dict[str, datetime]:
        return self._table.checked(state.id)

    def read(self, state: Workspace) -> Workspace:
        """Someone reads this workspace. They wait a moment for what is stale, and no longer."""
        self._read_at[state.id] = self._now()
        if not (asked := self._ask(state, self._stale(state))):
            return state
        wait(asked, READ_WAIT_SECONDS)
        return self._store.load(state.id)

    def look_now(self, state: Workspace, provider: str) -> Workspace:
        """For when this provider is known to have done something, which a look under way may have missed."""
        there = (e for e in looks(state, self._store.clock()) if e.reservation.offer.provider == provider)
        wait([self._driver.lanes(provider).submit(self._look, state, each) for each in there])
        return self._store.load(state.id)

    def check_epochs(self, state: Workspace) -> Workspace:
        if not (asked := self._ask(state, epoch_checks(state))):
            return state
        wait(asked, EPOCH_WAIT_SECONDS)
        return self._store.load(state.id)

    def nudge(self, provider: str, ref: str) -> None:
        """Anyone may send this, so it only brings a look forward, and says nothing of whether it did."""
        self._list_moved()
        if workspace := self._table.stream_of(provider, ref):
            self._nudged[ref] = workspace
            self._follow_nudges()

    def tick(self) -> None:
        now = self._now()
        self._list_moved(patiently=True)
        if now >= self._scan_at:  # For what a crash, an upgrade or a restore left unlisted.
            self._scan_at = now + SCAN_SECONDS
            self._behind = self._table.behind(ID_PREFIX)
        self._list(self._behind[:LISTED_PER_TICK], self._store.load)
        del self._behind[:LISTED_PER_TICK]
        self._follow_nudges()
        for workspace, read_at in self._read_at.copy().items():
            if read_at < now - READER_SECONDS:
                del self._read_at[workspace]
                self._fresh_until.pop(workspace, None)
            elif (
                self._fresh_until.get(workspace, 0) <= now and (state := self._store.load(workspace)).version
            ):
                self._ask(state, self._stale(state))
        for workspace, refs in self._table.claim_due(now, DUE_PER_TICK):
            self._ask_about(workspace, set(refs))
        with self._lock:
            self._asked_at = {ref: at for ref, at in self._asked_at.items() if at > now - FRESH_SECONDS}
            self._asking = {ref: call for ref, call in self._asking.items() if not call.done()}

    def _stale(self, state: Workspace) -> list[Effect]:
        """A provider that does not answer is asked no more often than one that does."""
        now = self._now()
        last = [(each, self._last_tried(each.reservation)) for each in looks(state, self._store.clock())]
        # Until then no tick need load the workspace, since whatever is booked meanwhile will be fresher.
        self._fresh_until[state.id] = min((at for _, at in last), default=now) + FRESH_SECONDS
        old = [each for each, at in last if at <= now - FRESH_SECONDS]
        checked = self._table.checked(state.id) if old else {}
        return [each for each in old if _seconds(checked.get(each.reservation.ref)) <= now - FRESH_SECONDS]

    def _last_tried(self, each: Reservation) -> float:
        return max(_seconds(each.heard_at), self._asked_at.get(each.ref, 0))

    def _follow_nudges(self) -> None:
        """One that comes too soon after a look is kept for later, since it may be about something newer."""
        for ref, workspace in self._nudged.copy().items():
            is_rested = self._asked_at.get(ref, 0) <= self._now() - NUDGE_GAP_SECONDS
            if is_rested and not self._is_asking(ref) and self._nudged.pop(ref, ""):
                self._ask_about(workspace, {ref})

    def _ask_about(self, workspace: str, refs: set[str]) -> None:
        state = self._store.load(workspace)
        wanted = [each for each in looks(state, self._store.clock()) if each.reservation.ref in refs]
        self._ask(state, wanted)
        if len(wanted) < len(refs):  # Some have ended.
            self._list_soon(state)

    def _ask(self, state: Workspace, effects: Iterable[Effect]) -> list[Future[None]]:
        asked = []
        with self._lock:
            for effect in effects:
                ref, provider = effect.reservation.ref, effect.reservation.offer.provider
                if not self._is_asking(ref):
                    self._asked_at[ref] = self._now()
                    self._asking[ref] = self._driver.lanes(provider).submit(self._look, state, effect)
                    asked.append(self._asking[ref])
        return asked

    def _is_asking(self, ref: str) -> bool:
        call = self._asking.get(ref)
        return call is not None and not call.done()

    def _look(self, state: Workspace, effect: Effect) -> None:
        try:
            outcome = self._driver.perform(state, effect)
            if not isinstance(outcome, ProviderAnswered):
                return
            state = self._store.change(
                state.id, "system", lambda now: changing_outcomes(now, [outcome]) if now.version else []
            )
            # An answer such as "never heard of it" checks nothing, so the booking keeps its older time.
            if outcome.finding.status == "confirmed" and state.version:
                self._list_moved()
                self._table.record(outcome.ref, self._now())
        except Refusal as refusal:
            log.warning("%s: %s The booking will be looked up again.", state.id, refusal.message)
        except Exception:
            log.exception("%s: looking up a booking failed.", state.id)

    def _note_append(self, stream: str) -> None:
        if stream.startswith(ID_PREFIX):
            with self._lock:
                self._moved.add(stream)

    def _list_soon(self, state: Workspace) -> None:
        with self._lock:
            self._moved_here.add(state.id)

    def _list_moved(self, *, patiently: bool = False) -> None:
        """A replica lists its own appends from memory. `patiently` gives the others a tick to do the same."""
        with self._lock:
            here, moved, earlier = self._moved_here, self._moved | self._moved_here, self._unchecked
            self._moved, self._moved_here, self._unchecked = set(), set(), moved if patiently else set()
        self._list(here, self._store.recall)
        unchecked = earlier if patiently else earlier | moved
        self._list(unchecked - self._table.up_to_date(unchecked), self._store.load)

    def _list(self, workspaces: Iterable[str], load: Callable[[str], Workspace]) -> None:
        if listed := {each: self._watched(each, load) for each in workspaces}:
            self._table.list_refs(listed, self._now())

    def _watched(self, workspace: str, load: Callable[[str], Workspace]) -> tuple[int, dict[str, Watched]]:
        try:
            state = load(workspace)
        except (Refusal, ValueError, LookupError):  # It must not keep the others from being watched.
            log.exception("%s cannot be read, so its bookings are not watched.", workspace)
            return 0, {}
        watched = (each.reservation for each in looks(state, self._store.clock()))
        return state.version, {
            each.ref: Watched(each.offer.provider, ON_WORD_SECONDS if each.on_word else SLOW_SECONDS)
            for each in watched
        }

    def _now(self) -> float:
        return self._store.clock().timestamp()


def _seconds(moment: datetime | None) -> float:
    return moment.timestamp() if moment else 0
