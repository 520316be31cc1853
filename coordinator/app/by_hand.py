"""The person's own touches: an offer picked with no draft to start first, and a title."""

from coordinator.app.services import WorkspaceCall
from coordinator.domain.approving import commit_unsettled
from coordinator.domain.evaluation import starting_point
from coordinator.domain.events.setting import WorkspaceRenamed
from coordinator.domain.proposing import find_offer, propose, refuse_if_locked
from coordinator.domain.workspace import Proposal, Workspace
from shared.journal.events import Event
from shared.refusal import Refusal


def choose(call: WorkspaceCall, need: str, offer: str, provider: str | None) -> Proposal:
    """A new draft of things as they are, with this one offer changed."""

    def decide(state: Workspace) -> list[Event]:
        if refusal := commit_unsettled(state):
            raise refusal
        chosen = find_offer(state, need, offer, provider)
        refuse_if_locked(state, need, chosen)
        return propose(state, "plan", "By hand", starting_point(state) | {need: chosen})

    return call.change(decide).fresh_proposals[-1]


def rename(call: WorkspaceCall, title: str) -> None:
    if not (title := title.strip()):
        raise Refusal("invalid_input", "The title is blank.", "Type a word or two.", {"field": "title"})
    call.change(lambda state: [] if state.scenario.title == title else [WorkspaceRenamed(title=title)])
