"""An order as pretix reports it."""

from decimal import Decimal
from typing import Literal

from pydantic import BaseModel

from providers.connectors.pretix.tickets import Position
from providers.kit import Found, Offer
from shared.canonical import sha256
from shared.models import Json
from shared.money import major_units

# pretix refuses I and O in a code, and reads 2, 4, 5 and 6 as letters when staff search for one.
_HEX_TO_CODE = str.maketrans("0123456789abcdef", "ACDEFGHJKLMNPQRT")


def code_for(ref: str) -> str:
    """The same for every attempt. pretix takes a code only once, so a ref never has two orders."""
    return sha256(ref.encode())[:16].translate(_HEX_TO_CODE)


class Line(BaseModel):
    item: int
    variation: int | None
    subevent: int | None
    checkins: list[Json]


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

    @property
    def state(self) -> Found:
        # Cancelled with a fee, an order loses its positions but stays paid, or even payable.
        if self.status == "c" or not self.positions:
            return "cancelled"
        return "confirmed" if self.status == "p" else "none"

    @property
    def manual_payments(self) -> list[Payment]:
        """Those that mark_paid records, and that have not been refunded."""
        refunded = {refund.payment for refund in self.refunds}
        recorded = [each for each in self.payments if (each.state, each.provider) == ("confirmed", "manual")]
        return [each for each in recorded if each.local_id not in refunded]

    def has_terms(self, terms: Offer) -> bool:
        lines = [Position(line.item, line.variation, line.subevent) for line in self.positions]
        same_price = self.total == major_units(terms.price, terms.currency)
        return same_price and lines == [Position.of(terms)] * terms.quantity
