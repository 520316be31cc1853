"""Passes each call to the running coordinator. It remembers nothing, since chats share one process."""

from collections.abc import Callable

from coordinator.ui.mcp.menu import COORDINATOR, Menu
from planpact import Client
from shared.models import Id, Json, Model, validate
from shared.refusal import Refusal
from shared.tools.envelope import Envelope, refused


class _Target(Model):
    workspace_id: Id


class Bridge:
    def __init__(
        self, connect: Callable[[], Client], default_workspace: str | None = None, menu: Menu = COORDINATOR
    ) -> None:
        """`connect` runs for each call, since desktop clients start before the coordinator does."""
        self._connect = connect
        self.default_workspace = default_workspace
        self.menu = menu

    def call(self, name: str, arguments: Json) -> Envelope:
        try:
            if not self.menu.needs_workspace(self.menu.tools.find(name)):
                return self._connect().call(None, name, arguments)
            rest = dict(arguments)
            workspace = self._workspace(rest.pop("workspace_id", None))
            return {**self._connect().call(workspace, name, rest), "workspace_id": workspace}
        except Refusal as refusal:
            return refused(refusal)

    def _workspace(self, named: object) -> str:
        if not (workspace := named or self.default_workspace):
            raise Refusal("invalid_input", "workspace_id: say which workspace is meant.", self.menu.about_ids)
        return validate(_Target, {"workspace_id": workspace}).workspace_id
