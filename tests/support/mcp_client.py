"""The official SDK's client, callable from plain test code."""

from contextlib import contextmanager

import httpx2
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client


class McpClient:
    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def call(self, tool, arguments=None):
        return self.portal.call(self.client.call_tool, tool, arguments or {})

    def ok(self, tool, **arguments):
        envelope = self.call(tool, arguments).structured_content
        assert envelope["ok"], envelope
        return envelope["data"]

    def ask(self, scenario="move"):
        """Opens a workspace, plans and requests approval. Returns its id and the request."""
        here = {"workspace_id": self.ok("open_workspace", scenario=scenario)["workspace_id"]}
        proposal = self.ok("create_proposal", **here)["proposal_id"]
        return here["workspace_id"], self.ok("request_approval", proposal_id=proposal, **here)

    def declarations(self):
        return {tool.name: tool for tool in self.portal.call(self.client.list_tools).tools}

    def tools(self):
        return list(self.declarations())


@contextmanager
def mcp_client(command, env, mode="legacy", on_elicit=None):
    server = StdioServerParameters(command=command[0], args=command[1:], env=env)
    with start_blocking_portal() as portal:
        client = Client(server, mode=mode, cache=None, elicitation_callback=on_elicit)
        with portal.wrap_async_context_manager(client):
            yield McpClient(portal, client)


@contextmanager
def remote_mcp_client(url, token=None, mode="legacy", on_elicit=None, **http):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    with start_blocking_portal() as portal:
        connection = httpx2.AsyncClient(headers=headers, timeout=60, trust_env=False, **http)
        transport = streamable_http_client(url, http_client=connection)
        client = Client(transport, mode=mode, cache=None, elicitation_callback=on_elicit)
        with portal.wrap_async_context_manager(connection), portal.wrap_async_context_manager(client):
            yield McpClient(portal, client)
