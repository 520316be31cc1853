"""What the coordinator's tools work with, besides a workspace's state."""

from dataclasses import dataclass

from coordinator.clients.catalogue import Catalogue
from coordinator.clients.directory import Directory
from coordinator.clients.simulations import Simulations
from coordinator.domain.workspace import Workspace
from coordinator.owner.guard import Guard
from coordinator.settings import Settings
from coordinator.workspaces import Workspaces
from shared.desk import Call, Caller
from shared.signing import SigningKey


@dataclass(frozen=True)
class Services:
    settings: Settings
    key: SigningKey
    guard: Guard
    directory: Directory
    catalogue: Catalogue
    simulations: Simulations
    workspaces: Workspaces

    def page(self, workspace: str) -> str:
        """Carries no credential, so it is safe to give to an agent."""
        return f"{self.settings.origin}/w/{workspace}"


WorkspaceCall = Call[Workspace, Services]


@dataclass(frozen=True)
class HomeCall:
    services: Services
    caller: Caller
