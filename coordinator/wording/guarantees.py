"""What a provider can promise, where that is less than a hold and exactly one booking."""

from coordinator.domain.plan import Plan
from coordinator.domain.workspace import Workspace
from shared.protocol.messages import Guarantee

GUARANTEES: dict[Guarantee, str] = {
    "held": "",
    "unheld": "It is booked exactly once, but nothing is held there, so the slot may go before the commit.",
    "at_most_once": "Nothing is held there, and a booking is tried only once. If no answer comes, you must "
    "ask the provider and settle it by hand; that booking can then be cancelled only with the provider.",
    "by_hand": "Nothing is held or booked for you: you book it yourself, and record the result.",
}
UNWATCHED = "A booking cannot be looked up there, so if the provider withdraws it, that goes unnoticed."


def shortcomings(guarantee: Guarantee, watched: bool) -> str:
    return f"{GUARANTEES[guarantee]} {'' if watched else UNWATCHED}".strip()


def weaker_guarantees(state: Workspace, plan: Plan) -> list[str]:
    return [
        f"{state.label(step.need)}, at {state.providers[step.offer.provider].title}: {words}"
        for step in plan.confirms
        if (words := shortcomings(step.guarantee, state.providers[step.offer.provider].watched))
    ]
