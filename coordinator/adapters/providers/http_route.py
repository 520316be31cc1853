"""The server-to-server route to a provider."""

import time
from collections import defaultdict
from typing import Any

from coordinator.adapters.providers.client import Silence
from coordinator.adapters.providers.directory import Directory
from coordinator.adapters.providers.health import READS, Health
from coordinator.domain.workspace import PinnedProvider
from planpact.http import Response, TimedOut, Unreachable, fetch
from shared.models import Json, parse_json
from shared.protocol.messages import MAX_REPLY_BYTES
from shared.refusal import Refusal

LONGEST_RETRY_AFTER = 300


class HttpRoute:
    def __init__(self, directory: Directory) -> None:
        self.health: defaultdict[str, Health] = defaultdict(Health)
        self._directory = directory
        self._quiet_until: dict[str, float] = {}

    def __call__(self, provider: PinnedProvider, tool: str, arguments: Json) -> Any:
        with self.health[provider.name].call(provider.title, tool) as seconds:
            response = self._post(provider, tool, arguments, seconds)
        try:
            return parse_json(response.body)
        except Refusal as error:
            raise Silence(f"{provider.title} sent an answer that is not JSON.") from error

    def _post(self, provider: PinnedProvider, tool: str, arguments: Json, seconds: float) -> Response:
        location = self._directory.locate(provider)
        if location is None:
            raise Silence(f"{provider.title} is no longer connected.")
        # Retry-After binds every caller, the sweep included, and not just the one that was told.
        if (left := self._quiet_until.get(location.address, 0) - time.monotonic()) > 0:
            raise Silence(f"{provider.title} asked us to wait.", left)
        self._quiet_until.pop(location.address, None)
        try:
            url = f"{location.address}/tools/{tool}"
            response = fetch(
                url, arguments, seconds=seconds, max_bytes=MAX_REPLY_BYTES, headers=location.headers
            )
        except Unreachable as error:
            # A read has had a long wait already, and a second one would start the work again.
            gave_up = isinstance(error, TimedOut) and tool in READS
            cause = f"{provider.title} did not answer: {error}."
            raise Silence(cause, is_worth_retrying=not gave_up) from error
        if response.status == 429 or response.status >= 500:
            if response.retry_after:
                wait = min(response.retry_after, LONGEST_RETRY_AFTER)
                self._quiet_until[location.address] = time.monotonic() + wait
            raise Silence(f"{provider.title} answered HTTP {response.status}.", response.retry_after)
        return response
