"""A provider in front of a real business. It writes down what it is about to do, then does it."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from providers.kit import refusals
from providers.kit.backend import Backend, Declined
from providers.kit.ledger import Ledger, Reservation, Work
from providers.kit.outcome import Outcome
from providers.kit.provider import Provider, Step
from providers.kit.stock import Stock
from shared.canonical import sha256
from shared.protocol.messages import Action, HoldOffer, RefStatus
from shared.refusal import Refusal

log = logging.getLogger(__name__)

WAIT_FOR_TURN_SECONDS = 1.5
RELEASES_PER_SWEEP = 20
_DONE: dict[Work, RefStatus] = {"hold": "held", "confirm": "confirmed", "cancel": "cancelled"}


def _no_answer() -> Refusal:
    return Refusal("internal_error", "The provider's own system did not answer.", "Try again shortly.")


class Gateway(Provider):
    def __init__(self, backend: Backend, locks: Path, *provider: Any, **options: Any) -> None:
        """`locks` is a folder that all the site's processes share. The rest is as for `Provider`."""
        super().__init__(*provider, **options)
        self._backend = backend
        self._locks = locks
        self._tidy_up: Work | None = "release" if backend.release else None
        locks.mkdir(parents=True, exist_ok=True)
        if resources := backend.resources:
            self.resources = lambda sandbox: resources()

    def on_sale(self, sandbox: str | None) -> Sequence[Stock]:
        offered = self._offered()
        with self.ledger(None) as ledger:
            return self._less_holds(ledger, offered)

    def _offered(self) -> list[Stock]:
        self.sweep()
        try:
            return list(self._backend.offers())
        except Exception as error:
            log.exception("Could not list offers")
            raise _no_answer() from error

    def _less_holds(self, ledger: Ledger, offered: list[Stock]) -> list[Stock]:
        taken = {} if self._backend.hold else ledger.units("held", "pending")
        return [replace(entry, units=max(entry.units - taken.get(entry.pool, 0), 0)) for entry in offered]

    def sweep(self) -> None:
        """Give lapsed holds back to the business. Runs before every search and every new hold."""
        with self.ledger(None) as ledger:
            ledger.expire_holds(leaving=self._tidy_up)
            lapsed = ledger.awaiting_release(RELEASES_PER_SWEEP)
        for reservation in lapsed:
            if self._finish(reservation.ref).reservation.unfinished:
                break

    def hold(self, sandbox: str | None, request: HoldOffer) -> Outcome:
        offered = self._offered() if self._look(request.ref).reservation.status == "none" else []

        def decide(ledger: Ledger, found: Reservation) -> Reservation:
            ledger.expire_holds(leaving=self._tidy_up)
            held = self.reserve(ledger, found, request, lambda: self._less_holds(ledger, offered))
            if found.status == "none" and self._backend.hold:
                return ledger.update(replace(held, status="pending", unfinished="hold"))
            return held

        outcome = self.step(sandbox, request.ref, decide)
        if outcome.refusal:
            return outcome
        if outcome.reservation.status == "released":
            return outcome._replace(refusal=refusals.fenced())
        return outcome._replace(refusal=_no_answer()) if outcome.reservation.unfinished == "hold" else outcome

    # These two never refuse. If the work that they carry on is declined, their status says so.
    def status(self, sandbox: str | None, ref: str) -> Outcome:
        return super().status(sandbox, ref)._replace(refusal=None)

    def release(self, sandbox: str | None, ref: str) -> Outcome:
        return super().release(sandbox, ref)._replace(refusal=None)

    def carry_out(self, ledger: Ledger, approved: Reservation, action: Action) -> Reservation:
        return ledger.update(replace(approved, status="pending", unfinished=action))

    def close(self, ledger: Ledger, found: Reservation) -> Reservation:
        # However a hold in doubt ends, it is no booking, so it can be fenced at once.
        if found.status in ("held", "expired") or found.unfinished == "hold":
            return ledger.update(replace(found, status="released", unfinished=self._tidy_up))
        return super().close(ledger, found)

    def step(self, sandbox: str | None, ref: str, decide: Step) -> Outcome:
        """Any call about a ref carries its unfinished work on, which is all that recovery takes."""
        decided = super().step(sandbox, ref, decide)
        if not decided.reservation.unfinished:
            return decided
        finished = self._finish(ref)
        return finished._replace(refusal=decided.refusal or finished.refusal)

    def _look(self, ref: str) -> Outcome:
        return super().step(None, ref, lambda ledger, found: found)

    def _finish(self, ref: str) -> Outcome:
        # Lock files cannot safely be deleted, so refs share 4,096 of them.
        turn = FileLock(self._locks / sha256(ref.encode())[:3], timeout=WAIT_FOR_TURN_SECONDS)
        try:
            with turn:
                return self._attempt(self._look(ref))
        except Timeout:
            return self._look(ref)

    def _attempt(self, before: Outcome) -> Outcome:
        begun, work = before.reservation, before.reservation.unfinished
        if work is None:
            return before
        declined = None
        try:
            self._perform(work, begun)
            after = replace(begun, status=_DONE.get(work, begun.status), unfinished=None)
        except Declined as refusal:
            declined = refusal
            if work == "cancel":
                after = replace(begun, status="confirmed", cancel_mandate=None, unfinished=None)
            else:
                after = replace(begun, status="released", unfinished=self._tidy_up)
        except Exception:
            log.exception("The outcome of a %s is unknown; it will be tried again", work)
            return self._look(begun.ref)
        with self.ledger(None) as ledger:
            if ledger.find(begun.ref).status == begun.status:  # Otherwise the fence came in between.
                ledger.update(after)
            outcome = Outcome(ledger.find(begun.ref), ledger.now, declined)
        if work != "release" and outcome.reservation.unfinished == "release":
            return self._attempt(outcome)._replace(refusal=declined)
        return outcome

    def _perform(self, work: Work, begun: Reservation) -> None:
        backend, ref, terms = self._backend, begun.ref, begun.terms
        assert terms and begun.held_until
        if work == "hold" and backend.hold:
            backend.hold(ref, terms, begun.held_until)
        elif work == "release" and backend.release:
            backend.release(ref)
        elif work in ("confirm", "cancel") and (found := backend.find(ref)) != _DONE[work]:
            if found == "cancelled":
                raise Declined("The provider has withdrawn this reservation.")
            try:
                (backend.book if work == "confirm" else backend.cancel)(ref, terms)
            except Declined:
                # An earlier attempt may have landed since the look-up, and be the cause of the no.
                if backend.find(ref) != _DONE[work]:
                    raise
