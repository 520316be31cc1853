"""The server-to-server route to a provider."""

import time
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from coordinator.adapters.providers.batch_lines import LineReader, batch_request
from coordinator.adapters.providers.calls import Call, OnReply
from coordinator.adapters.providers.client import Silence
from coordinator.adapters.providers.directory import Directory, Location
from coordinator.adapters.providers.health import READS, Health
from coordinator.domain.workspace import PinnedProvider
from planpact.http import Response, TimedOut, Unreachable, fetch
from shared.models import Json, parse_json
from shared.protocol.batch import BatchLine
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
            response = self._post(provider, self._locate(provider), tool, arguments, seconds)
        try:
            return parse_json(response.body)
        except Refusal as error:
            raise Silence(f"{provider.title} sent an answer that is not JSON.") from error

    def batch(self, provider: PinnedProvider, calls: Sequence[Call], on_reply: OnReply) -> None:
        has_answered = False

        def on_line(line: BatchLine) -> None:
            nonlocal has_answered
            silence = self._silence(provider, location, line.status, line.retry_after)
            has_answered |= not silence
            on_reply(line.call, silence or line.envelope)

        with self.health[provider.name].call(provider.title, calls[0][0], len(calls)) as seconds:
            location = self._locate(provider)
            self._post(provider, location, None, batch_request(calls), seconds, LineReader(on_line))
            if not has_answered:
                raise Silence(f"{provider.title} answered no call of a batch.")

    def _locate(self, provider: PinnedProvider) -> Location:
        location = self._directory.locate(provider)
        if location is None:
            raise Silence(f"{provider.title} is no longer connected.")
        # Retry-After binds every caller, the sweep included, and not just the one that was told.
        if (left := self._quiet_until.get(location.address, 0) - time.monotonic()) > 0:
            raise Silence(f"{provider.title} asked us to wait.", left)
        self._quiet_until.pop(location.address, None)
        return location

    def _post(
        self,
        provider: PinnedProvider,
        location: Location,
        tool: str | None,
        body: Json,
        seconds: float,
        reader: LineReader | None = None,
    ) -> Response:
        try:
            response = fetch(
                f"{location.address}/tools/{tool}" if tool else f"{location.address}/tools",
                body,
                seconds=seconds,
                max_bytes=MAX_REPLY_BYTES,
                headers=location.headers,
                on_piece=reader,
            )
        except Unreachable as error:
            # A read has had a long wait already, and a second one would start the work again.
            gave_up = isinstance(error, TimedOut) and tool in READS
            cause = f"{provider.title} did not answer: {error}."
            raise Silence(cause, is_worth_retrying=not gave_up) from error
        if silence := self._silence(provider, location, response.status, response.retry_after):
            raise silence
        return response

    def _silence(
        self, provider: PinnedProvider, location: Location, status: int, retry_after: float | None
    ) -> Silence | None:
        if status != 429 and status < 500:
            return None
        if retry_after:
            self._quiet_until[location.address] = time.monotonic() + min(retry_after, LONGEST_RETRY_AFTER)
        return Silence(f"{provider.title} answered HTTP {status}.", retry_after)
