"""What the coordinator's tools work with, besides a workspace's state."""

from collections.abc import Callable
from dataclasses import dataclass

from coordinator.accounts.accounts import Accounts
from coordinator.accounts.guard import Guard
from coordinator.accounts.keys import JournalKey
from coordinator.adapters.providers.directory import Directory
from coordinator.adapters.providers.handover import Handover
from coordinator.adapters.providers.simulations import Simulations
from coordinator.app.announcer import Announcer
from coordinator.app.freshness import Freshness
from coordinator.app.lost_bookings import LostBookings
from coordinator.app.offer_reader import OfferReader
from coordinator.app.on_sale import OnSale
from coordinator.app.runner import ThreadRunner
from coordinator.app.watcher import Watcher
from coordinator.app.workspaces import Workspaces
from coordinator.domain.workspace import Workspace
from coordinator.settings import Settings
from shared.models import Json
from shared.tools.dispatch import Call, Caller

Examine = Callable[["Services", str, Callable[[str], bool]], Json]
"""Runs check-provider on a connected provider. The last argument gets a warning, and allows test bookings."""


@dataclass(frozen=True)
class Services:
    settings: Settings
    key: JournalKey
    accounts: Accounts
    guard: Guard
    directory: Directory
    reader: OfferReader
    simulations: Simulations
    workspaces: Workspaces
    on_sale: OnSale
    watcher: Watcher
    freshness: Freshness
    announcer: Announcer
    lost: LostBookings
    handover: Handover
    runner: ThreadRunner
    examine: Examine | None = None
    """The launcher supplies it, since the checks are in a layer above this one."""

    def page(self, workspace: str) -> str:
        return self.settings.page(workspace)


WorkspaceCall = Call[Workspace, Services]


@dataclass(frozen=True)
class HomeCall:
    services: Services
    caller: Caller
