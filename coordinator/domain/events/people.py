"""Events about who else has a say in a workspace."""

from typing import Literal

from coordinator.domain.spending import Endorsement, Limit
from coordinator.domain.workspace import Workspace
from shared.journal.approvals import How
from shared.journal.events import Change, Event, Stamp
from shared.models import Json


class WorkspaceShared(Event):
    """For the record. Access itself is kept with the accounts."""

    person: str
    role: Literal["viewer", "approver"] | None

    def apply(self, state: Workspace, stamp: Stamp) -> None:
        pass

    def describe(self) -> Change:
        if self.role is None:
            return Change(f"Stopped sharing it with {self.person}")
        return Change(f"Shared it with {self.person}, as {self.role}")


class LimitStated(Event):
    """The spending limit under which one request is decided."""

    approval: str
    limit: Limit

    def apply(self, state: Workspace, stamp: Stamp) -> None:
        state.limits[self.approval] = self.limit

    def describe(self) -> Change:
        return Change(f"A plan above {self.limit.text} also needs the approval of {self.limit.approver}")


class ApprovalEndorsed(Event):
    """The first of the two approvals that a plan above the limit needs. Alone, it allows nothing."""

    approval: str
    fingerprint: str
    how: How
    proof: Json | None = None
    all_or_nothing: bool = False

    def apply(self, state: Workspace, stamp: Stamp) -> None:
        state.endorsements[self.approval] = Endorsement(stamp.names.person or "", self.all_or_nothing)

    def describe(self) -> Change:
        return Change(f"Gave the first of two approvals of fingerprint {self.fingerprint[:12]} ({self.how})")
