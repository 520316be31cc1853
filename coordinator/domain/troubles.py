"""Where what is booked is not what the person decided, need by need."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from coordinator.domain.progress import StepState, step_states
from coordinator.domain.reservation import Reservation
from coordinator.domain.workspace import Intent, Surprise, Workspace
from shared.protocol.offers import Offer


class Trouble(NamedTuple):
    kind: (
        Literal[
            "not_booked",
            "not_changed",
            "not_cancelled",
            "surplus",
            "outgrown",
            "need_removed",
            "booking_unknown",
            "cancel_unknown",
            "booking_awaited",
            "cancel_awaited",
        ]
        | Surprise
    )
    need: str
    offer: Offer
    """What was to be booked or cancelled."""
    cause: str | None
    """None if its step was never sent."""
    stands: Offer | None = None
    """The booking that a failed change left in place."""

    @property
    def is_unknown(self) -> bool:
        return self.is_awaited or self.kind in ("booking_unknown", "cancel_unknown")

    @property
    def is_of_a_step(self) -> bool:
        """Rather than of a provider's own doing, or of a change to the need."""
        failed = ("not_booked", "not_changed", "not_cancelled", "surplus")
        return self.kind in (*failed, "booking_unknown", "cancel_unknown")

    @property
    def is_awaited(self) -> bool:
        """Nothing has gone wrong: the person is to do it by hand."""
        return self.kind in ("booking_awaited", "cancel_awaited")


def troubles_of(state: Workspace) -> list[Trouble]:
    """A need that a commit is still working on is in trouble only once its step is in doubt or has failed."""
    steps = step_states(state, state.run) if state.run and state.is_committing else []
    under_way, doubts = {each.step.need for each in steps}, state.doubts
    booked = {need: each.offer for need, each in state.bookings.items()}
    troubles = [trouble for each in steps for trouble in _of_step(state, each, booked.get(each.step.need))]
    troubles += [
        Trouble(
            "cancel_unknown" if each.is_booked else "booking_unknown", each.need, each.offer, each.doubt or ""
        )
        for each in doubts
        if not (each.by_hand or any(step.reservation is each for step in steps))
    ]
    troubles += [
        Trouble("cancel_awaited" if each.is_booked else "booking_awaited", each.need, each.offer, "")
        for each in state.awaited
    ]
    troubles += [
        _shortfall(need, intent, booked.get(need))
        for need, intent in state.shortfalls.items()
        if need not in under_way or intent.surprise
    ]
    troubles += [
        _unwanted(state, each, each.need in booked)
        for each in state.surplus
        if each.need not in under_way and each not in doubts
    ]
    # What failed comes before what was only held back, or taken back, because of that failure.
    return sorted(troubles, key=lambda each: each.cause is None or each.kind == "taken_back")


def _of_step(state: Workspace, each: StepState, booked: Offer | None) -> Iterator[Trouble]:
    step, is_confirm = each.step, each.step.action == "confirm"
    if each.status == "unknown":
        yield Trouble("booking_unknown" if is_confirm else "cancel_unknown", step.need, step.offer, each.note)
    elif step.need in state.intents and state.intents[step.need].surprise:
        return
    elif each.status == "failed" and is_confirm:
        yield _shortfall(step.need, Intent(step.offer, each.note), booked)
    elif each.status == "failed":
        is_replaced = step.need in state.intents and state.intents[step.need].offer is not None
        yield Trouble("surplus" if is_replaced else "not_cancelled", step.need, step.offer, each.note)


def _unwanted(state: Workspace, booking: Reservation, is_replaced: bool) -> Trouble:
    need, cause = booking.need, booking.failure.message if booking.failure else None
    if state.fits(booking) or is_replaced:
        return Trouble("surplus", need, booking.offer, cause)
    return Trouble(
        "outgrown" if state.scenario.find(need) else "need_removed", need, booking.offer, cause or ""
    )


def _shortfall(need: str, intent: Intent, booked: Offer | None) -> Trouble:
    if intent.offer is None:
        assert booked
        return Trouble("not_cancelled", need, booked, intent.failure)
    if intent.surprise:
        return Trouble(intent.surprise, need, intent.offer, intent.failure, booked)
    return Trouble("not_changed" if booked else "not_booked", need, intent.offer, intent.failure, booked)
