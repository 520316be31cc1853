"""Carries out the work that a ref's row says is unfinished: once, however often it is interrupted."""

import logging
import math
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from filelock import FileLock, Timeout

from providers.kit.backend import Backend, Booking, Declined, call
from providers.kit.ledger import Reservation, Work
from providers.kit.outcome import Outcome
from providers.kit.provider import Provider
from providers.kit.records import IN_THE_CALL, Record, Records, as_booked
from shared.canonical import sha256

log = logging.getLogger(__name__)

WAIT_FOR_TURN_SECONDS = 1.5


class _Abandoned(Declined):
    def __init__(self) -> None:
        super().__init__("The provider was restarted before it could book.")
        self.code = "restarted"  # It says nothing against the offer, which may be held again.


class Attempts:
    def __init__(self, provider: Provider, backend: Backend, records: Records, locks: Path) -> None:
        self._provider = provider
        self._backend = backend
        self._records = records
        self._locks = locks
        self.tidy_up: Work | None = "release" if backend.release else None
        locks.mkdir(parents=True, exist_ok=True)

    def look(self, ref: str) -> Outcome:
        with self._provider.ledger(None) as ledger:
            return Outcome(ledger.find(ref), ledger.now)

    def finish(self, ref: str) -> Outcome:
        # Lock files cannot safely be deleted, so refs share 4,096 of them.
        turn = FileLock(self._locks / sha256(ref.encode())[:3], timeout=WAIT_FOR_TURN_SECONDS)
        try:
            with turn:
                return self._attempt(self.look(ref))
        except Timeout:
            return self.look(ref)

    def _attempt(self, before: Outcome) -> Outcome:
        begun, work = before.reservation, before.reservation.unfinished
        if work is None:
            return before
        if begun.tried_at == IN_THE_CALL:
            begun = self._note_try(begun, self._records.timer())
        perform = {"hold": self._hold, "confirm": self._book, "cancel": self._cancel, "release": self._free}
        declined = None
        try:
            after = perform[work](begun)
        except Declined as refusal:
            declined = refusal
            if work == "cancel":
                after = replace(begun, status="confirmed", cancel_mandate=None, fee=None, unfinished=None)
            else:
                after = replace(begun, status="released", unfinished=self.tidy_up)
            after = replace(after, tried_at=None, details={})
        except Exception:
            log.exception("The outcome of a %s is unknown; it will be tried again", work)
            return self.look(begun.ref)
        with self._provider.ledger(None) as ledger:
            if ledger.find(begun.ref).status == begun.status:  # Otherwise the fence came in between.
                ledger.save(after)
            outcome = Outcome(ledger.find(begun.ref), ledger.now, declined)
        if work != "release" and outcome.reservation.unfinished == "release":
            return self._attempt(outcome)._replace(refusal=declined)
        return outcome

    def _hold(self, row: Reservation) -> Reservation:
        assert self._backend.hold and row.terms and row.held_until
        try:
            self._backend.hold(row.ref, row.terms, row.held_until)
        except Declined:
            # If a restore lost this ref's row, its own booking is in the way, and must not be released.
            if (record := self._records.read(row)).status != "confirmed":
                raise
            return self._booked(row, record.booking)
        return replace(row, status="held", unfinished=None)

    def _free(self, row: Reservation) -> Reservation:
        if row.status == "expired" and not self._records.is_new(row):
            record = self._records.read(row)  # In a restored folder, a booking looks like a lapsed hold.
            if record.status == "confirmed":
                return self._booked(row, record.booking)
            if not record.is_current:
                return row
        if self._backend.release:
            self._backend.release(row.ref)
        return replace(row, unfinished=None)

    def _book(self, row: Reservation) -> Reservation:
        record = self._records.read(row)
        is_too_late = row.terms is not None and row.terms.has_started(self._provider.clock())
        if record.status == "none" and is_too_late:
            if record.is_current:
                raise Declined("It had started before it could be booked.")
        elif record.status == "none" and self._is_stale(row, row.mandate):
            if record.is_current:
                raise _Abandoned
        elif record.status == "none" and (self._backend.idempotent or record.is_current):
            try:
                code = self._write(
                    row, lambda: call(self._backend.book, row.ref, row.terms, details=row.details)
                )
                return self._booked(row, Booking(code if isinstance(code, str) else None))
            except Declined:
                # An earlier attempt may have landed, and be the cause of the no.
                record = self._records.read(row)
                if record.status == "none" and record.is_current:
                    raise
        if record.status == "cancelled":
            if row.tried_at is None and self._records.is_new(row):
                raise Declined("The provider has withdrawn this reservation.")
            # It may have been booked. Were it only released, the same approval could book it again.
            return replace(row.withdrawn(record.fee), tried_at=None, details={})
        return self._booked(row, record.booking) if record.status == "confirmed" else row

    def _booked(self, row: Reservation, booking: Booking) -> Reservation:
        return as_booked(row, booking, self._records.timer())

    def _cancel(self, row: Reservation) -> Reservation:
        assert row.terms
        terms = row.terms if row.fee is None else row.terms.model_copy(update={"cancel_fee": row.fee})
        if self._is_stale(row, row.cancel_mandate):
            record = self._records.read(row)
            if record.status == "confirmed" and record.is_current:
                raise Declined("The provider was restarted before it could cancel.")
            if not _is_gone(record):
                return row
        # On a first try, the gateway has only just asked `find`.
        elif row.tried_at is None or not _is_gone(self._records.read(row)):
            try:
                self._write(
                    row, lambda: call(self._backend.cancel, row.ref, terms, confirmation=row.confirmation)
                )
            except Declined:
                is_believed = self._records.has_caught_up(row, row.tried_at)
                record = self._records.read(row)
                if record.status == "confirmed" and is_believed:
                    raise
                if not _is_gone(record):
                    return row
        return replace(row, status="cancelled", unfinished=None, tried_at=None)

    def _is_stale(self, row: Reservation, token: str | None) -> bool:
        """A restore can bring back work that was since declined, and the coordinator told so. So work from
        before this process is only looked up, once its mandate would be refused. Where only a repeat can
        settle it, a booking waits to hear that the coordinator has not been told how it ended."""
        if not self._records.was_under_way(row):
            return False
        if self._backend.lag_seconds == math.inf:
            return row.unfinished == "confirm" and row.ref not in self._records.awaited
        mandate = self._provider.verified(token or "")
        return mandate is None or (
            mandate.expires_at <= self._provider.clock()
            or mandate.epoch not in (None, self._provider.epoch())
        )

    def _write(self, row: Reservation, write: Callable[[], object]) -> object:
        """Keeps `tried_at` at the end of the last call whose outcome is in doubt."""
        self._note_try(row, IN_THE_CALL)
        try:
            return write()
        except Declined:
            self._note_try(row, row.tried_at)
            raise
        except Exception:
            self._note_try(row, self._records.timer())
            raise

    def _note_try(self, row: Reservation, at: float | None) -> Reservation:
        with self._provider.ledger(None) as ledger:
            return ledger.save(replace(row, tried_at=at))


def _is_gone(record: Record) -> bool:
    return record.status == "cancelled" or (record.status == "none" and record.is_current)
