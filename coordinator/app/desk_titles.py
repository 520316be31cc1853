"""Tells the people desk what each of the owner's launches is called."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from coordinator.adapters.providers.simulations import Simulations
from coordinator.domain.workspace import PinnedProvider, Workspace
from shared.refusal import Refusal


class DeskTitles:
    def __init__(self, simulations: Simulations) -> None:
        self._simulations = simulations
        self._told: dict[str, str] = {}
        self._sender = ThreadPoolExecutor(1, "desk-titles")  # One, so that renames arrive in order.

    def notice(self, state: Workspace) -> None:
        desk, title = state.providers.get("people"), state.scenario.title
        if desk and desk.sandbox == state.id and self._told.get(state.id) != title:
            with suppress(RuntimeError):  # The server is stopping.
                self._sender.submit(self._tell, desk, state.id, title)

    def _tell(self, desk: PinnedProvider, workspace: str, title: str) -> None:
        if self._told.get(workspace) != title:
            with suppress(Refusal):  # The workspace's next change tries again.
                self._simulations.control(desk, "title", {"title": title})
                self._told[workspace] = title
