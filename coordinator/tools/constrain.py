"""Tools for rules and locks. Those that loosen are the person's alone."""

from pydantic import Field

from coordinator.domain import ruling
from coordinator.domain.evaluation import current_choices
from coordinator.domain.proposing import find_offer
from coordinator.domain.workspace import Workspace
from coordinator.scenario_file import WrittenRule, read_rule
from coordinator.services import WorkspaceCall
from coordinator.tools import inputs
from shared.desk import Write
from shared.envelope import Reply
from shared.journal.events import Event
from shared.models import Id, Json
from shared.tools import Toolset

tools = Toolset[WorkspaceCall]()


class AddRule(Write):
    rule: WrittenRule = Field(
        description="A new id, a kind, and the fields whose descriptions name that kind."
    )


class SetRule(Write, inputs.Guarded):
    rule: Json


class RemoveRule(Write, inputs.Guarded):
    rule_id: Id


class LockNeed(Write, inputs.OfNeed):
    offer: Id | None = Field(default=None, description="Leave out to keep the need as it is now.")
    provider: Id | None = Field(default=None, description="Only if two providers use that offer id.")


class UnlockNeed(Write, inputs.OfNeed, inputs.Guarded):
    pass


@tools.add("Add a rule")
def add_rule(call: WorkspaceCall, arguments: AddRule) -> Reply:
    """Add a rule that every plan must keep, or a soft one that plans should keep. Amounts and times are
    written as people write them, in the scenario's currency and zone. Open proposals are measured again
    and a pending approval becomes void. To change a rule of yours, send its id again. The person's own
    rules cannot be replaced or loosened."""
    rule = read_rule(arguments.rule.model_dump(mode="json", exclude_unset=True), call.state.scenario)
    call.change(lambda state: ruling.set_rule(state, rule, may_replace_persons=False))
    return Reply(f"The rule is in force: {rule.describe(call.state.scenario)}", {"rule_id": rule.id})


@tools.add("Lock a need", untrusted=True, targets=inputs.needs)
def lock_need(call: WorkspaceCall, arguments: LockNeed) -> Reply:
    """Pin a need as it is now, or to an offer, so that no plan may move, resize, reassign or defer it.
    Open proposals are measured again, not rewritten. Only the person can unlock it."""
    need = arguments.need

    def decide(state: Workspace) -> list[Event]:
        if arguments.offer:
            return ruling.lock(state, need, find_offer(state, need, arguments.offer, arguments.provider))
        return [] if need in state.locks else ruling.lock(state, need, current_choices(state).get(need))

    state = call.change(decide)
    pin = state.locks[need].value
    return Reply(f"{state.label(need)} is locked.", {"need": need, "offer": pin[1] if pin else None})


@tools.add("Change a rule", human_only=True)
def set_rule(call: WorkspaceCall, arguments: SetRule) -> Reply:
    """Add a rule, or replace the one with the same id."""
    rule = read_rule(arguments.rule, call.state.scenario)
    replacing = rule.id in call.state.rules
    if replacing:
        _consent(call, arguments, action="set_rule", rule=rule.as_json())
    call.change(lambda state: ruling.set_rule(state, rule, may_replace_persons=replacing))
    return Reply(f"The rule is in force: {rule.describe(call.state.scenario)}", {"rule_id": rule.id})


@tools.add("Remove a rule", human_only=True)
def remove_rule(call: WorkspaceCall, arguments: RemoveRule) -> Reply:
    """Remove a rule."""
    _consent(call, arguments, action="remove_rule", rule=arguments.rule_id)
    call.change(lambda state: ruling.remove_rule(state, arguments.rule_id))
    return Reply("The rule is removed.")


@tools.add("Unlock a need", human_only=True, targets=inputs.needs)
def unlock_need(call: WorkspaceCall, arguments: UnlockNeed) -> Reply:
    """Lift a lock."""
    _consent(call, arguments, action="unlock_need", need=arguments.need)
    state = call.change(lambda state: ruling.unlock(state, arguments.need))
    return Reply(f"{state.label(arguments.need)} is unlocked.")


def _consent(call: WorkspaceCall, arguments: inputs.Guarded, **decision: object) -> None:
    call.services.guard.consent(call.caller, {"workspace": call.state.id, **decision}, arguments.passkey)
