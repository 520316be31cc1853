"""Locks and policies. Anyone may lock a field; only the person unlocks one or sets a policy."""

from pydantic import Field

from providers.showcase.process.domain.graph import Key
from providers.showcase.process.domain.policies import Lockable, Policies, lock_target, locked_value, prove
from providers.showcase.process.domain.state import PoliciesSet, Studio
from providers.showcase.process.tools.scope import StudioCall, no_steps
from shared.journal.events import Event
from shared.journal.locks import Locked, Unlocked
from shared.tools.dispatch import Write
from shared.tools.envelope import Reply
from shared.tools.registry import Toolset

tools: Toolset[StudioCall] = Toolset()


class SetPolicies(Write, Policies):
    pass


class OnField(Write):
    step: Key = Field(description="The step's id.")
    field: Lockable

    @property
    def target(self) -> str:
        return lock_target(self.step, self.field)

    def label(self, state: Studio) -> str:
        return f"the {self.field} of {state.graph.step(self.step).name}"


@tools.add(
    "Lock a field",
    unavailable=no_steps,
    targets=lambda call: {"step": list(call.state.graph.steps)},
    untrusted=True,
)
def lock_field(call: StudioCall, arguments: OnField) -> Reply:
    """Pin a field of a step at its present value, in the process and in every fork. The step can then not
    be deleted. Only the person can unlock it."""

    def decide(state: Studio) -> list[Event]:
        value = locked_value(state.graph.step(arguments.step), arguments.field)
        locked = Locked(target=arguments.target, label=arguments.label(state), value=value)
        return [] if arguments.target in state.locks else [locked]

    return Reply(f"Locked {arguments.label(call.change(decide))}.")


@tools.add("Unlock a field", human_only=True)
def unlock_field(call: StudioCall, arguments: OnField) -> Reply:
    """Lift a lock."""

    def decide(state: Studio) -> list[Event]:
        unlocked = Unlocked(target=arguments.target, label=arguments.label(state))
        return [unlocked] if arguments.target in state.locks else []

    return Reply(f"Unlocked {arguments.label(call.change(decide))}.")


@tools.add("Set the policies", human_only=True)
def set_policies(call: StudioCall, arguments: SetPolicies) -> Reply:
    """Set both policies. A refund policy that the process breaks is refused, so one that is set holds."""
    policies = Policies(no_deletion=arguments.no_deletion, approval_above=arguments.approval_above)

    def decide(state: Studio) -> list[Event]:
        refunds = "no refund needs approval"
        if policies.approval_above is not None:
            prove(state.graph, policies.approval_above)
            refunds = f"refunds above {state.graph.money(policies.approval_above)} need approval"
        text = f"set the policies: {refunds}; steps may {'not ' if policies.no_deletion else ''}be deleted"
        before, after = state.policies.as_json(), policies.as_json()
        return (
            [] if before == after else [PoliciesSet(policies=policies, text=text, before=before, after=after)]
        )

    call.change(decide)
    return Reply("The policies are set.")
