"""A running coordinator, as whoever the token stands for."""

import json
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from planpact.http import Unreachable, fetch
from planpact.refusal import Refusal, raise_if_refused

Json = dict[str, Any]
TIMEOUT_SECONDS = 180
MAX_BYTES = 2**30


class Client:
    """Safe to share between threads."""

    def __init__(self, url: str, token: str, *, scripted: bool = False) -> None:
        """`scripted` says that no person is typing, which journals record of the owner's decisions."""
        self.url = url.rstrip("/")
        self._headers = {"Authorization": f"Bearer {token}"} | (
            {"Planpact-Scripted": "1"} if scripted else {}
        )

    def open(self, *, plan: Json | None = None, scenario: str | None = None) -> "Workspace":
        """A workspace of the token's person, from a plan in a scenario file's shape or a bundled scenario."""
        given = {name: value for name, value in (("plan", plan), ("scenario", scenario)) if value is not None}
        opened = raise_if_refused(self.call(None, "open_workspace", given))
        return self.workspace(opened["data"]["workspace_id"])

    def workspace(self, workspace_id: str) -> "Workspace":
        return Workspace(self, workspace_id)

    def call(self, workspace: str | None, tool: str, arguments: object = None) -> Json:
        """A tool's whole envelope, refused or not. Without a workspace, a tool of the home page."""
        return self.request(
            workspace, f"/tools/{quote(tool, safe='')}", {} if arguments is None else arguments
        )

    def act(self, action: str, arguments: object = None, workspace: str | None = None) -> Json:
        """An action, which needs the owner's token. Returns its data, or raises its refusal."""
        data: Json = raise_if_refused(self.try_act(action, arguments, workspace))["data"]
        return data

    def try_act(self, action: str, arguments: object = None, workspace: str | None = None) -> Json:
        return self.request(
            workspace, f"/actions/{quote(action, safe='')}", {} if arguments is None else arguments
        )

    def get(self, workspace: str | None, path: str) -> Json:
        answer = self.request(workspace, path, None)
        return raise_if_refused(answer) if answer.get("ok") is False else answer

    def request(self, workspace: str | None, path: str, body: object) -> Json:
        try:
            answer: Json = json.loads(self.download(workspace, path, body))
        except ValueError:
            raise Refusal(
                "not_running", f"{self.url} is not a Planpact coordinator.", "Check the address."
            ) from None
        return answer

    def download(self, workspace: str | None, path: str, body: object = None) -> bytes:
        return self._exchange((f"/w/{quote(workspace, safe='')}" if workspace else "") + path, body)

    def _exchange(self, path: str, body: object) -> bytes:
        url = self.url + path
        try:
            return fetch(url, body, seconds=TIMEOUT_SECONDS, max_bytes=MAX_BYTES, headers=self._headers).body
        except Unreachable as error:
            message = f"The coordinator at {self.url} is not answering: {error}."
            raise Refusal("not_running", message, "Start it with `planpact up`.") from None


@dataclass(frozen=True)
class Workspace:
    client: Client
    id: str

    def call(self, tool: str, /, **arguments: object) -> Json:
        """Returns the tool's data, or raises its refusal."""
        data: Json = raise_if_refused(self.client.call(self.id, tool, arguments))["data"]
        return data
