"""The way out of a step whose provider does not answer."""

from typing import NamedTuple

from coordinator.app.services import WorkspaceCall
from coordinator.domain.reservation import Reservation


class Unknown(NamedTuple):
    step: Reservation
    command: str
    """Set only where it takes the terminal."""


def unknown_steps(call: WorkspaceCall) -> list[Unknown]:
    state, services = call.state, call.services

    def command(step: Reservation) -> str:
        if services.guard.method(call.caller.person, state.is_real(step.offer)) != "terminal":
            return ""
        return services.settings.command(
            f'settle {state.id} {step.need} --not-booked --reason "How you know"'
        )

    return (
        [] if state.is_busy else [Unknown(step, command(step)) for step in state.doubts if not step.by_hand]
    )
