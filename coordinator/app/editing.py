"""Working on a proposal that exists: editing, simulating and discarding it."""

from coordinator.app.services import WorkspaceCall
from coordinator.domain import proposing
from coordinator.domain.events.proposing import ProposalDiscarded, ProposalSimulated
from coordinator.domain.workspace import Proposal, Workspace
from shared.journal.drafts import Direction
from shared.journal.events import Event


def choose(call: WorkspaceCall, name: str, need: str, offer: str | None, provider: str | None) -> Proposal:
    """With no offer, the need is cleared."""

    def decide(state: Workspace) -> list[Event]:
        chosen = proposing.find_offer(state, need, offer, provider) if offer else None
        return proposing.edit(state, state.open_proposal(name), need, chosen)

    return call.change(decide).proposals[name]


def step_history(call: WorkspaceCall, name: str, direction: Direction) -> Proposal:
    return call.change(lambda state: proposing.step_history(state.open_proposal(name), direction)).proposals[
        name
    ]


def simulate(call: WorkspaceCall, name: str) -> Proposal:
    call.state = call.services.reader.refresh_facts(call.state)
    simulated = [ProposalSimulated(proposal=name)]
    return call.change(lambda state: [] if state.open_proposal(name).simulated else simulated).proposals[name]


def discard(call: WorkspaceCall, name: str) -> None:
    call.change(lambda state: [ProposalDiscarded(proposal=name)] if name in state.proposals else [])
