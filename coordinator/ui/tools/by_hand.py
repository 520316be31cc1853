"""The person's short cuts: a draft of their own, and a title of their own."""

from pydantic import Field

from coordinator.app import by_hand
from coordinator.app.services import WorkspaceCall
from coordinator.ui.tools import inputs
from shared.models import Id, Label
from shared.tools.dispatch import Write
from shared.tools.envelope import Reply
from shared.tools.registry import Toolset

tools = Toolset[WorkspaceCall]()


class ChooseOffer(Write, inputs.OfNeed):
    offer: Id
    provider: Id | None = Field(default=None, description="Only if two providers use that offer id.")


@tools.add("Choose an offer", human_only=True, targets=inputs.needs)
def choose_offer(call: WorkspaceCall, arguments: ChooseOffer) -> Reply:
    """Start a proposal that differs from the current plan in this one offer. Books nothing."""
    name = by_hand.choose(call, arguments.need, arguments.offer, arguments.provider).id
    return Reply(f"Proposal {name} is a draft with your choice.", {"proposal_id": name})


class Rename(Write):
    title: Label = Field(description="Not blank.")


@tools.add("Rename the workspace", human_only=True)
def rename_workspace(call: WorkspaceCall, arguments: Rename) -> Reply:
    """Give the workspace another title. No approval is affected."""
    by_hand.rename(call, arguments.title)
    return Reply(f"It is now called “{call.state.scenario.title}”.")
