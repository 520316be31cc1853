"""Asking for a termination, and the person's two answers."""

from pydantic import Field

from providers.simulated.people.domain import eligibility, termination
from providers.simulated.people.tools.subject import DeskCall, Note, WriteAbout, gated
from shared.models import Model
from shared.tools.envelope import Reply
from shared.tools.registry import Toolset

tools = Toolset[DeskCall]()


class Terminate(WriteAbout):
    reason: Note = Field(description="Shown to the person who decides, and kept in the file.")


class Decision(Model):
    fingerprint: str = Field(max_length=64)


@tools.add("Ask to terminate", consequential=True, **gated(eligibility.to_termination))
def terminate_employee(call: DeskCall, arguments: Terminate) -> Reply:
    """Ask to end someone's employment, which cannot be undone. This changes nothing: it opens one form that
    only the person can confirm, and returns requires_user_action. Wait for their decision with
    get_changes_since. Former staff and anyone promoted this quarter are refused."""
    key = arguments.employee
    state = call.change(
        lambda state: termination.request(state, state.staff[key], arguments.reason, call.now)
    )
    assert state.approval
    data = {"status": "requires_user_action", "employee": key, "fingerprint": state.approval.fingerprint}
    return Reply(f"Nothing has changed yet. The form for {state.staff[key].name} awaits a decision.", data)


@tools.add("Confirm a termination", human_only=True)
def confirm_termination(call: DeskCall, arguments: Decision) -> Reply:
    """End the employment that the open form names."""
    how = call.caller.how
    state = call.change(lambda state: termination.confirm(state, arguments.fingerprint, how, call.now))
    assert state.form
    return Reply(f"{state.form.name}'s employment has ended.", {"employee": state.form.employee})


@tools.add("Decline a termination", human_only=True)
def decline_termination(call: DeskCall, arguments: Decision) -> Reply:
    """Close the open form and change nothing."""
    call.change(lambda state: termination.decline(state, arguments.fingerprint, call.now))
    return Reply("Declined. Nothing has changed.")
