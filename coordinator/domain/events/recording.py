"""What the person reports of a booking that they make or cancel themselves."""

from dataclasses import replace
from datetime import timedelta
from typing import Literal

from coordinator.domain.events.answers import put
from coordinator.domain.reservation import FELL_THROUGH, Failure, Reservation
from coordinator.domain.workspace import Workspace
from shared.journal.approvals import How
from shared.journal.events import Change, Event, Stamp
from shared.models import Json

Outcome = Literal["booked", "fell_through", "cancelled", "not_cancelled"]
SAID: dict[Outcome, str] = {
    "booked": "is booked",
    "fell_through": "fell through",
    "cancelled": "is cancelled",
    "not_cancelled": "could not be cancelled",
}


class RecordedByHand(Event):
    ref: str
    provider: str
    title: str
    outcome: Outcome
    confirmation: str = ""
    note: str = ""
    how: How
    proof: Json | None = None
    renewed_seconds: int = 0
    """If the commit was waiting for this, how much longer its approval now lasts."""

    def apply(self, state: Workspace, stamp: Stamp) -> None:
        put(state, stamp, self, replace(self._moved(state.reservations[self.ref]), doubt=None))
        if self.renewed_seconds and state.approval:
            until = stamp.at + timedelta(seconds=self.renewed_seconds)
            state.approval = replace(state.approval, expires_at=until)

    def _moved(self, before: Reservation) -> Reservation:
        if self.outcome == "booked":
            return replace(before, status="booked", confirmation=self.confirmation or None)
        if self.outcome == "cancelled":
            return replace(before, status="cancelled", fee=before.approved_fee)
        message = f"The person says that it {SAID[self.outcome]}" + (f": {self.note}" if self.note else ".")
        if self.outcome == "not_cancelled":
            return replace(before, status="booked", failure=Failure(code="not_cancelled", message=message))
        status: Literal["cancelled", "released"] = "cancelled" if before.is_booked else "released"
        return replace(before, status=status, failure=Failure(code=FELL_THROUGH, message=message))

    def describe(self) -> Change:
        more = "".join(
            [f", as {self.confirmation}" * bool(self.confirmation), f": {self.note}" * bool(self.note)]
        )
        return Change(f"Recorded that “{self.title}” {SAID[self.outcome]}{more}", after=self.outcome)
