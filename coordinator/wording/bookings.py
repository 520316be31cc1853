"""The bookings that stand, named before the person leaves them behind."""

from coordinator.domain.situation import Situation
from shared.words import listed


def bookings_stand(situation: Situation) -> str:
    """Empty if nothing is booked."""
    state = situation.state
    names = [
        f"{state.label(item.need)} (“{item.offer.title}”, {state.providers[item.offer.provider].title})"
        for item in situation.booked
    ]
    return f"{listed(names)} {'stay' if names[1:] else 'stays'} booked." if names else ""


def deletion_question(title: str, standing: str) -> str:
    warning = f"Deleting cancels nothing: {standing} " if standing else ""
    return f"{warning}Delete “{title}” for good, with its journal and receipt?"
