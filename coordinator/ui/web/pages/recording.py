"""What the person has to book or cancel themselves, and what they have booked so."""

from typing import NamedTuple

from coordinator.app.services import WorkspaceCall
from coordinator.domain.recording import sets_off_real_steps
from coordinator.domain.reservation import Reservation


class Errand(NamedTuple):
    step: Reservation
    command: str
    """Set only where it takes the terminal."""


def errands(call: WorkspaceCall) -> list[Errand]:
    state, services = call.state, call.services

    def command(step: Reservation) -> str:
        if services.guard.method(call.caller.person, sets_off_real_steps(state, step)) != "terminal":
            return ""
        outcome = "cancelled" if step.is_booked else "booked --code CODE"
        return services.settings.command(f"record {state.id} {step.need} {outcome}")

    return [
        Errand(each, command(each)) for each in state.reservations.values() if each.by_hand and each.approval
    ]
