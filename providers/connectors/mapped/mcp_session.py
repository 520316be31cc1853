"""One MCP client that many threads share. After a failure the next call connects afresh; none is repeated."""

import os
import threading
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import AbstractAsyncContextManager, ExitStack, asynccontextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import anyio
import httpx2
from anyio.from_thread import BlockingPortal, start_blocking_portal
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.types import TextContent
from pydantic_core import from_json

from providers.connectors.mapped.picking import NotDone, Reply, Unclear
from shared.models import Json

START_SECONDS = 30
MAX_TOOL_PAGES = 20
TOOL_ERROR = 0
"""In place of an HTTP status."""
Opener = Callable[[], AbstractAsyncContextManager[Any]]
T = TypeVar("T")


class _Refused(Exception):
    pass


def over_http(url: str, headers: dict[str, str]) -> Opener:
    @asynccontextmanager
    async def opened() -> AsyncIterator[Any]:
        statuses = set()

        async def note(response: httpx2.Response) -> None:
            statuses.add(response.status_code)  # The client's own error does not say which it was.

        try:
            async with (
                httpx2.AsyncClient(headers=headers, timeout=None, event_hooks={"response": [note]}) as http,
                streamable_http_client(url, http_client=http, keep_open_on_network_error=True) as streams,
            ):
                yield streams
        except Exception:
            if statuses & {401, 403}:
                raise _Refused from None
            raise

    return opened


def over_stdio(command: Sequence[str], secrets: dict[str, str]) -> Opener:
    @asynccontextmanager
    async def opened() -> AsyncIterator[Any]:
        server = StdioServerParameters(command=command[0], args=list(command[1:]), env=secrets)
        with Path(os.devnull).open("w") as unread:  # Its log may quote its secret.
            async with stdio_client(server, unread) as streams:
                yield streams

    return opened


class _Link:
    def __init__(self, opener: Opener) -> None:
        with ExitStack() as stack:
            self.portal: BlockingPortal = stack.enter_context(start_blocking_portal())
            client = Client(
                opener(), read_timeout_seconds=START_SECONDS, validate_tool_results=False, cache=None
            )
            self.client = stack.enter_context(self.portal.wrap_async_context_manager(client))
            self._stack = stack.pop_all()
        self.users = 0

    def close(self) -> None:
        with suppress(Exception):
            self._stack.close()


class Session:
    def __init__(self, key: str, opener: Opener, seconds: float) -> None:
        """`key` is the one that says where the server is."""
        self._key, self._opener, self._seconds = key, opener, seconds
        self._lock = threading.Lock()
        self._link: _Link | None = None

    def call(self, tool: str, arguments: Json) -> Reply:
        result = self._run(lambda client: client.call_tool(tool, arguments))
        text = "\n".join(each.text for each in result.content if isinstance(each, TextContent))
        if result.is_error:
            return Reply(TOOL_ERROR, {"error": text, "data": result.structured_content})
        if result.structured_content is not None:
            return Reply(200, result.structured_content)
        try:
            return Reply(200, from_json(text))
        except ValueError:
            return Reply(200, {"text": text})

    def tools(self) -> dict[str, Json]:
        async def listed(client: Client) -> dict[str, Json]:
            schemas: dict[str, Json] = {}
            cursor = None
            for _ in range(MAX_TOOL_PAGES):
                page = await client.list_tools(cursor=cursor)
                schemas |= {tool.name: tool.input_schema for tool in page.tools}
                if not (cursor := page.next_cursor):
                    break
            return schemas

        return self._run(listed)

    def close(self) -> None:
        self._leave(self._link, is_broken=True, users=0)

    def _run(self, work: Callable[[Client], Awaitable[T]]) -> T:
        link, is_broken = self._join(), True

        async def in_time() -> T:
            with anyio.fail_after(self._seconds):
                return await work(link.client)

        try:
            result = link.portal.call(in_time)
            is_broken = False
        except Exception as error:
            raise Unclear(self._key, f"the MCP server gave no answer ({type(error).__name__})") from None
        finally:
            self._leave(link, is_broken, users=1)
        return result

    def _join(self) -> _Link:
        if not self._lock.acquire(timeout=START_SECONDS):
            raise NotDone(self._key, "the MCP server is slow to start")
        try:
            self._link = self._link or _Link(self._opener)
            self._link.users += 1
            return self._link
        except _Refused:
            raise NotDone("token_env", "the MCP server turned the credential down") from None
        except Exception as error:
            raise NotDone(self._key, f"no MCP server answers there ({type(error).__name__})") from None
        finally:
            self._lock.release()

    def _leave(self, link: _Link | None, is_broken: bool, users: int) -> None:
        """A link is closed by its last user, so that one failure cuts no other booking short."""
        if link is None:
            return
        with self._lock:
            link.users -= users
            if is_broken and self._link is link:
                self._link = None
            is_over = self._link is not link and not link.users
        if is_over:
            threading.Thread(target=link.close, daemon=True).start()
