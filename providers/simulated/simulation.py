"""A provider whose whole world is its own database: sandboxes, stock and faults on demand."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, date, datetime, time
from typing import Any

from providers.kit import refusals
from providers.kit.ledger import Ledger, Reservation
from providers.kit.outcome import Outcome
from providers.kit.provider import Provider
from providers.kit.stock import Stock, summary_of
from providers.simulated.changes import change_booking
from providers.simulated.faults import ON_THE_MERITS, Faults
from providers.simulated.sandbox import Sandbox, Seller
from shared.canonical import sha256
from shared.protocol.messages import AT_ONCE, FAULTS, Action, HoldOffer
from shared.protocol.offers import Offer, Query, Resource
from shared.protocol.summary import OfferSummary
from shared.refusal import Refusal

SANDBOX_ID = re.compile(r"[a-z0-9-]{1,40}")


class Simulation(Provider):
    def __init__(self, seller: Seller, *provider: Any, **options: Any) -> None:
        """The other arguments are those of `Provider`."""
        super().__init__(*provider, details=seller.details, **options)
        self.seller = seller
        self.audiences.add(self.name)  # Its mandates name a sandbox, which no real provider accepts.
        self.summary = self._summary
        if seller.resources:
            self.resources = self._resources

    def seed(self, sandbox: str, today: date) -> None:
        """An existing sandbox is left as it is."""
        if not SANDBOX_ID.fullmatch(sandbox):
            fix = "Use up to 40 small letters, digits and hyphens."
            raise Refusal("invalid_input", "That is not a sandbox id.", fix)
        with self.db.transaction() as db:
            db.execute(
                "INSERT OR IGNORE INTO sandboxes VALUES (?, ?, '{}', NULL, '{}')",
                (sandbox, today.isoformat()),
            )

    @contextmanager
    def open(self, sandbox: str | None) -> Iterator[Sandbox]:
        with super().ledger(sandbox) as ledger:
            yield Sandbox(ledger, self.seller)

    @contextmanager
    def ledger(self, sandbox: str | None) -> Iterator[Ledger]:
        """Nothing is said about a ref in a sandbox that does not exist: its booking may be elsewhere."""
        with self.open(sandbox) as opened:
            yield opened.ledger

    def on_sale(self, sandbox: str | None, query: Query | None = None) -> Sequence[Stock]:
        with self.open(sandbox) as opened:
            return opened.free_stock(query)

    def terms_time(self, ledger: Ledger) -> datetime:
        return datetime.combine(Sandbox(ledger, self.seller).today, time.min, UTC)

    def check_start(self, ledger: Ledger, terms: Offer) -> None:
        """A sandbox lives on its own `today`, so nothing in it starts."""

    def _summary(self, sandbox: str | None) -> OfferSummary:
        with self.open(sandbox) as opened:
            own = self.seller.summary
            return own(opened) if own else summary_of(self.seller.stock(opened))

    def _resources(self, sandbox: str | None) -> Sequence[Resource]:
        assert self.seller.resources
        with self.open(sandbox) as opened:
            return self.seller.resources(opened)

    def hold(self, sandbox: str | None, request: HoldOffer) -> Outcome:
        def decide(ledger: Ledger, found: Reservation) -> Reservation:
            ledger.expire_holds()
            opened = Sandbox(ledger, self.seller)
            return self.reserve(ledger, found, request, lambda: opened.free_offer(request.offer))

        return self.step(sandbox, request.ref, decide)

    def carry_out(self, ledger: Ledger, approved: Reservation, action: Action) -> Reservation:
        token = approved.mandate if action == "confirm" else approved.cancel_mandate
        if fault := self.strike(ledger, str(token), ON_THE_MERITS[action]):
            raise self._suffer(fault, ledger, approved)
        if action == "cancel":
            return ledger.save(replace(approved, status="cancelled"))
        code = f"{self.name[:3]}-{sha256(approved.ref.encode())[:6]}".upper()
        return ledger.save(replace(approved, status="confirmed", confirmation=code))

    def _suffer(self, fault: str, ledger: Ledger, found: Reservation) -> Refusal:
        if fault in ("rejected", "cancel-fails"):
            return refusals.rejected("booking" if fault == "rejected" else "cancellation")
        assert found.terms
        ledger.save(replace(found, status="expired", mandate=None, details={}))
        if fault == "slot-lost":
            Sandbox(ledger, self.seller).sell_to_another(found.terms.id)
        elif fault == "price-changed":
            Sandbox(ledger, self.seller).raise_price(found.terms)
        return refusals.hold_expired()

    def trouble(self, sandbox: str | None) -> Faults | None:
        rows = self.db.rows("SELECT trouble FROM sandboxes WHERE id = ?", (sandbox,))
        return Faults.model_validate_json(rows[0][0]) if rows and rows[0][0] else None

    def arm(self, sandbox: str, fault: str | None) -> None:
        """None also ends whatever earlier faults are still doing."""
        if fault is not None and fault not in FAULTS:
            raise Refusal("invalid_input", f"There is no fault {fault!r}.", f"Use: {', '.join(FAULTS)}.")
        if fault in AT_ONCE:
            self.change(sandbox, fault)
            return
        with self.ledger(sandbox) as ledger:
            trouble = (fault and self.trouble(sandbox)) or Faults()
            trouble.armed = fault
            trouble.save(ledger.db, sandbox)

    def change(self, sandbox: str, fault: str, confirmation: str | None = None) -> Offer:
        """Withdraws or moves the booking with this code, or else the latest. Returns its terms."""
        with self.ledger(sandbox) as ledger:
            changed = change_booking(ledger, fault, confirmation)
        self.nudge(changed.ref)
        assert changed.terms
        return changed.terms

    def strike(self, ledger: Ledger, token: str, among: Collection[str]) -> str | None:
        """Only a genuine mandate sets a fault off, so a stray call cannot use it up."""
        trouble = self.trouble(ledger.sandbox)
        mandate = self.verified(token) if trouble else None
        if trouble is None or mandate is None:
            return None
        if fault := trouble.strike(mandate, among, ledger.now):
            trouble.save(ledger.db, ledger.sandbox)
        return fault
