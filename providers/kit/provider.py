"""The life of a ref: held, confirmed, fenced or cancelled. Needs no web server and no real clock."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import timedelta

from providers.kit import refusals
from providers.kit.ledger import Ledger, Reservation, stored_key
from providers.kit.outcome import Outcome
from providers.kit.stock import Stock, choose
from shared.protocol.messages import HOLD_SECONDS, Action, HoldOffer, Mandate, WithMandate
from shared.protocol.offers import Resource
from shared.protocol.signing import BadSignature, PublicKey, SigningKey
from shared.refusal import Refusal
from shared.sqlite import Sqlite
from shared.times import Clock, real_clock

Step = Callable[[Ledger, Reservation], Reservation]


class Provider(ABC):
    def __init__(
        self,
        name: str,
        db: Sqlite,
        trusted_key: Callable[[], PublicKey],
        *,
        clock: Clock = real_clock,
        key: SigningKey | None = None,
        hold_seconds: float = HOLD_SECONDS,
    ) -> None:
        """`db` has the kit's `ledger.MIGRATIONS`; `trusted_key` gives the coordinator's."""
        self.name = name
        self.db = db
        self.clock = clock
        self.key = key or stored_key(db)
        self.resources: Callable[[str | None], Sequence[Resource]] | None = None
        """For a provider that knows resources. It gets the sandbox."""
        self._trusted_key = trusted_key
        self._hold_time = timedelta(seconds=hold_seconds)

    @abstractmethod
    def on_sale(self, sandbox: str | None) -> Sequence[Stock]:
        """Every offer, with the units that are free now."""

    def on_sale_to(self, sandbox: str | None, holding: Sequence[str]) -> Sequence[Stock]:
        """A caller's own holds must not hide from it the other offers that draw on the same units."""
        if not holding:
            return self.on_sale(sandbox)
        own: Counter[str | None] = Counter()
        with self.ledger(sandbox) as ledger:  # First, so that a hold released meanwhile is not missed twice.
            for found in map(ledger.find, set(holding)):
                if found.terms and found.status == "held":
                    own[found.pool] += found.terms.quantity
        return [replace(entry, units=entry.units + own[entry.pool]) for entry in self.on_sale(sandbox)]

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
        held = Reservation(request.ref, "held", terms, terms.terms_hash(), chosen.pool, until)
        ledger.add(held)
        return held

    def confirm(self, sandbox: str | None, request: WithMandate) -> Outcome:
        mandate = self.verified(request.mandate)

        def decide(ledger: Ledger, found: Reservation) -> Reservation:
            self.check_fence(found)
            self.check_mandate(mandate, "confirm", ledger, found)
            if found.status == "confirmed" or found.unfinished in ("confirm", "cancel"):
                return found
            if found.terms is None or found.status == "pending":
                raise refusals.no_hold()
            if found.status == "expired":
                raise refusals.hold_expired()
            return self.carry_out(ledger, replace(found, mandate=request.mandate), "confirm")

        return self.step(sandbox, request.ref, decide)

    def cancel(self, sandbox: str | None, request: WithMandate) -> Outcome:
        mandate = self.verified(request.mandate)

        def decide(ledger: Ledger, found: Reservation) -> Reservation:
            self.check_mandate(mandate, "cancel", ledger, found)
            if found.status == "cancelled" or found.unfinished == "cancel":
                return found
            if found.terms is None or found.status != "confirmed":
                raise refusals.not_booked()
            if found.terms.final:
                raise refusals.final_booking()
            return self.carry_out(ledger, replace(found, cancel_mandate=request.mandate), "cancel")

        return self.step(sandbox, request.ref, decide)

    def status(self, sandbox: str | None, ref: str) -> Outcome:
        return self.step(sandbox, ref, lambda ledger, found: found)

    def release(self, sandbox: str | None, ref: str) -> Outcome:
        return self.step(sandbox, ref, self.close)

    def close(self, ledger: Ledger, found: Reservation) -> Reservation:
        released = replace(found, status="released")
        if found.status == "none":
            ledger.add(released)
            return released
        return ledger.update(released) if found.status in ("held", "expired") else found

    def verified(self, token: str) -> Mandate | None:
        """Slow, and may fetch the key, so it runs before the write lock is taken."""
        try:
            return self._trusted_key().verify(token, Mandate)
        except BadSignature:
            return None

    def check_fence(self, found: Reservation) -> None:
        if found.status in ("released", "cancelled"):
            raise refusals.fenced()

    def check_ref(self, found: Reservation, request: HoldOffer) -> bool:
        """Whether this hold repeats the ref's first. One that asks for anything else is refused."""
        if found.terms and (found.terms.id, found.terms.quantity) != (request.offer, request.quantity):
            raise refusals.ref_mismatch()
        return found.terms is not None

    def check_mandate(
        self, mandate: Mandate | None, action: Action, ledger: Ledger, found: Reservation
    ) -> None:
        if mandate is None:
            raise refusals.mandate_invalid("is not signed by the coordinator that this provider trusts")
        expected: dict[str, object] = {
            "action": action,
            "audience": self.name,
            "sandbox": ledger.sandbox,
            "ref": found.ref,
        }
        if found.terms:
            expected["terms_hash"] = found.terms_hash
            expected["fee"] = found.terms.cancel_fee if action == "cancel" else 0
        for field, value in expected.items():
            if getattr(mandate, field) != value:
                raise refusals.mandate_invalid(f"names another {field}")
        # A repeat does no work, so it gets its answer however late it comes.
        is_repeat = found.status == ("confirmed" if action == "confirm" else "cancelled")
        if ledger.now >= mandate.expires_at and not is_repeat:
            raise refusals.mandate_expired()
