"""The calls that providers owe an answer to, across everyone's workspaces. It tells nothing of any plan."""

from datetime import datetime
from typing import NamedTuple

from coordinator.domain.reservation import NEXT_CALL
from coordinator.domain.workspace import Workspace
from shared.journal.store import Store


class Stuck(NamedTuple):
    provider: str
    workspace: str
    may_be_booked: bool
    last_heard: datetime | None


def stuck_calls(store: Store[Workspace]) -> list[Stuck]:
    """A workspace that owes a call is always due, so no other is loaded."""
    return [
        Stuck(each.offer.provider, workspace, each.approval is not None, each.heard_at)
        for workspace in sorted(store.journal.due(store.clock().timestamp()))
        for each in store.load(workspace).reservations.values()
        if each.doubt and each.status in NEXT_CALL and not each.by_hand
    ]
