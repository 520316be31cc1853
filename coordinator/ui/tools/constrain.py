"""Tools for rules and locks. Those that loosen are the person's alone."""

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from coordinator.app import constraining, planning
from coordinator.app.services import WorkspaceCall
from coordinator.app.situations import situation_of
from coordinator.scenario_file import WrittenRule
from coordinator.ui.tools import inputs
from coordinator.wording.situation import headline
from shared.models import Id, Json
from shared.tools.dispatch import Write
from shared.tools.envelope import Reply
from shared.tools.registry import Toolset

tools = Toolset[WorkspaceCall]()


class AddRule(Write):
    rule: WrittenRule = Field(
        description="A new id, a kind, and the fields whose descriptions name that kind."
    )


class SetRule(Write, inputs.Guarded):
    rule: Json


class RemoveRule(Write):
    rule_id: Id = Field(description="A rule's id.")
    passkey: SkipJsonSchema[Json | None] = None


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
    rule = constraining.add_rule(call, arguments.rule.model_dump(mode="json", exclude_unset=True))
    return Reply(f"The rule is in force: {rule.describe(call.state.scenario)}", {"rule_id": rule.id})


@tools.add("Lock a need", untrusted=True, targets=inputs.needs)
def lock_need(call: WorkspaceCall, arguments: LockNeed) -> Reply:
    """Pin a need as it is now, or to an offer, so that no plan may move, resize, reassign or defer it.
    Open proposals are measured again, not rewritten. Only the person can unlock it."""
    constraining.lock(call, arguments.need, arguments.offer, arguments.provider)
    state, need = call.state, arguments.need
    pin = state.locks[need].value
    return Reply(f"{state.label(need)} is locked.", {"need": need, "offer": pin[1] if pin else None})


@tools.add("Change a rule", human_only=True)
def set_rule(call: WorkspaceCall, arguments: SetRule) -> Reply:
    """Add a rule, or replace the one with the same id."""
    rule = constraining.set_rule(call, arguments.rule, arguments.passkey)
    return Reply(f"The rule is in force: {rule.describe(call.state.scenario)}", {"rule_id": rule.id})


@tools.add("Remove a rule")
def remove_rule(call: WorkspaceCall, arguments: RemoveRule) -> Reply:
    """Remove a rule that you added. Only the person can remove one of theirs. A pending approval becomes
    void."""
    was_in_force = arguments.rule_id in call.state.rules
    constraining.remove_rule(call, arguments.rule_id, arguments.passkey)
    said = "The rule is removed." if was_in_force else "No rule has that id, so nothing changed."
    return Reply(said, {"rules": list(call.state.rules)[:20]})


@tools.add("Unlock a need", human_only=True, targets=inputs.needs)
def unlock_need(call: WorkspaceCall, arguments: UnlockNeed) -> Reply:
    """Lift a lock."""
    constraining.unlock(call, arguments.need, arguments.passkey)
    return Reply(f"{call.state.label(arguments.need)} is unlocked.")


class Relax(Write, inputs.Guarded):
    rules: list[Json] = Field(default=[], max_length=1000, description="Each replaces the rule with its id.")
    remove: list[Id] = Field(default=[], max_length=1000, description="Ids of rules.")
    unlock: list[Id] = Field(default=[], max_length=1000, description="Ids of needs.")
    plan: bool = Field(default=False, description="Also make the proposal that this allows.")


@tools.add("Take a way out", human_only=True)
def relax(call: WorkspaceCall, arguments: Relax) -> Reply:
    """Change rules, remove rules and lift locks in one step: all of it, or none."""
    constraining.relax(call, arguments.rules, arguments.remove, arguments.unlock, arguments.passkey)
    if arguments.plan and (proposal := planning.after_relaxing(call)):
        return Reply(
            f"The changes are made, and proposal {proposal.id} keeps them.", {"proposal_id": proposal.id}
        )
    return Reply("The changes are made. Plan again.")


class KeepAsItIs(Write, inputs.Guarded):
    needs: list[Id] | None = Field(
        default=None, min_length=1, max_length=1000, description="Default: all that failed."
    )


@tools.add("Keep things as they are", human_only=True)
def keep_as_it_is(call: WorkspaceCall, arguments: KeepAsItIs) -> Reply:
    """Accept needs as they are: keep the booking that a failed change left, or go without."""
    constraining.keep_as_it_is(call, arguments.needs, arguments.passkey)
    return Reply(headline(situation_of(call.state)))
