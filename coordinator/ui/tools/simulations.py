"""The person's controls over the simulations."""

from pydantic import Field

from coordinator.app import simulating
from coordinator.app.services import WorkspaceCall
from shared.models import Id, Model
from shared.protocol.messages import FAULTS
from shared.tools.envelope import Reply
from shared.tools.registry import Toolset

tools = Toolset[WorkspaceCall]()


class ArmFault(Model):
    provider: Id = Field(description="A simulated provider of this workspace.")
    fault: Id = Field(description="A fault's name, or `clear`.")


class SetAbsence(Model):
    resource: Id = Field(description="A person's id.")
    absent: bool = True


@tools.add(
    "Arm a fault",
    human_only=True,
    targets=lambda call: {
        "provider": simulating.simulated_providers(call.state),
        "fault": [*FAULTS, "clear"],
    },
)
def arm_fault(call: WorkspaceCall, arguments: ArmFault) -> Reply:
    """Make a simulated provider misbehave at its next confirm or cancel."""
    fault = arguments.fault
    text = simulating.arm_fault(call, arguments.provider, None if fault == "clear" else fault)
    return Reply(f"{text}. {FAULTS.get(fault, '')}".strip())


@tools.add(
    "Mark an absence",
    human_only=True,
    targets=lambda call: {"resource": [each.id for each in call.state.resources.values() if each.person]},
)
def set_absence(call: WorkspaceCall, arguments: SetAbsence) -> Reply:
    """Mark someone unavailable, or available again, at the simulated provider that keeps the staff."""
    return Reply(f"{simulating.set_absence(call, arguments.resource, arguments.absent)}.")
