"""Which of a workspace's events are worth telling someone who is not looking at it."""

from typing import Literal

from coordinator.domain.events.committing import CommitFinished, StepAuthorised
from coordinator.domain.workspace import Workspace
from shared.journal.approvals import ApprovalEnded, ApprovalGranted, ApprovalRequested
from shared.journal.events import Event

News = Literal[
    "approval_requested",
    "approved",
    "approval_ended",
    "awaited",
    "committed",
    "partial",
    "withdrawn",
    "changed",
]
_SURPRISES: dict[str, News] = {
    "withdrawn": "withdrawn",
    "missing": "withdrawn",
    "changed": "changed",
    "turned_up": "changed",
}


def news_of(state: Workspace, seq: int, event: Event) -> News | None:
    """`state` is at that entry, or later."""
    match event:
        case ApprovalRequested():
            return "approval_requested"
        case ApprovalGranted():
            return "approved"
        case ApprovalEnded():
            return "approval_ended"
        case StepAuthorised(by_hand=True):
            return "awaited"
        case CommitFinished():
            return event.outcome
    return _SURPRISES.get(state.surprises.get(seq, ""))
