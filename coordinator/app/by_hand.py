"""The person picks an offer in the plan that they are looking at, with no draft to start first."""

from coordinator.app.services import WorkspaceCall
from coordinator.domain.approving import commit_unsettled
from coordinator.domain.evaluation import starting_point
from coordinator.domain.proposing import find_offer, propose, refuse_if_locked
from coordinator.domain.workspace import Proposal, Workspace
from shared.journal.events import Event


def choose(call: WorkspaceCall, need: str, offer: str, provider: str | None) -> Proposal:
    """A new draft of things as they are, with this one offer changed."""

    def decide(state: Workspace) -> list[Event]:
        if refusal := commit_unsettled(state):
            raise refusal
        chosen = find_offer(state, need, offer, provider)
        refuse_if_locked(state, need, chosen)
        return propose(state, "plan", "By hand", starting_point(state) | {need: chosen})

    return call.change(decide).fresh_proposals[-1]
