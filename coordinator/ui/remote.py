"""The running coordinator, as the agent or as the owner."""

import json
from pathlib import Path
from typing import Any
from urllib.parse import quote

from coordinator.ui.server_file import ServerFile
from shared.http import Unreachable, fetch
from shared.refusal import Refusal
from shared.tools.envelope import Envelope, raise_if_refused

TIMEOUT_SECONDS = 180
MAX_BYTES = 2**30


class Remote:
    def __init__(self, url: str, token: str, *, scripted: bool = False) -> None:
        self.url = url.rstrip("/")
        self._headers = {"Authorization": f"Bearer {token}"} | (
            {"Planpact-Scripted": "1"} if scripted else {}
        )

    @classmethod
    def as_agent(cls, data: Path, url: str | None = None, token: str | None = None) -> "Remote":
        if url and token:
            return cls(url, token)
        if url or token:
            raise Refusal("invalid_input", "--url and --token go together.", "`planpact token` prints both.")
        server = ServerFile.read(data)
        return cls(server.url, server.agent_token)

    @classmethod
    def as_owner(cls, data: Path, *, scripted: bool = False) -> "Remote":
        server = ServerFile.read(data)
        return cls(server.url, server.owner_token, scripted=scripted)

    def call(self, workspace: str | None, tool: str, arguments: object = None) -> Envelope:
        """A tool, as the agent. Without a workspace, a tool of the home page."""
        return self.request(
            workspace, f"/tools/{quote(tool, safe='')}", {} if arguments is None else arguments
        )

    def act(self, action: str, arguments: object = None, workspace: str | None = None) -> dict[str, Any]:
        """An action, as the owner. Returns its data, or raises its refusal."""
        data: dict[str, Any] = raise_if_refused(self.try_act(action, arguments, workspace))["data"]
        return data

    def try_act(self, action: str, arguments: object = None, workspace: str | None = None) -> Envelope:
        return self.request(
            workspace, f"/actions/{quote(action, safe='')}", {} if arguments is None else arguments
        )

    def get(self, workspace: str | None, path: str) -> dict[str, Any]:
        answer = self.request(workspace, path, None)
        return raise_if_refused(answer) if answer.get("ok") is False else answer

    def request(self, workspace: str | None, path: str, body: object) -> dict[str, Any]:
        try:
            answer: dict[str, Any] = json.loads(self.download(workspace, path, body))
        except ValueError:
            raise Refusal(
                "not_running", f"{self.url} is not a Planpact coordinator.", "Check the address."
            ) from None
        return answer

    def download(self, workspace: str | None, path: str, body: object = None) -> bytes:
        url = self.url + (f"/w/{quote(workspace, safe='')}" if workspace else "") + path
        try:
            return fetch(url, body, seconds=TIMEOUT_SECONDS, max_bytes=MAX_BYTES, headers=self._headers).body
        except Unreachable as error:
            message = f"The coordinator at {self.url} is not answering: {error}."
            raise Refusal("not_running", message, "Start it with `planpact up`.") from None


def parse_arguments(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        fix = """Quote one JSON object, such as '{"proposal_id": "A"}'."""
        raise Refusal("invalid_input", f"The arguments are not valid JSON: {error}.", fix) from None
