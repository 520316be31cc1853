"""What the business's own records say about a ref, and how far they can be believed."""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple, get_args

from providers.kit.backend import Backend, Booking, Found, call
from providers.kit.ledger import Ledger, Reservation
from shared.models import printable
from shared.protocol.offers import Offer
from shared.sqlite import Sqlite

REMEMBERED_REFS = 1000
IN_THE_CALL = math.inf
"""As `tried_at`: the call has not come back. Whoever next has the ref's turn knows that it never will."""
Timer = Callable[[], float]
"""Seconds on a scale that all the machine's processes share and nobody sets. The time of day cannot
measure a lag: put right by ten seconds, it would cut the wait short by as much."""


class Record(NamedTuple):
    status: Found
    booking: Booking
    is_current: bool
    """Everything that the kit may have done to the ref had had time to show."""
    fee: int | None = 0
    """Of a cancellation that the kit's row lacks. None if it may be one of the kit's, lost in a restore."""


class Records:
    """The kit's folder may have been restored or lost just before this process started. So a ref that
    is older than the process may have been booked or cancelled up to that moment, whatever its row says."""

    def __init__(self, backend: Backend, timer: Timer, db: Sqlite) -> None:
        self._backend = backend
        self.timer = timer
        self._started = timer()
        self._db = db
        self._last_old_row = db.rows("SELECT coalesce(max(id), 0) FROM reservations")[0][0]
        self._under_way = set(
            db.rows("SELECT ref, mandate, cancel_mandate FROM reservations WHERE unfinished IS NOT NULL")
        )
        self.first_holds: deque[str] = deque(maxlen=REMEMBERED_REFS)
        """The latest refs that came here to be held. One that was refused has no row."""
        self.awaited: set[str] = set()
        """Refs that were under way at the start, and that the coordinator has asked to settle since."""

    def read(self, row: Reservation) -> Record:
        is_current = self.has_caught_up(row, row.tried_at, row.booked_at)
        found = call(self._backend.find, row.ref, terms=row.terms, confirmation=row.confirmation)
        if isinstance(found, Booking):
            return Record("confirmed", found, is_current)
        if found not in get_args(Found):
            raise TypeError(f"find returned {found!r:.60}, not a Booking or one of {get_args(Found)}")
        return Record(found, Booking(), is_current, 0 if self.is_new(row) else None)

    def is_new(self, row: Reservation) -> bool:
        """Whether the ref's whole life has passed since this process started."""
        if row.is_old:
            return False
        if row.held_until:
            sql = "SELECT 1 FROM reservations WHERE sandbox = '' AND ref = ? AND id > ?"
            return bool(self._db.rows(sql, (row.ref, self._last_old_row)))
        return row.ref in self.first_holds

    def note_old(self, ledger: Ledger, ref: str) -> None:
        """The coordinator knew the ref before this start, so what looked like its first hold was a copy."""
        while ref in self.first_holds:
            self.first_holds.remove(ref)
        if (row := ledger.find(ref)).status != "none" and not row.is_old:
            ledger.save(replace(row, is_old=True))

    def may_have_lost(self, row: Reservation) -> bool:
        """Whether a restore may have taken a booking out of this row, which `find` would never show."""
        return self._backend.lag_seconds == math.inf and not self.is_new(row)

    def was_under_way(self, row: Reservation) -> bool:
        """Whether its unfinished work was begun before this process started."""
        return (row.ref, row.mandate, row.cancel_mandate) in self._under_way

    def has_caught_up(self, row: Reservation, *writes: float | None) -> bool:
        lag, now = self._backend.lag_seconds, self.timer()
        # A reading that is still to come was taken before the machine last started.
        writes = tuple(self._started if at and now < at < IN_THE_CALL else at for at in writes)
        if not self.is_new(row) and (lag < math.inf or self.was_under_way(row)):
            writes = (*writes, self._started)
        return lag == 0 or all(at is None or now >= at + lag for at in writes)


def as_booked(row: Reservation, booking: Booking, now: float) -> Reservation:
    code = printable(booking.confirmation or "").strip()[:200] or row.confirmation
    booked = replace(row, status="confirmed", unfinished=None, tried_at=None, details={}, confirmation=code)
    if row.status != "confirmed":
        booked = replace(booked, booked_at=now)
    if booking.terms:  # Checked again, since model_copy checks nothing.
        return booked.with_terms(Offer.model_validate(dict(booking.terms)))
    return booked


def as_told(row: Reservation, record: Record, now: float) -> Reservation:
    """A row with no booking or cancellation under way, brought into line with the business's records."""
    if record.status == "confirmed":
        return as_booked(row, record.booking, now)
    is_gone = record.status == "cancelled" or (row.status == "confirmed" and record.is_current)
    return row.withdrawn(record.fee) if is_gone and row.status in ("none", "confirmed") else row
