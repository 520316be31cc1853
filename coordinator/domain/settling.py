"""The person's way out of a step whose provider does not say what became of it."""

from coordinator.domain.events.settling import SettledByHand
from coordinator.domain.reservation import Reservation
from coordinator.domain.workspace import Workspace
from shared.journal.approvals import How
from shared.journal.events import Event
from shared.models import Json
from shared.refusal import Refusal


def unknown_step(state: Workspace, need: str) -> Reservation:
    doubts = [each for each in state.doubts if not each.by_hand]
    if found := next((each for each in doubts if each.need == need), None):
        return found
    others = ", ".join(each.need for each in doubts[:20])
    fix = f"Unknown: {others}." if others else "No step is unknown, so there is nothing to settle."
    raise Refusal("not_unknown", f"{need!r} has no step whose outcome is unknown.", fix)


def settle(
    state: Workspace, step: Reservation, booked: bool, reason: str, how: How, proof: Json | None
) -> list[Event]:
    """`step` is the one that the person decided on. Its provider may have answered since."""
    now = unknown_step(state, step.need)
    if (now.ref, now.mandate) != (step.ref, step.mandate):
        raise Refusal("not_unknown", "That step has just been settled.", "Look at what is unknown now.")
    offer = step.offer
    return [
        SettledByHand(
            ref=step.ref,
            provider=offer.provider,
            title=offer.title,
            booked=booked,
            reason=reason,
            how=how,
            proof=proof,
        )
    ]
