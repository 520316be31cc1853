"""One client for both routes. Nothing that a provider says counts until its signature checks out."""

import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from copy import copy
from functools import lru_cache
from typing import Any, NamedTuple

from tenacity import (
    RetryCallState,
    Retrying,
    retry_if_exception,
    stop_after_attempt,
    wait_random_exponential,
)

from coordinator.domain.reservation import Failure, Route
from coordinator.domain.workspace import PinnedProvider
from shared.canonical import digest
from shared.models import Json
from shared.protocol.messages import Answer
from shared.protocol.signing import BadSignature, PublicKey
from shared.refusal import Refusal

ATTEMPTS = 3
LONGEST_WAIT_SECONDS = 5
_STOP = stop_after_attempt(ATTEMPTS)
_backoff = wait_random_exponential(multiplier=0.1, max=1)
_public_key = lru_cache(maxsize=256)(PublicKey)


class Silence(Exception):
    """No trustworthy answer. The call may or may not have been carried out."""

    def __init__(
        self, cause: str, retry_after: float | None = None, *, is_worth_retrying: bool = True
    ) -> None:
        super().__init__(cause)
        self.is_worth_retrying = is_worth_retrying
        self.retry_after = retry_after
        self.calls = 1


_ON_SILENCE = retry_if_exception(lambda error: isinstance(error, Silence) and error.is_worth_retrying)


class Verified(NamedTuple):
    answer: Answer
    signature: str
    data: Any
    refusal: Failure | None
    route: Route
    calls: int


Send = Callable[[PinnedProvider, str, Json], Any]
"""Delivers a call and returns whatever came back, or raises Silence."""
ViaPage = Callable[[str, PinnedProvider, str, Json], Any]
"""The same through a workspace's open page; None if there is no such page or it was too slow."""
Renew = Callable[[PinnedProvider, str], str | None]
"""The same mandate under the coordinator's present key, if that may cure its refusal."""


class ProviderClient:
    def __init__(
        self,
        send: Send,
        via_page: ViaPage | None = None,
        sleep: Callable[[float], None] = time.sleep,
        renew: Renew = lambda provider, mandate: None,
    ) -> None:
        self._send = send
        self._via_page = via_page
        self._sleep = sleep
        self._renew = renew

    def call(
        self,
        workspace: str,
        provider: PinnedProvider,
        tool: str,
        arguments: Json,
        tried: Verified | Silence | None = None,
    ) -> Verified:
        """`tried` is what came of the call in a batch, which counts as its first attempt."""
        if isinstance(tried, Silence):
            first = self._again(provider, tool, arguments, tried)
        else:
            first = tried or self._call(workspace, provider, tool, arguments)
        is_distrusted = first.answer.refusal == "mandate_invalid" and "mandate" in arguments
        if not (is_distrusted and (mandate := self._renew(provider, arguments["mandate"]))):
            return first
        second = self._call(workspace, provider, tool, {**arguments, "mandate": mandate})
        return second._replace(calls=first.calls + second.calls)

    def _call(self, workspace: str, provider: PinnedProvider, tool: str, arguments: Json) -> Verified:
        if self._via_page:
            sent = with_nonce(arguments)
            if (envelope := self._via_page(workspace, provider, tool, sent)) is not None:
                with suppress(Silence):
                    return verify(provider, tool, sent, envelope, "webmcp", calls=1)
        try:
            return self._once(provider, tool, arguments)
        except Silence as silence:
            return self._again(provider, tool, arguments, silence)

    def _once(self, provider: PinnedProvider, tool: str, arguments: Json, calls: int = 1) -> Verified:
        sent = with_nonce(arguments)
        return verify(provider, tool, sent, self._send(provider, tool, sent), "http", calls)

    def _again(self, provider: PinnedProvider, tool: str, arguments: Json, first: Silence) -> Verified:
        calls = 0

        def attempt() -> Verified:
            nonlocal calls
            calls += 1
            if calls == 1:  # A copy, since all the calls of a batch may share one silence.
                raise copy(first)
            return self._once(provider, tool, arguments, calls)

        try:
            return Retrying(self._sleep, _STOP, _wait, _ON_SILENCE, reraise=True)(attempt)
        except Silence as silence:
            silence.calls = calls
            raise


def with_nonce(arguments: Json) -> Json:
    return {**arguments, "nonce": secrets.token_urlsafe(12)}


def _wait(state: RetryCallState) -> float:
    silence = state.outcome.exception() if state.outcome else None
    asked = silence.retry_after if isinstance(silence, Silence) else None
    return min(asked or 0, LONGEST_WAIT_SECONDS) + _backoff(state)


def verify(
    provider: PinnedProvider, tool: str, sent: Json, envelope: Any, route: Route, calls: int
) -> Verified:
    signature = envelope.get("signature") if isinstance(envelope, dict) else None
    if not isinstance(signature, str):
        raise Silence(f"{provider.title} sent an answer with no signature.")
    try:
        answer = _public_key(provider.key).verify(signature, Answer)
        data_digest = None if "ref" in sent or answer.refusal else digest(envelope.get("data"))
    except (BadSignature, Refusal) as error:
        cause = f"{provider.title} sent an answer that does not verify against its pinned key."
        hint = "" if provider.sandbox else " If it has a new key, the owner can accept that."
        raise Silence(cause + hint) from error
    if "ref" in sent and answer.ref is None and answer.request == digest(sent) and answer.refusal:
        # It failed before it read the ref, so this says nothing of the ref, but it does say why.
        raise Silence(f"{provider.title} could not answer: {answer.reason or answer.refusal}")
    asked = (provider.name, provider.sandbox, tool, sent.get("ref"), sent["nonce"], digest(sent))
    if (answer.provider, answer.sandbox, answer.tool, answer.ref, answer.nonce, answer.request) != asked:
        raise Silence(f"{provider.title} sent an answer to another request.")
    if data_digest and data_digest != answer.data:
        raise Silence(f"{provider.title} sent data that it did not sign.")
    refusal = (
        Failure(code=answer.refusal, message=answer.reason or answer.refusal) if answer.refusal else None
    )
    return Verified(answer, signature, envelope.get("data"), refusal, route, calls)
