"""The person's controls over the simulations."""

from typing import Self

from pydantic import Field, model_validator

from coordinator.app import simulating
from coordinator.app.services import WorkspaceCall
from shared.models import Id, Model
from shared.protocol.messages import FAULTS
from shared.tools.envelope import Reply
from shared.tools.registry import Toolset
from shared.workdays import FIRST_DAY, LAST_DAY, Day, Days

tools = Toolset[WorkspaceCall]()


class ArmFault(Model):
    provider: Id = Field(description="A simulated provider of this workspace.")
    fault: Id = Field(description="A fault's name, or `clear`.")


class SetAbsence(Model):
    resource: Id = Field(description="A person's id.")
    absent: bool = True
    since: Day | None = Field(default=None, alias="from", description="The first day. Default: already.")
    until: Day | None = Field(default=None, description="The last day. Default: for good.")

    @model_validator(mode="after")
    def _runs_forwards(self) -> Self:
        if self.since and self.until and self.until < self.since:
            raise ValueError("until is before from")
        return self

    @property
    def days(self) -> Days | None:
        days = Days(first=self.since or FIRST_DAY, last=self.until or LAST_DAY)
        return None if days == Days() else days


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
    """Mark someone unavailable, or available again, for some days or for good, at the staff's simulation."""
    return Reply(f"{simulating.set_absence(call, arguments.resource, arguments.absent, arguments.days)}.")
