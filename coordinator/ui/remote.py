"""The client, for commands that find the running coordinator through its data folder."""

import json
from copy import copy
from pathlib import Path
from urllib.parse import quote

from coordinator.ui.server_file import ServerFile
from planpact import Client
from shared.refusal import Refusal


class Remote(Client):
    @classmethod
    def as_agent(cls, data: Path, url: str | None = None, token: str | None = None) -> "Remote":
        if url and token:
            return cls(url, token)
        if url or token:
            message = "--url and --token go together, as do PLANPACT_URL and PLANPACT_TOKEN."
            raise Refusal("invalid_input", message, "`planpact token` prints both.")
        server = ServerFile.read(data)
        return cls(server.url, server.agent_token)

    @classmethod
    def of_member(cls, data: Path, url: str | None, token: str | None) -> "Remote | None":
        """The agent whose token was given, unless it is the owner's: their terminal can do more."""
        if not token:
            return None
        agent = cls.as_agent(data, url, token)
        return None if agent.get(None, "/me")["person"] == "owner" else agent

    def at(self, site: str | None) -> "Remote":
        """A bundled site's tools have the coordinator's addresses, under a prefix."""
        moved = copy(self)
        moved.url += f"/sites/{quote(site, safe='')}" if site else ""
        return moved

    @classmethod
    def as_owner(cls, data: Path, *, scripted: bool = False) -> "Remote":
        server = ServerFile.read(data)
        return cls(server.url, server.owner_token, scripted=scripted)


def parse_arguments(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        fix = """Quote one JSON object, such as '{"proposal_id": "A"}'."""
        raise Refusal("invalid_input", f"The arguments are not valid JSON: {error}.", fix) from None
