"""Decisions about a request that is above a spending limit."""

from typing import NamedTuple

from coordinator.domain.events.people import ApprovalEndorsed, LimitStated
from coordinator.domain.spending import Endorsement, Limit
from coordinator.domain.workspace import Workspace
from shared.journal.approvals import ApprovalGranted
from shared.journal.events import Event
from shared.refusal import Refusal


class TwoNeeded(NamedTuple):
    limit: Limit
    first: Endorsement | None

    def awaits(self, person: str) -> bool:
        """Whether their approval would count: two people must give it, and one is the limit's approver."""
        if self.first is None:
            return True
        return person != self.first.person and self.limit.approver in (person, self.first.person)


def state_limit(state: Workspace, limit: Limit) -> list[Event]:
    """Once for each request, so that it is decided under one limit."""
    request = state.pending
    if request is None or request.status != "open" or request.id in state.limits:
        return []
    return [LimitStated(approval=request.id, limit=limit)]


def two_needed(state: Workspace) -> TwoNeeded | None:
    request = state.pending
    if request is None or request.status != "open" or state.run is None:
        return None
    limit = state.limits.get(request.id)
    if limit is None or not limit.is_exceeded_by(state.run.plan):
        return None
    return TwoNeeded(limit, state.endorsements.get(request.id))


def count(state: Workspace, events: list[Event], person: str) -> list[Event]:
    """What this person's approval comes to: all that is needed, the first of two, or nothing new."""
    needed = two_needed(state)
    if needed is None:
        return events
    [granted] = events
    assert isinstance(granted, ApprovalGranted)
    if needed.first is None:
        return [ApprovalEndorsed(**granted.model_dump(exclude={"expires_at"}))]
    if needed.first.all_or_nothing != granted.all_or_nothing:
        scope = "as" if needed.first.all_or_nothing else "but not as"
        message = f"{needed.first.person} approved it {scope} all or nothing."
        raise Refusal("already_approved", message, "Approve it in the same way, or reject it.")
    return [granted] if needed.awaits(person) else []
