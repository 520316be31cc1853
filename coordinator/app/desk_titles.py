"""Tells the people desk which launches are the owner's, and what each is called."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from coordinator.accounts.roles import Roles
from coordinator.adapters.providers.simulations import Simulations
from coordinator.domain.workspace import PinnedProvider, Workspace
from shared.refusal import Refusal
from shared.tools.dispatch import OWNER


class DeskTitles:
    def __init__(self, simulations: Simulations, roles: Roles) -> None:
        self._simulations, self._roles = simulations, roles
        self._told: dict[str, str] = {}
        self._sender = ThreadPoolExecutor(1, "desk-titles")  # One, so that renames arrive in order.

    def notice(self, state: Workspace) -> None:
        desk, title = state.providers.get("people"), state.scenario.title
        if desk and desk.sandbox == state.sandbox and self._told.get(state.id) != title:
            with suppress(RuntimeError):  # The server is stopping.
                told = self._sender.submit(self._tell, desk, state.id, title)
                if state.version == 1:  # The desk must know its id by the time that the opener does.
                    told.result()

    def _tell(self, desk: PinnedProvider, workspace: str, title: str) -> None:
        if self._told.get(workspace) != title and self._roles.holder(workspace) == OWNER:
            with suppress(Refusal):  # The workspace's next change tries again.
                self._simulations.control(desk, "title", {"title": title})
                self._told[workspace] = title
