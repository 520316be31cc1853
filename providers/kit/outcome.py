"""What a step on a ref came to."""

from datetime import datetime
from typing import NamedTuple

from providers.kit.ledger import Reservation
from shared.refusal import Refusal


class Outcome(NamedTuple):
    """A ref as its transaction left it, and the time read inside that transaction."""

    reservation: Reservation
    at: datetime
    refusal: Refusal | None = None
    is_catching_up: bool = False
    """A booking is, or may be, too recent for the business's records to show it."""

    @property
    def fee(self) -> int | None:
        return self.reservation.fee if self.reservation.status == "cancelled" else None
