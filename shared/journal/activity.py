"""A stream's log as a page shows it: newest first, in pages, with what was refused among what was done."""

from bisect import bisect_right
from typing import Any, NamedTuple

from shared.journal.entries import Journal
from shared.journal.events import Change, Event, Stamp, State
from shared.journal.store import Store
from shared.times import Clock

PAGE = 25


class Refused(Event):
    after: int
    """The stream's version at the time."""
    attempt: str
    cause: str

    def apply(self, state: State, stamp: Stamp) -> None:
        """A refusal changes nothing."""

    def describe(self) -> Change:
        return Change(f"{self.attempt} was refused: {self.cause}")


def refusal_store(journal: Journal, clock: Clock) -> Store[State]:
    """Give it a journal of its own, so that a refusal moves no version and makes no call stale."""
    return Store(journal, State, [Refused], clock)


class Activity(NamedTuple):
    rows: list[tuple[Stamp, Event]]
    last: int
    """Rows are numbered from 1, oldest first, so a page stays put while the log grows."""
    total: int

    @property
    def older(self) -> int:
        return self.last - len(self.rows)

    @property
    def newer(self) -> int | None:
        """None is the latest page, which follows the log."""
        return self.last + PAGE if self.last + PAGE < self.total else None


def activity(
    store: Store[Any], state: State, up_to: int | None, refusals: Store[State] | None = None
) -> Activity:
    count = refusals.journal.version(state.id) if refusals else 0

    def refusal(index: int) -> tuple[Stamp, Event]:
        assert refusals
        return refusals.history(state.id, index, 1)[0]

    def number(index: int) -> int:
        event = refusal(index)[1]
        assert isinstance(event, Refused)
        return min(event.after, state.version) + index + 1

    total = state.version + count
    last = max(1, min(up_to or total, total))
    skipped = max(0, last - PAGE)
    start, end = (bisect_right(range(count), row, key=number) for row in (skipped, last))
    rows = store.history(state.id, skipped - start, last - skipped - (end - start))
    for index in range(start, end):
        rows.insert(number(index) - skipped - 1, refusal(index))
    return Activity(rows[::-1], last, total)
