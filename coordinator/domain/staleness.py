"""Which offers a workspace's account relies on, and so must have been read lately."""

from collections.abc import Mapping
from datetime import datetime

from coordinator.domain.evaluation import standing_choices
from coordinator.domain.events.setting import OffersUnread
from coordinator.domain.workspace import Workspace
from shared.journal.events import Event


def needs_to_read(state: Workspace) -> list[str]:
    """A booking or a hold vouches for its own offer, unless a proposal wants another."""
    if state.is_committing:
        return []
    ours = {each.need: each.offer for each in state.reservations.values() if each.status != "releasing"}

    def relies_on_listing(need: str) -> bool:
        chosen = (proposal.choices.get(need) for proposal in state.proposals.values())
        is_open = need not in ours and (not state.has_committed or need in state.shortfalls)
        return (
            is_open
            or need in state.unread
            or any(offer and not offer.standing and offer != ours.get(need) for offer in chosen)
        )

    return [need.id for need in state.scenario.needs if need.providers and relies_on_listing(need.id)]


def at_rest(state: Workspace) -> set[str]:
    """The needs that stay as they stand in every proposal. Nothing is claimed of what they have on sale."""
    changed = {
        need
        for proposal in state.proposals.values()
        for need, offer in proposal.choices.items()
        if not offer.standing
    }
    return standing_choices(state).keys() - changed - state.unread.keys()


def unread(state: Workspace, read_at: Mapping[str, datetime]) -> list[Event]:
    """It is journalled once, however long the provider stays away."""
    news = {need: at for need, at in read_at.items() if need not in state.unread}
    return [OffersUnread(read_at=news)] if news else []
