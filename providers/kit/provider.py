"""The life of a ref: held, confirmed, fenced or cancelled. Needs no web server and no real clock."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import datetime, timedelta

from providers.kit import refusals
from providers.kit.ledger import Ledger, Reservation, has_protocol_1_key, stored_key
from providers.kit.mandates import check_claims, check_details, fee_to_charge
from providers.kit.outcome import Outcome
from providers.kit.stock import Stock, choose
from shared.protocol.batch import BATCH
from shared.protocol.messages import (
    CANCEL_TERMS,
    DETAILS,
    HOLD_SECONDS,
    KEY_AUDIENCE,
    Action,
    CancelBooking,
    ConfirmHold,
    DetailsSchema,
    HoldOffer,
    Mandate,
    Manifest,
    ReleaseHold,
    Ticket,
    audience,
)
from shared.protocol.offers import Offer, Query, Resource
from shared.protocol.signing import BadSignature, SigningKey, Verifier
from shared.protocol.summary import OFFER_SUMMARY, OfferSummary
from shared.refusal import Refusal
from shared.sqlite import Sqlite
from shared.times import Clock, real_clock

Step = Callable[[Ledger, Reservation], Reservation]


class Provider(ABC):
    def __init__(
        self,
        name: str,
        db: Sqlite,
        trusted_key: Callable[[], Verifier],
        *,
        clock: Clock = real_clock,
        key: SigningKey | None = None,
        hold_seconds: float = HOLD_SECONDS,
        details: DetailsSchema | None = None,
        nudge: Callable[[str], None] = lambda ref: None,
    ) -> None:
        """`db` has the kit's `ledger.MIGRATIONS`; `trusted_key` gives the coordinator's."""
        self.name = name
        self.db = db
        self.clock = clock
        self.key = key or stored_key(db)
        self.resources: Callable[[str | None], Sequence[Resource]] | None = None
        """For a provider that knows resources. It gets the sandbox."""
        self.summary: Callable[[str | None], OfferSummary] | None = None
        """For a provider that can say in brief what it sells. It gets the sandbox."""
        self.details = details
        self.capabilities = [KEY_AUDIENCE, CANCEL_TERMS, BATCH]
        self.nudge = nudge
        """Call it with a ref whose booking was withdrawn or changed, for the coordinator to look at once."""
        self._hold_time = timedelta(seconds=hold_seconds)
        self.audiences = {audience(name, self.key.public.text)}
        if has_protocol_1_key(db):  # Workspaces that pinned it then know nothing of its capabilities.
            self.audiences.add(name)
        self._trusted_key = trusted_key

    def manifest(self, title: str) -> Manifest:
        optional = {DETAILS: self.details, OFFER_SUMMARY: self.summary}
        return Manifest(
            protocol=2,
            name=self.name,
            title=title,
            key=self.key.public.text,
            capabilities=(*self.capabilities, *(name for name, has in optional.items() if has)),
            details=self.details,
        )

    @abstractmethod
    def on_sale(self, sandbox: str | None, query: Query | None = None) -> Sequence[Stock]:
        """At least the offers that match the query, with the units that are free now."""

    def on_sale_to(self, sandbox: str | None, query: Query, holding: Sequence[str]) -> Sequence[Stock]:
        """A caller's own holds must not hide from it the other offers that draw on the same units."""
        if not holding:
            return self.on_sale(sandbox, query)
        own: Counter[str | None] = Counter()
        with self.ledger(sandbox) as ledger:  # First, so that a hold released meanwhile is not missed twice.
            for found in map(ledger.find, set(holding)):
                if found.terms and found.status == "held":
                    own[found.pool] += found.terms.quantity
        on_sale = self.on_sale(sandbox, query)
        return [replace(entry, units=entry.units + own[entry.pool]) for entry in on_sale]

    @abstractmethod
    def hold(self, sandbox: str | None, request: HoldOffer) -> Outcome:
        """Runs `reserve` as a step."""

    @abstractmethod
    def carry_out(self, ledger: Ledger, approved: Reservation, action: Action) -> Reservation:
        """Book or cancel, in the transaction whose checks have just passed."""

    @contextmanager
    def ledger(self, sandbox: str | None) -> Iterator[Ledger]:
        with self.db.transaction() as connection:
            yield Ledger(connection, sandbox, self.clock())

    def step(self, sandbox: str | None, ref: str, decide: Step) -> Outcome:
        """One transaction on one ref. A refusal is an outcome too, so what led to it is kept."""
        with self.ledger(sandbox) as ledger:
            try:
                return Outcome(decide(ledger, ledger.find(ref)), ledger.now)
            except Refusal as refusal:
                return Outcome(ledger.find(ref), ledger.now, refusal)

    def reserve(
        self, ledger: Ledger, found: Reservation, request: HoldOffer, free: Callable[[], Sequence[Stock]]
    ) -> Reservation:
        self.check_fence(found)
        if self.check_ref(found, request):
            if found.status == "expired":
                raise refusals.hold_expired()
            return found
        chosen = choose(free(), request.offer, request.quantity)
        terms, until = chosen.terms(request.quantity), ledger.now + self._hold_time
        self.check_start(ledger, terms)
        hashed = terms.terms_hash()
        held = Reservation(request.ref, "held", terms, hashed, chosen.pool, until, held_hash=hashed)
        return ledger.save(held)

    def confirm(self, sandbox: str | None, request: ConfirmHold) -> Outcome:
        verdict = self._verdict(request.mandate)

        def decide(ledger: Ledger, found: Reservation) -> Reservation:
            self.check_fence(found)
            self.check_mandate(verdict, "confirm", ledger, found)
            if found.status == "confirmed" or found.unfinished in ("confirm", "cancel"):
                return found
            if found.terms is None or found.status == "pending":
                raise refusals.no_hold()
            if found.status == "expired":
                raise refusals.hold_expired()
            self.check_start(ledger, found.terms)
            approved = replace(found, mandate=request.mandate, details=request.details)
            if isinstance(verdict, Mandate):
                check_details(verdict, request.details, self.details)
                approved = self.check_epoch(verdict, ledger, approved)
            return self.carry_out(ledger, approved, "confirm")

        return self.step(sandbox, request.ref, decide)

    def cancel(self, sandbox: str | None, request: CancelBooking) -> Outcome:
        verdict = self._verdict(request.mandate)

        def decide(ledger: Ledger, found: Reservation) -> Reservation:
            if found.terms is None and request.terms:
                found = found.with_terms(request.terms)  # The mandate vouches for them, or is refused.
            self.check_mandate(verdict, "cancel", ledger, found)
            if found.status == "cancelled" or found.unfinished == "cancel":
                return found
            if found.status != "confirmed":
                raise refusals.not_booked()
            fee = fee_to_charge(
                found, verdict.fee if isinstance(verdict, Mandate) else 0, self.terms_time(ledger)
            )
            return self.carry_out(ledger, replace(found, cancel_mandate=request.mandate, fee=fee), "cancel")

        return self.step(sandbox, request.ref, decide)

    def status(self, sandbox: str | None, ref: str) -> Outcome:
        return self.step(sandbox, ref, lambda ledger, found: found)

    def release(self, sandbox: str | None, request: ReleaseHold) -> Outcome:
        return self.step(sandbox, request.ref, self.close)

    def close(self, ledger: Ledger, found: Reservation) -> Reservation:
        is_open = found.status in ("none", "held", "expired")
        return ledger.save(replace(found, status="released")) if is_open else found

    def verified(self, token: str) -> Mandate | None:
        verdict = self._verdict(token)
        return verdict if isinstance(verdict, Mandate) else None

    def check_ticket(self, token: str, purpose: str) -> None:
        with suppress(BadSignature):
            ticket = self._trusted_key().verify(token, Ticket)
            is_ours = ticket.purpose == purpose and ticket.audience in self.audiences
            if is_ours and self.clock() < ticket.expires_at:
                return
        raise refusals.ticket_invalid()

    def _verdict(self, token: str) -> Mandate | Refusal:
        """Slow, and may fetch the key, so it runs before the write lock is taken."""
        try:
            return self._trusted_key().verify(token, Mandate)
        except BadSignature:
            return refusals.mandate_invalid("is not signed by the coordinator that this provider trusts")
        except Refusal as refusal:
            return refusals.coordinator_unreachable(refusal.message)

    def terms_time(self, ledger: Ledger) -> datetime:
        """The moment by which a booking's cancellation terms are read."""
        return ledger.now

    @abstractmethod
    def check_start(self, ledger: Ledger, terms: Offer) -> None:
        """Refuses what it is too late to hold or book."""

    def epoch(self) -> str | None:
        """None where fences and bookings are in one database, so that a restore cannot part them."""
        return None

    def check_epoch(self, mandate: Mandate, ledger: Ledger, approved: Reservation) -> Reservation:
        return approved

    def check_fence(self, found: Reservation) -> None:
        if found.status in ("released", "cancelled"):
            raise refusals.fenced()

    def check_ref(self, found: Reservation, request: HoldOffer) -> bool:
        """Whether this hold repeats the ref's first. One that asks for anything else is refused."""
        if found.terms and (found.terms.id, found.terms.quantity) != (request.offer, request.quantity):
            raise refusals.ref_mismatch()
        return found.terms is not None or found.status == "confirmed"

    def check_mandate(
        self, mandate: Mandate | Refusal, action: Action, ledger: Ledger, found: Reservation
    ) -> None:
        if isinstance(mandate, Refusal):
            raise mandate
        if mandate.audience not in self.audiences:
            raise refusals.mandate_invalid("names another audience")
        expected: dict[str, object] = {"action": action, "sandbox": ledger.sandbox, "ref": found.ref}
        if terms_hash := found.held_hash if action == "confirm" else found.terms_hash:
            expected["terms_hash"] = terms_hash
        if action == "confirm":
            expected["fee"] = 0
        check_claims(mandate, expected)
        # A repeat does no work, so it gets its answer however late it comes.
        is_repeat = found.status == ("confirmed" if action == "confirm" else "cancelled")
        if ledger.now >= mandate.expires_at and not is_repeat:
            raise refusals.mandate_expired()
