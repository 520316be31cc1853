"""Starts the calls that are owed to one provider: in batches if it takes them, or else one by one."""

import json
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from coordinator.adapters.providers.client import ProviderClient, Silence, Verified, verify, with_nonce
from coordinator.adapters.providers.lanes import Lanes
from coordinator.domain.workspace import PinnedProvider
from shared.models import Json
from shared.protocol.batch import BATCH, MAX_BATCH_BYTES, MAX_BATCH_CALLS
from shared.times import Clock

Call = tuple[str, Json]
"""A tool and its arguments."""
OnReply = Callable[[int, Any], None]
"""Gets a call's place in its batch, and whatever came back for it or a Silence."""
SendBatch = Callable[[PinnedProvider, Sequence[Call], OnReply], None]
"""May raise Silence, which stands for every call that has had no reply."""
# Room for a call's nonce, and for what goes around it in a batch.
_WRAPPING_BYTES = 100


class Heard(NamedTuple):
    result: Verified | Silence
    sent: datetime
    received: datetime


@dataclass(frozen=True)
class ProviderCalls:
    client: ProviderClient
    lanes: Lanes
    clock: Clock
    send_batch: SendBatch | None = None
    has_page: Callable[[str, PinnedProvider], bool] = lambda workspace, provider: False
    """An open page carries calls one by one."""

    def make(self, workspace: str, provider: PinnedProvider, call: Call, first: Heard | None = None) -> Heard:
        """On this thread. `first` is what came of the call in a batch, which counts as its first try."""
        sent = first.sent if first else self.clock()
        try:
            result: Verified | Silence = self.client.call(
                workspace, provider, *call, first.result if first else None
            )
        except Silence as silence:
            result = silence
        return Heard(result, sent, self.clock())

    def start(self, workspace: str, provider: PinnedProvider, calls: Sequence[Call]) -> list[Future[Heard]]:
        lane, started = self.lanes(provider.name), []
        may_batch = len(calls) > 1 and self.send_batch and BATCH in provider.capabilities
        is_batched = may_batch and not self.has_page(workspace, provider)
        for group in _batches(calls) if is_batched else ([call] for call in calls):
            if len(group) == 1:
                started.append(lane.submit(self.make, workspace, provider, group[0]))
                continue
            futures: list[Future[Heard]] = [Future() for _ in group]
            lane.submit(self._send, workspace, provider, group, futures)
            started += futures
        return started

    def _send(
        self, workspace: str, provider: PinnedProvider, calls: list[Call], futures: list[Future[Heard]]
    ) -> None:
        assert self.send_batch
        asked = [(tool, with_nonce(arguments)) for tool, arguments in calls]
        awaited, sent = dict(enumerate(futures)), self.clock()

        def go_on_alone(future: Future[Heard], call: Call, first: Heard) -> None:
            try:
                future.set_result(self.make(workspace, provider, call, first))
            except Exception as error:
                future.set_exception(error)

        def on_reply(index: int, reply: Any) -> None:
            if index not in awaited:
                return
            heard = Heard(judge(provider, asked[index], reply), sent, self.clock())
            if isinstance(heard.result, Verified) and not heard.result.refusal:
                awaited[index].set_result(heard)
            else:
                self.lanes(provider.name).submit(go_on_alone, awaited[index], calls[index], heard)
            del awaited[index]

        try:
            try:
                self.send_batch(provider, asked, on_reply)
                rest = Silence(f"{provider.title} left a call of a batch unanswered.")
            except Silence as silence:
                rest = silence
            for index in list(awaited):
                on_reply(index, rest)
        except Exception as error:
            for future in awaited.values():
                future.set_exception(error)


def judge(provider: PinnedProvider, asked: Call, reply: Any) -> Verified | Silence:
    """Its place in a batch is not signed, so a reply counts only if it names the very call."""
    try:
        return reply if isinstance(reply, Silence) else verify(provider, *asked, reply, "http", calls=1)
    except Silence as silence:
        return silence


def _batches(calls: Sequence[Call]) -> Iterator[list[Call]]:
    batch: list[Call] = []
    room = MAX_BATCH_BYTES
    for call in calls:
        size = len(json.dumps(call)) + _WRAPPING_BYTES
        if batch and (size > room or len(batch) == MAX_BATCH_CALLS):
            yield batch
            batch, room = [], MAX_BATCH_BYTES
        batch.append(call)
        room -= size
    yield batch
