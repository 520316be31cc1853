"""Serves a bridge over MCP."""

import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Any

import mcp_types as types
from anyio.to_thread import run_sync
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

from coordinator.ui.mcp.bridge import Bridge
from coordinator.ui.mcp.eliciting import offer_page, resumed
from coordinator.ui.mcp.tool_list import tool_list

VERSION = version("planpact")


def mcp_server(bridge: Bridge) -> Server[Any]:
    tools = types.ListToolsResult(tools=tool_list(bridge.menu, bridge.default_workspace))

    async def list_tools(context: object, params: object) -> types.ListToolsResult:
        return tools

    async def call_tool(
        context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult | types.InputRequiredResult:
        if params.request_state is not None:
            envelope = resumed(params.request_state)
        else:
            envelope = await run_sync(
                bridge.call, params.name, params.arguments or {}, abandon_on_cancel=True
            )
            if question := await offer_page(context, envelope):
                return question
        text = types.TextContent(text=json.dumps(envelope, ensure_ascii=False, separators=(",", ":")))
        return types.CallToolResult(content=[text], structured_content=envelope, is_error=not envelope["ok"])

    return Server(
        "planpact",
        version=VERSION,
        instructions=bridge.menu.instructions,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


async def serve_stdio(bridge: Bridge) -> None:
    server = mcp_server(bridge)
    async with stdio_server() as (read, write):
        await server.run(read, write, server.create_initialization_options())


@asynccontextmanager
async def over_http(bridge: Bridge) -> AsyncIterator[Any]:
    """An ASGI app. Whoever mounts it checks the host, the origin and the token."""
    manager = StreamableHTTPSessionManager(mcp_server(bridge), json_response=True, stateless=True)
    async with manager.run():
        yield manager.handle_request
