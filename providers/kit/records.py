"""What the business's own records say about a ref, and how far they can be believed."""

import math
from collections import deque
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple, get_args

from providers.kit.backend import Backend, Booking, Found, call
from providers.kit.ledger import Reservation
from shared.models import printable
from shared.protocol.offers import Offer
from shared.sqlite import Sqlite
from shared.times import Clock

REMEMBERED_REFS = 1000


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

    def __init__(self, backend: Backend, clock: Clock, db: Sqlite) -> None:
        self._backend = backend
        self._clock = clock
        self._started = clock()
        self._db = db
        self._last_old_row = db.rows("SELECT coalesce(max(id), 0) FROM reservations")[0][0]
        self._under_way = set(
            db.rows("SELECT ref, mandate, cancel_mandate FROM reservations WHERE unfinished IS NOT NULL")
        )
        self.first_holds: deque[str] = deque(maxlen=REMEMBERED_REFS)
        """The latest refs that came here to be held. One that was refused has no row."""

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
        if row.held_until:
            sql = "SELECT 1 FROM reservations WHERE sandbox = '' AND ref = ? AND id > ?"
            return bool(self._db.rows(sql, (row.ref, self._last_old_row)))
        return row.ref in self.first_holds

    def may_have_lost(self, row: Reservation) -> bool:
        """Whether a restore may have taken a booking out of this row, which `find` would never show."""
        return self._backend.lag_seconds == math.inf and not self.is_new(row)

    def was_under_way(self, row: Reservation) -> bool:
        """Whether its unfinished work was begun before this process started."""
        return (row.ref, row.mandate, row.cancel_mandate) in self._under_way

    def has_caught_up(self, row: Reservation, *writes: float | None) -> bool:
        lag, now = self._backend.lag_seconds, self._clock().timestamp()
        if not self.is_new(row) and (lag < math.inf or self.was_under_way(row)):
            writes = (*writes, self._started.timestamp())
        return lag == 0 or all(at is None or now >= at + lag for at in writes)


def as_booked(row: Reservation, booking: Booking, now: datetime) -> Reservation:
    code = printable(booking.confirmation or "").strip()[:200] or row.confirmation
    booked = replace(row, status="confirmed", unfinished=None, tried_at=None, details={}, confirmation=code)
    if row.status != "confirmed":
        booked = replace(booked, booked_at=now.timestamp())
    if booking.terms:  # Checked again, since model_copy checks nothing.
        return booked.with_terms(Offer.model_validate(dict(booking.terms)))
    return booked


def as_told(row: Reservation, record: Record, now: datetime) -> Reservation:
    """A row with no booking or cancellation under way, brought into line with the business's records."""
    if record.status == "confirmed":
        return as_booked(row, record.booking, now)
    is_gone = record.status == "cancelled" or (row.status == "confirmed" and record.is_current)
    return row.withdrawn(record.fee) if is_gone and row.status in ("none", "confirmed") else row
