"""The official SDK's client, callable from plain test code."""

from contextlib import contextmanager

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters


class McpClient:
    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def call(self, tool, arguments=None):
        return self.portal.call(self.client.call_tool, tool, arguments or {})

    def declarations(self):
        return {tool.name: tool for tool in self.portal.call(self.client.list_tools).tools}

    def tools(self):
        return list(self.declarations())


@contextmanager
def mcp_client(command, env, mode="legacy"):
    server = StdioServerParameters(command=command[0], args=command[1:], env=env)
    with start_blocking_portal() as portal:
        client = Client(server, mode=mode, cache=None)
        with portal.wrap_async_context_manager(client):
            yield McpClient(portal, client)
