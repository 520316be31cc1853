"""Proposes cancelling some bookings, or all."""

from collections.abc import Sequence

from coordinator.app.drafts import propose
from coordinator.app.services import WorkspaceCall
from coordinator.domain import proposing
from coordinator.domain.approving import commit_unsettled, outcome_unknown
from coordinator.domain.evaluation import plan_of
from coordinator.domain.unknown_terms import is_stand_in
from coordinator.domain.workspace import Proposal, Workspace
from shared.refusal import Refusal
from shared.words import listed


def cannot_undo(state: Workspace) -> Refusal | None:
    idle = Refusal("nothing_booked", "Nothing is booked.", "A draft can simply be discarded.")
    if any(each.status == "booked" for each in state.reservations.values()):
        return commit_unsettled(state)
    return outcome_unknown(state) or idle


def undo(call: WorkspaceCall, needs: Sequence[str] | None) -> Proposal:
    state = call.state
    bookings = {each.need: each for each in state.surplus} | state.bookings
    sure = {each.need for each in state.reservations.values() if each.status == "booked"}
    if any(each.need in set(needs or ()) - sure for each in state.doubts) and (
        refusal := outcome_unknown(state)
    ):
        raise refusal
    if unbooked := [need for need in needs or () if need not in bookings]:
        raise Refusal(
            "unknown_target", f"Not booked: {', '.join(unbooked[:5])}.", f"Booked: {', '.join(bookings)}."
        )
    final = [
        state.label(need) for need in needs or bookings if state.cancellation(bookings[need].offer).final
    ]
    choices = proposing.undone_choices(state, needs)
    if not plan_of(state, choices).steps:
        if unknown := [state.label(need) for need in needs or bookings if is_stand_in(bookings[need].offer)]:
            message = f"Without their terms, these cannot be cancelled from here: {listed(unknown)}."
            raise Refusal("terms_unknown", message, "Ask the provider to cancel them.")
        raise Refusal(
            "final_booking", f"These bookings are final: {listed(final)}.", "They cannot be cancelled."
        )
    title = "Undo all that can be undone" if final else "Undo everything"
    if needs:
        title = f"Undo {listed([state.label(need) for need in needs])}"[:150]
    made = propose(call, "undo", title, choices)
    if call.caller.actor == "human":
        call.change(lambda state: proposing.supersede_undos(state, made))
    return made
