"""A provider with no interface: its offers are listed, and the person books and cancels by telephone."""

from dataclasses import replace
from datetime import timedelta

from coordinator.dev.chaos.chance import Chance
from coordinator.dev.chaos.evidence import Row
from coordinator.dev.chaos.shops import RealShop
from coordinator.domain.events.recording import Outcome
from coordinator.domain.reservation import Reservation
from coordinator.domain.workspace import PinnedProvider
from shared.models import Json
from shared.tools.envelope import Envelope


class TelephoneShop(RealShop):
    def open(self, chance: Chance, sandbox: str, skew: timedelta) -> None:
        super().open(chance, sandbox, skew)
        self._diary: list[Row] = []
        self._calls: dict[str | None, Outcome] = {}

    @property
    def pinned(self) -> PinnedProvider:
        return super().pinned.model_copy(update={"guarantee": "by_hand"})

    def answer(self, tool: str, arguments: Json) -> Envelope:
        assert "ref" not in arguments, f"{tool} was sent for a step by hand"
        return super().answer(tool, arguments)

    def ring(self, step: Reservation) -> Outcome:
        """The person rings once for each thing that they are asked, however often it takes to record it."""
        if step.mandate not in self._calls:
            has_choice = step.is_booked or step.offer.id != "fee"  # There is enough of that for every need.
            is_refused = self._chance.stormy and has_choice and self._chance.dice.random() < 0.3
            outcome: Outcome
            if step.status == "confirming":
                outcome = "fell_through" if is_refused else "booked"
                self._diary += (
                    [] if is_refused else [Row(step.ref, "confirmed", step.offer, mandate=step.mandate)]
                )
            else:
                outcome = "not_cancelled" if is_refused else "cancelled"
                self._diary = self._diary if is_refused else [_after(step, row) for row in self._diary]
            self._chance.count(f"by hand: {outcome.replace('_', ' ')}")
            self._calls[step.mandate] = outcome
        return self._calls[step.mandate]

    def rows(self) -> list[Row]:
        return self._diary


def _after(cancel: Reservation, row: Row) -> Row:
    cancelled = replace(row, status="cancelled", cancel_mandate=cancel.mandate, fee=cancel.approved_fee)
    return cancelled if row.ref == cancel.ref else row
