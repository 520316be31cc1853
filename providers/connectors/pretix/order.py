"""An order as pretix reports it."""

from decimal import Decimal
from typing import Literal

from pydantic import BaseModel

from providers.connectors.pretix.pricing import to_minor
from providers.connectors.pretix.tickets import Position
from providers.kit import Found, Offer
from shared.canonical import sha256
from shared.models import Json

# pretix refuses I and O in a code, and reads 2, 4, 5 and 6 as letters when staff search for one.
_HEX_TO_CODE = str.maketrans("0123456789abcdef", "ACDEFGHJKLMNPQRT")
HELD = "planpact_held"
"""In an order's `api_meta` until it is booked, so that a hold which staff mark as paid is no booking."""


def code_for(ref: str) -> str:
    """The same for every attempt. pretix takes a code only once, so a ref never has two orders."""
    return sha256(ref.encode())[:16].translate(_HEX_TO_CODE)


class Line(BaseModel):
    item: int
    variation: int | None
    subevent: int | None
    checkins: list[Json]

    @property
    def position(self) -> Position:
        return Position(self.item, self.variation, self.subevent)


class Payment(BaseModel):
    local_id: int
    state: str
    provider: str | None
    amount: Decimal


class Refund(BaseModel):
    payment: int | None


class Order(BaseModel):
    code: str
    status: Literal["n", "p", "e", "c"]
    """Pending, paid, expired or cancelled."""
    total: Decimal
    require_approval: bool
    positions: list[Line]
    payments: list[Payment]
    refunds: list[Refund]
    email: str | None = None
    api_meta: Json = {}

    @property
    def state(self) -> Found:
        # Cancelled with a fee, an order loses its positions but stays paid, or even payable.
        if self.status == "c" or not self.positions:
            return "cancelled"
        # A booking that staff make dearer is pending again, for the difference.
        paid = [each.amount for each in self._kept_payments]
        is_paid = self.status == "p" or (self.status == "n" and paid and sum(paid) < self.total)
        return "confirmed" if is_paid and not self.api_meta.get(HELD) else "none"

    @property
    def is_open(self) -> bool:
        return self.status == "n" and self.state == "none"

    @property
    def _kept_payments(self) -> list[Payment]:
        refunded = {refund.payment for refund in self.refunds}
        return [each for each in self.payments if each.state == "confirmed" and each.local_id not in refunded]

    @property
    def manual_payments(self) -> list[Payment]:
        """Those that mark_paid records, and that have not been refunded."""
        return [each for each in self._kept_payments if each.provider == "manual"]

    def has_terms(self, terms: Offer) -> bool:
        same_price = to_minor(self.total, terms.currency) == terms.price
        return (
            same_price and [line.position for line in self.positions] == [Position.of(terms)] * terms.quantity
        )
