"""Events about who else has a say in a workspace."""

from typing import Literal

from coordinator.domain.workspace import Workspace
from shared.journal.events import Change, Event, Stamp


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
