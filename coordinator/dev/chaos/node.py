"""A coordinator process with no threads, which can crash and whose disk can fail."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future
from contextlib import contextmanager
from typing import Any

from coordinator.adapters.providers.calls import ProviderCalls
from coordinator.adapters.providers.client import ProviderClient, Send
from coordinator.app.driver import Driver
from coordinator.app.offer_reader import OfferReader
from coordinator.app.reconciler import Reconciler
from coordinator.app.sweep import sweep
from coordinator.dev.chaos.batches import Batches
from coordinator.dev.chaos.chance import Chance
from coordinator.domain.effects import changing_outcomes, looks
from coordinator.domain.events import WORKSPACE_EVENTS
from coordinator.domain.events.answers import ProviderAnswered
from coordinator.domain.reactions import Reactions
from coordinator.domain.refs import Refs
from coordinator.domain.workspace import Workspace
from shared.journal.entries import Entry, Stream, VersionConflict
from shared.journal.sql import Database, SqlJournal
from shared.journal.store import Store
from shared.protocol.signing import SigningKey
from shared.refusal import Refusal
from shared.sqlite import storage_failed

TROUBLES = ("crash before", "crash after", "failed", "saved but reported failed")


class Crash(BaseException):
    """Nothing in the product may catch it, just as nothing catches `kill -9`."""


class Inline(Executor):
    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        future: Future[Any] = Future()
        try:
            future.set_result(fn(*args, **kwargs))
        except Exception as error:
            future.set_exception(error)
        return future


class FaultyJournal(SqlJournal):
    def __init__(self, db: Database, chance: Chance) -> None:
        super().__init__(db)
        self._chance = chance
        self.written: list[Entry] = []
        """Every entry, with those that a restore has lost."""
        self.heads: list[Stream] = []
        """One for each moment at which a copy could have been taken."""

    def put_back(self, head: Stream) -> None:
        with self.db.transaction() as db:
            db.execute("DELETE FROM entries WHERE stream = ? AND seq > ?", (head.id, head.version))
            db.execute(
                "UPDATE streams SET version = ?, wake_at = ? WHERE id = ?",
                (head.version, head.wake_at, head.id),
            )
        del self.heads[self.heads.index(head) + 1 :]

    def append(self, stream: Stream, entries: Sequence[Entry]) -> None:
        chance = self._chance
        chance.interrupt()
        trouble = chance.draw("journal", TROUBLES, (0, 0.05, 0.2))
        if trouble not in ("crash before", "failed"):
            try:
                super().append(stream, entries)
            except VersionConflict:
                chance.count("append: lost a race")
                raise
            self.written += entries
            self.heads.append(stream)
            chance.note(f"journal: entries {entries[0].seq}-{entries[-1].seq}")
        if trouble:
            chance.count(f"append: {trouble}")
            raise Crash if trouble.startswith("crash") else storage_failed(OSError("the disk is full"))


class _SameInEveryRun(Refs):
    def __call__(self, state: Workspace, need: str, provider: str, ahead: int = 0) -> str:
        """Without the workspace's id, which depends on how many runs came before."""
        return super().__call__(Workspace("", refs_used=state.refs_used), need, provider, ahead)


REFS = _SameInEveryRun(b"chaos")


class Node:
    def __init__(self, chance: Chance, journal: SqlJournal, key: SigningKey, send: Send) -> None:
        self._chance = chance
        self._journal = journal
        self._reactions = Reactions(lambda: key.sign, REFS)
        # The client's jitter is not seeded, so it must not move the clock.
        self._client = ProviderClient(send, sleep=lambda seconds: chance.pass_time(0.2))
        self._calls = ProviderCalls(
            self._client, lambda _: Inline(), lambda: chance.now, Batches(chance, send)
        )
        self.is_on_a_copy = False
        self.boot()

    def boot(self) -> None:
        """All that a process remembers is lost."""
        self.store = Store(
            self._journal, Workspace, WORKSPACE_EVENTS, lambda: self._chance.now, self._reactions
        )
        self.reader = OfferReader(self.store, self._client, lambda _: Inline())
        self._driver = Driver(self.store, self._calls)
        self.is_reconciled = not self.is_on_a_copy  # On the original it would find nothing, at a cost.

    @contextmanager
    def running(self) -> Iterator[None]:
        try:
            yield
        except Refusal as refusal:
            self._chance.note(f"refused: {refusal.message}")
        except Crash:
            self.boot()

    def load(self, workspace: str) -> Workspace:
        """After a start, providers are asked for what the journal lacks. Work goes on if they are silent."""
        state = self.store.load(workspace)
        if not self.is_reconciled:
            # A new one each time, since it spaces its own attempts by the real clock.
            reconciler = Reconciler(self.store, self._client, lambda _: Inline(), REFS)
            state = reconciler(state)
            self.is_reconciled = reconciler.is_complete(state)
        return state

    def start(self, workspace: str) -> None:
        with self.running():
            self.load(workspace)
            self._driver.drive(workspace)

    def sweep(self) -> None:
        sweep(self.store, self)

    def look(self, workspace: str) -> bool:
        """What the watcher does for a reader. Says whether it brought news."""
        with self.running():
            state = self.load(workspace)
            outcomes = [self._driver.perform(state, each) for each in looks(state, self._chance.now)]
            answers = [each for each in outcomes if isinstance(each, ProviderAnswered)]
            after = self.store.change(workspace, "system", lambda now: changing_outcomes(now, answers))
            return after.version > state.version
        return False
