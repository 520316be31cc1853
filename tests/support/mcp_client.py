"""The official SDK's client, callable from plain test code."""

import threading
from contextlib import contextmanager

import mcp_types as types
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters


class McpClient:
    def __init__(self, portal, client, changed):
        self.portal, self.client, self.changed = portal, client, changed

    def call(self, tool, arguments=None):
        return self.portal.call(self.client.call_tool, tool, arguments or {})

    def tools(self):
        return [tool.name for tool in self.portal.call(self.client.list_tools).tools]


@contextmanager
def mcp_client(command, env, mode="legacy"):
    changed = threading.Event()

    async def on_message(message):
        if isinstance(message, types.ToolListChangedNotification):
            changed.set()

    server = StdioServerParameters(command=command[0], args=command[1:], env=env)
    with start_blocking_portal() as portal:
        client = Client(server, mode=mode, message_handler=on_message, cache=None)
        with portal.wrap_async_context_manager(client):
            yield McpClient(portal, client, changed)
