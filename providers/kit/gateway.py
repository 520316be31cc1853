"""A provider in front of a real business, whose own records have the last word on what is booked."""

import logging
import math
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from providers.kit import refusals
from providers.kit.attempts import Attempts
from providers.kit.backend import Backend, takes
from providers.kit.catalogue import Catalogue
from providers.kit.ledger import Ledger, Reservation
from providers.kit.outcome import Outcome
from providers.kit.provider import Provider, Step
from providers.kit.records import Record, Records, Timer, as_told
from providers.kit.stock import Stock, summary_of
from shared.protocol.bookings import LIST_BOOKINGS
from shared.protocol.messages import (
    RELEASE_MANDATED,
    Action,
    CancelBooking,
    ConfirmHold,
    HoldOffer,
    Mandate,
    ReleaseHold,
)
from shared.protocol.offers import Offer, Query

log = logging.getLogger(__name__)

RELEASES_PER_SWEEP = 20
_UNBOOKED = ("none", "held", "expired")


class Gateway(Provider):
    def __init__(
        self, backend: Backend, locks: Path, *provider: Any, timer: Timer = time.monotonic, **options: Any
    ) -> None:
        """`locks` is a folder that all the site's processes share. The rest is as for `Provider`."""
        super().__init__(*provider, details=backend.details, **options)
        self._backend = backend
        self._catalogue = Catalogue(backend, self.db)
        self.timer = timer
        self._records = Records(backend, lambda: self.timer(), self.db)
        self._attempts = Attempts(self, backend, self._records, locks)
        with self.ledger(None) as ledger:
            ledger.begin_epoch()
        self.capabilities.append(LIST_BOOKINGS)
        if backend.lag_seconds == math.inf:
            self.capabilities.append(RELEASE_MANDATED)
        if resources := backend.resources:
            self.resources = lambda sandbox: resources()
        if summary := backend.summary:
            self.summary = lambda sandbox: summary()
        elif not takes(backend.offers, "query"):  # Then one search finds all that there is.
            self.summary = lambda sandbox: summary_of(self.on_sale(None))

    def on_sale(self, sandbox: str | None, query: Query | None = None) -> Sequence[Stock]:
        self.sweep()
        offered = self._catalogue.search(query or Query())
        with self.ledger(None) as ledger:
            return self._less_holds(ledger, [e for e in offered if not e.offer.has_started(ledger.now)])

    def _less_holds(self, ledger: Ledger, offered: list[Stock]) -> list[Stock]:
        taken = {} if self._backend.hold else ledger.units("held", "pending")
        return [replace(entry, units=max(entry.units - taken.get(entry.pool, 0), 0)) for entry in offered]

    def sweep(self) -> None:
        """Give lapsed holds back to the business. Runs before every search and every new hold."""
        with self.ledger(None) as ledger:
            ledger.expire_holds(leaving=self._attempts.tidy_up)
            lapsed = ledger.awaiting_release(RELEASES_PER_SWEEP)
        for reservation in lapsed:
            if self._attempts.finish(reservation.ref).reservation.unfinished:
                break

    def check_start(self, ledger: Ledger, terms: Offer) -> None:
        if terms.has_started(ledger.now):
            raise refusals.offer_started(terms.title)

    def hold(self, sandbox: str | None, request: HoldOffer) -> Outcome:
        offered = []
        if self._attempts.look(request.ref).reservation.status == "none":
            self._records.first_holds.append(request.ref)
            self.sweep()
            offered = self._catalogue.around(request.offer, request.quantity)

        def decide(ledger: Ledger, found: Reservation) -> Reservation:
            ledger.expire_holds(leaving=self._attempts.tidy_up)
            held = self.reserve(ledger, found, request, lambda: self._less_holds(ledger, offered))
            if found.status == "none" and self._backend.hold:
                return ledger.save(replace(held, status="pending", unfinished="hold"))
            return held

        outcome = self.step(sandbox, request.ref, decide)
        if outcome.refusal:
            return outcome
        if outcome.reservation.status == "released":
            return outcome._replace(refusal=refusals.fenced())
        is_in_doubt = outcome.reservation.unfinished == "hold"
        return outcome._replace(refusal=refusals.no_answer()) if is_in_doubt else outcome

    def confirm(self, sandbox: str | None, request: ConfirmHold) -> Outcome:
        if not self._records.is_new(row := self._attempts.look(request.ref).reservation):
            self._consult(row)
        return super().confirm(sandbox, request)

    def cancel(self, sandbox: str | None, request: CancelBooking) -> Outcome:
        row = self._attempts.look(request.ref).reservation
        if not _is_open_to_news(row):
            return super().cancel(sandbox, request)
        record = self._consult(row)
        if record is None:
            return self._attempts.look(row.ref)._replace(refusal=refusals.no_answer())
        outcome = super().cancel(sandbox, request)
        # A cancel is approved only for what was booked. If neither we nor the business have it, it is gone.
        is_missing = outcome.refusal and outcome.refusal.code == "not_booked"
        if not is_missing or row.status not in _UNBOOKED or self._records.is_new(row):
            return outcome
        if record.status == "none" and (self._records.may_have_lost(row) or not record.is_current):
            return _as_pending(outcome)
        return self._replace(row, row.withdrawn(record.fee if record.status == "cancelled" else 0))

    def _replace(self, row: Reservation, new: Reservation) -> Outcome:
        """Unless another call has moved it meanwhile."""
        return self.step(None, row.ref, lambda ledger, now: ledger.save(new) if now == row else now)

    # If the work that these two carry on is declined, their status says so, and they do not refuse.
    def status(self, sandbox: str | None, ref: str) -> Outcome:
        row = self._attempts.look(ref).reservation
        record, outcome = self._consult(row), super().status(sandbox, ref)
        if record is None:
            # "Confirmed" must mean that the business was asked just now.
            is_unchecked = _is_open_to_news(row) and not (
                row.status != "confirmed" and self._records.is_new(row)
            )
            return outcome._replace(refusal=refusals.no_answer() if is_unchecked else None)
        is_behind = record.status == "none" and (
            outcome.reservation.status == "confirmed" or not (record.is_current or self._records.is_new(row))
        )
        return outcome._replace(
            refusal=None, is_catching_up=is_behind and self._backend.lag_seconds < math.inf
        )

    def release(self, sandbox: str | None, request: ReleaseHold) -> Outcome:
        if request.epoch and request.epoch != self.epoch():
            with self.ledger(None) as ledger:
                self._records.note_old(ledger, request.ref)
        before = self._attempts.look(request.ref)
        if self._records.was_under_way(before.reservation) and request.epoch == self.epoch():
            self._records.awaited.add(request.ref)
        if _is_open_to_news(row := before.reservation) and row.status != "confirmed":
            record = self._consult(row)
            # Only the coordinator can tell a ref that never booked from one whose booking was lost.
            is_unknowable = request.mandated and self._records.may_have_lost(row)
            is_settled = record and (record.status != "none" or (record.is_current and not is_unknowable))
            # Even a new hold may be a late copy of one whose booking a restore took out of the ledger.
            is_unchecked = record is None and row.status in ("held", "expired")
            if is_unchecked or not (is_settled or self._records.is_new(row)):
                return _as_pending(before)
            may_have_booked = (request.epoch or request.mandated) and not self._records.is_new(row)
            if may_have_booked and record and record.status == "cancelled":
                self._replace(row, row.withdrawn(record.fee))
        return super().release(sandbox, request)._replace(refusal=None)

    def _consult(self, row: Reservation) -> Record | None:
        """Asks `find`, and writes down any news. None if there was no answer."""
        if not _is_open_to_news(row):
            return None
        try:
            record = self._records.read(row)
            told = as_told(row, record, self.timer())
        except Exception:
            log.exception("Could not look a ref up")
            return None
        if told != row:
            with self.ledger(None) as ledger:
                now = ledger.find(row.ref)  # Other calls may have moved it while `find` ran.
                if now == row or (record.status == "confirmed" and now.status in _UNBOOKED):
                    ledger.save(as_told(now, record, self.timer()))
        return record

    def epoch(self) -> str:
        return str(self.db.rows("SELECT value FROM epoch")[0][0])

    def check_epoch(self, mandate: Mandate, ledger: Ledger, approved: Reservation) -> Reservation:
        """A restore may have lost what came of a mandate from before this start: a fence, or a booking."""
        if mandate.epoch in (None, self.epoch()):
            return approved
        if self._backend.lag_seconds == math.inf and not self._backend.idempotent:
            return replace(approved, tried_at=self.timer())  # So it is looked up, and never tried.
        self._records.note_old(ledger, approved.ref)
        raise refusals.restarted()

    def carry_out(self, ledger: Ledger, approved: Reservation, action: Action) -> Reservation:
        return ledger.save(replace(approved, status="pending", unfinished=action))

    def close(self, ledger: Ledger, found: Reservation) -> Reservation:
        # However a hold in doubt ends, it is no booking, so it can be fenced at once.
        if found.status in ("held", "expired") or found.unfinished == "hold":
            return ledger.save(replace(found, status="released", unfinished=self._attempts.tidy_up))
        return super().close(ledger, found)

    def step(self, sandbox: str | None, ref: str, decide: Step) -> Outcome:
        """Any call about a ref carries its unfinished work on, which is all that recovery takes."""
        decided = super().step(sandbox, ref, decide)
        if not decided.reservation.unfinished:
            return decided
        finished = self._attempts.finish(ref)
        return finished._replace(refusal=decided.refusal or finished.refusal)


def _is_open_to_news(row: Reservation) -> bool:
    """Not closed for good, and with no booking or cancellation under way, which asks `find` itself."""
    return row.status in (*_UNBOOKED, "confirmed") or row.unfinished == "hold"


def _as_pending(outcome: Outcome) -> Outcome:
    return Outcome(replace(outcome.reservation, status="pending"), outcome.at)
