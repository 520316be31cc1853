"""Who did something, and whose approval is still needed."""

from coordinator.domain.countersigning import two_needed
from coordinator.domain.workspace import Workspace


def second_approval(state: Workspace) -> str:
    needed = two_needed(state)
    if needed is None:
        return ""
    limit, first = needed
    rule = f"This is not within the spending limit of {limit.text}, so"
    if first is None:
        return f"{rule} two people must approve it, and one of them must be {limit.approver}."
    other = "a second person" if first.person == limit.approver else limit.approver
    return f"{rule} it needs two approvals. {first.person} has approved; it now waits for {other}."
