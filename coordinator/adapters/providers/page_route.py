"""The route through an open page, which frames the providers and runs their WebMCP tools.

The page only carries messages. Both ends sign theirs, so it can drop them but not forge them.
"""

import secrets
import threading
import time
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any

from coordinator.domain.workspace import PinnedProvider
from shared.models import Json

DEADLINE_SECONDS = 1.5
# A page is away for a moment between one poll and the next.
GRACE_SECONDS = 1.0


@dataclass
class _Page:
    tab: str
    providers: frozenset[str]
    present_until: float
    outbox: list[Json] = field(default_factory=list)
    has_calls: threading.Event = field(default_factory=threading.Event)
    searching: threading.Lock = field(default_factory=threading.Lock)


class PageRoute:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._pages: dict[str, _Page] = {}
        self._awaited: dict[str, Future[Any]] = {}

    def carries(self, workspace: str, provider: PinnedProvider) -> bool:
        page = self._pages.get(workspace)
        return page is not None and provider.name in page.providers and time.monotonic() <= page.present_until

    def __call__(self, workspace: str, provider: PinnedProvider, tool: str, arguments: Json) -> Any:
        """A call costs the browser several times what it costs over HTTP, so it is spared those that come
        in bulk: facts are asked for every second, and one plan may search for hundreds of needs."""
        page = self._pages.get(workspace)
        if page is None or tool == "get_facts" or not self.carries(workspace, provider):
            return None
        if tool != "search_offers":
            return self._carry(page, provider, tool, arguments)
        if not page.searching.acquire(blocking=False):
            return None
        try:
            return self._carry(page, provider, tool, arguments)
        finally:
            page.searching.release()

    def _carry(self, page: _Page, provider: PinnedProvider, tool: str, arguments: Json) -> Any:
        call = {"id": secrets.token_hex(8), "provider": provider.name, "tool": tool, "arguments": arguments}
        answer: Future[Any] = Future()
        with self._lock:
            self._awaited[str(call["id"])] = answer
            page.outbox.append(call)
            page.has_calls.set()
        try:
            return answer.result(DEADLINE_SECONDS)
        except TimeoutError:
            page.present_until = 0  # Later calls skip it until it polls again.
            return None
        finally:
            with self._lock:
                self._awaited.pop(str(call["id"]), None)

    def collect(self, workspace: str, tab: str, providers: frozenset[str], seconds: float) -> list[Json]:
        """The calls for this tab to carry. The tab that polled last is the workspace's only carrier."""
        now = time.monotonic()
        with self._lock:
            self._pages = {name: page for name, page in self._pages.items() if page.present_until > now}
            page = self._pages.get(workspace)
            if page is None or page.tab != tab:
                page = self._pages[workspace] = _Page(tab, providers, now)
            page.providers, page.present_until = providers, now + seconds + GRACE_SECONDS
            # An earlier poll that the browser has abandoned must not walk off with the calls.
            has_calls = page.has_calls = threading.Event()
            if page.outbox:
                has_calls.set()
        has_calls.wait(seconds)
        with self._lock:
            if page.has_calls is not has_calls:
                return []
            calls, page.outbox = [call for call in page.outbox if call["id"] in self._awaited], []
            page.present_until = time.monotonic() + GRACE_SECONDS
        return calls

    def deliver(self, call_id: str, envelope: Any) -> None:
        with self._lock:
            answer = self._awaited.pop(call_id, None)
        if answer:
            answer.set_result(envelope)

    def leave(self, workspace: str, tab: str) -> None:
        with self._lock:
            if (page := self._pages.get(workspace)) and page.tab == tab:
                del self._pages[workspace]
