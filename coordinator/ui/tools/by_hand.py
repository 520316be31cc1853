"""The person's short cuts: a draft of their own, a rule tried out, and a title of their own."""

from pydantic import Field

from coordinator.app import by_hand, supposing
from coordinator.app.services import WorkspaceCall
from coordinator.ui.tools import comparing, inputs
from coordinator.wording.needs import changed_offers
from shared.models import Id, Json, Label, Model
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


class TryRule(Model):
    rule: Json = Field(description="The whole rule, as for set_rule.")


@tools.add("Try a rule", human_only=True, read_only=True)
def try_rule(call: WorkspaceCall, arguments: TryRule) -> Reply:
    """Say what the best plan would be with this rule in place of the one with its id. Changes nothing."""
    name = str(arguments.rule.get("id"))
    # Dropping it first keeps a field that the person emptied from being filled in again.
    changes = [{"id": name, "drop": True}] if name in call.state.rules else []
    supposed = supposing.suppose(call, [*changes, arguments.rule], None, (), 1)
    state, best, unsaved = call.state, supposed.then[0].solution, "No rule has changed."
    if not best.found:
        return Reply(comparing.why_none(state, best), {"lines": [unsaved]})
    lines = list(changed_offers(state, supposed.now.choices, best.choices))
    return Reply(comparing.verdict(state, supposed), {"lines": [*lines, unsaved]})


class Rename(Write):
    title: Label = Field(description="Not blank.")


@tools.add("Rename the workspace", human_only=True)
def rename_workspace(call: WorkspaceCall, arguments: Rename) -> Reply:
    """Give the workspace another title. No approval is affected."""
    by_hand.rename(call, arguments.title)
    return Reply(f"It is now called “{call.state.scenario.title}”.")
