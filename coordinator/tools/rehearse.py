"""The person's controls over the simulations."""

from pydantic import Field

from coordinator.domain.events.setting import SimulationAltered
from coordinator.services import WorkspaceCall
from shared.envelope import Reply
from shared.models import Id, Model
from shared.protocol import FAULTS
from shared.refusal import Refusal
from shared.tools import Toolset

tools = Toolset[WorkspaceCall]()


class ArmFault(Model):
    provider: Id = Field(description="A simulated provider of this workspace.")
    fault: Id = Field(description="A fault's name, or `clear`.")


class SetAbsence(Model):
    resource: Id = Field(description="A person's id.")
    absent: bool = True


def _simulated(call: WorkspaceCall) -> list[str]:
    return [party.name for party in call.state.parties.values() if party.sandbox]


@tools.add(
    "Arm a fault",
    human_only=True,
    targets=lambda call: {"provider": _simulated(call), "fault": [*FAULTS, "clear"]},
)
def arm_fault(call: WorkspaceCall, arguments: ArmFault) -> Reply:
    """Make a simulated provider misbehave at its next confirm or cancel."""
    party, fault = call.state.parties[arguments.provider], arguments.fault
    call.services.simulations.control(party, "fault", {"fault": None if fault == "clear" else fault})
    text = f"Cleared the fault at {party.name}" if fault == "clear" else f"Armed {fault} at {party.name}"
    call.change(lambda _: [SimulationAltered(text=text)])
    return Reply(f"{text}. {FAULTS.get(fault, '')}".strip())


@tools.add(
    "Mark an absence",
    human_only=True,
    targets=lambda call: {"resource": [each.id for each in call.state.resources.values() if each.person]},
)
def set_absence(call: WorkspaceCall, arguments: SetAbsence) -> Reply:
    """Mark someone unavailable, or available again, at the simulated provider that keeps the staff."""
    state = call.state
    for name in set(state.scenario.facts_from) & set(_simulated(call)):
        if arguments.resource in call.services.catalogue.resources_at(state, name):
            call.services.simulations.control(state.parties[name], "absence", arguments.as_json())
            break
    else:
        raise Refusal(
            "not_simulated", "A real provider keeps this person's record.", "Mark the absence there."
        )
    who = state.resources[arguments.resource].label
    text = f"Marked {who} {'unavailable' if arguments.absent else 'available'}"
    call.state = call.services.catalogue.refresh_facts(call.change(lambda _: [SimulationAltered(text=text)]))
    return Reply(f"{text}.")
