"""Tools that change what is needed, and whom it is for."""

from pydantic import Field

from coordinator.app import needs
from coordinator.app.services import WorkspaceCall
from coordinator.app.situations import situation_of
from coordinator.domain.scenario import Need
from coordinator.domain.workspace import Workspace
from coordinator.scenario_file import NeedInput, WrittenDetails
from coordinator.ui.tools import inputs, rows
from coordinator.ui.tools.guidance import OUTGROWN
from coordinator.wording.needs import describe_need
from coordinator.wording.planning import nothing_on_sale
from shared.models import Json
from shared.tools.dispatch import NoInput, Write
from shared.tools.envelope import Reply
from shared.tools.paging import fitting
from shared.tools.registry import Toolset

tools = Toolset[WorkspaceCall]()


class SetNeed(Write):
    need: NeedInput = Field(description="The whole need. A new id adds it; a known id replaces that need.")


class AddNeed(Write):
    need: Json = Field(description="As for set_need, without an id.")


class RemoveNeed(Write, inputs.OfNeed):
    pass


class SetDetails(Write):
    details: WrittenDetails = Field(
        description="Such as name, email, phone and address. Those left out stay; an empty one is removed."
    )


@tools.add("Add or change a need", untrusted=True)
def set_need(call: WorkspaceCall, arguments: SetNeed) -> Reply:
    """Add a need, or replace the one with this id, before or after a commit. Send all of it: get_workspace
    with section `request` shows how each is written now. Bookings that still fit are kept. Nothing is booked
    or cancelled until the person approves a new proposal, and open proposals are discarded."""
    return _need_is_set(call, needs.set_need(call, arguments.need))


@tools.add("Add a need", human_only=True)
def add_need(call: WorkspaceCall, arguments: AddNeed) -> Reply:
    """Add a need under an id made from its label, so that it replaces none."""
    return _need_is_set(call, needs.add_need(call, arguments.need))


def _need_is_set(call: WorkspaceCall, need: Need) -> Reply:
    state = call.state
    data: Json = {"need": need.id, "offers": len(state.listings.get(need.id, ()))}
    summary = f"The need is set: {describe_need(state, need)}. {nothing_on_sale(state, [need.id])}"
    data |= _consequences(state, need.id)
    is_outgrown = "still_booked_until_approved" in data and "repair" in situation_of(state).moves
    hint = OUTGROWN if is_outgrown and call.caller.actor == "agent" else ""
    return Reply(f"{summary.strip()} {hint}".strip(), data)


@tools.add("Remove a need", untrusted=True)
def remove_need(call: WorkspaceCall, arguments: RemoveNeed) -> Reply:
    """Take a need out of the plan. Its booking stands until the person approves a proposal that cancels it.
    Rules that name it stay as they are, and treat it as left out. Open proposals are discarded."""
    needs.remove_need(call, arguments.need)
    state, need = call.state, arguments.need
    naming = [name for name, (rule, _) in state.rules.items() if need in rule.named_needs]
    data = rows.present({"need": need, "rules_that_name_it": naming[:10]})
    return Reply(f"{state.label(need)} is no longer needed.", data | _consequences(state, need))


@tools.add("Say whom it is for", untrusted=True)
def set_details(call: WorkspaceCall, arguments: SetDetails) -> Reply:
    """Give the details that bookings are made under. Ask the person; never make them up. Each provider gets
    only those it asks for, and only once the person has approved. Bookings already made are not changed."""
    needs.set_details(call, arguments.details)
    state = call.state
    unchanged = " Bookings already made keep the details that they were made with." if state.bookings else ""
    data = {"given": list(state.scenario.details)} | rows.missing_row(situation_of(state))
    return Reply(f"The details are set.{unchanged}", data)


@tools.add("Save as a scenario file", human_only=True, read_only=True)
def save_scenario(call: WorkspaceCall, arguments: NoInput) -> Reply:
    """The needs, rules and details as they are now, as the text of a TOML scenario file."""
    return Reply("Saved.", {"toml": needs.as_scenario_file(call.state)})


def _consequences(state: Workspace, need: str) -> Json:
    situation = situation_of(state)
    family = state.scenario.family(need)
    to_cancel = (rows.step_row(state, step) for step in situation.owed_cancels if step.need in family)
    kept = [each.offer.title for part, each in state.bookings.items() if part in family]
    found = {"keeps": kept, "still_booked_until_approved": fitting(to_cancel, 500)}
    return rows.present(found) | rows.missing_row(situation)
