"""Requests to one event's part of pretix's REST API."""

import time
from collections.abc import Iterator
from typing import Any, Generic, TypeVar
from urllib.parse import urlencode

from pydantic import BaseModel, ValidationError
from pydantic_core import from_json

from planpact.http import Unreachable, fetch
from providers.connectors.pretix.settings import Settings
from shared.models import Json, describe_errors, printable
from shared.refusal import Refusal

TIMEOUT_SECONDS = 10
MAX_REPLY_BYTES = 8 * 2**20
PAGE_SIZE = 50  # The most that pretix allows.
MAX_PAGES = 40
LONGEST_RETRY_AFTER = 300
R = TypeVar("R", bound=BaseModel)


class NoVerdict(Refusal):
    """pretix said neither yes nor no. A write may or may not have been carried out."""

    def __init__(self, cause: str, fix: str = "Check the address, and that pretix is running.") -> None:
        super().__init__("provider_down", f"pretix {cause}.", fix)


class _Page(BaseModel, Generic[R]):
    count: int
    next: str | None
    results: list[R]


class NoAccess(NoVerdict):
    pass


class Api:
    def __init__(self, settings: Settings) -> None:
        self._base = f"{settings.url}api/v1/organizers/{settings.organizer}/events/{settings.event}/"
        self._token = settings.token
        self._quiet_until = 0.0

    def get(self, model: type[R], path: str) -> R | None:
        status, body = self._request(path, None, 200, 404)
        return _read(model, body) if status == 200 else None

    def every(self, model: type[R], path: str, **filters: str) -> list[R]:
        rows: list[R] = []
        # Pages go by number: following `next` would send the token wherever that points.
        for number in range(1, MAX_PAGES + 1):
            query = urlencode({**filters, "page_size": PAGE_SIZE, "page": number})
            page = _read(_Page[model], self._request(f"{path}?{query}", None, 200)[1])  # type: ignore[valid-type]
            rows += page.results
            if page.next is None:
                return rows
            if page.count > PAGE_SIZE * MAX_PAGES:
                break
        fix = "Deactivate what is not on sale, or split the event."
        raise NoVerdict(f"lists more than {PAGE_SIZE * MAX_PAGES:,} {path.rstrip('/')}", fix)

    def post(self, path: str, body: Json, method: str = "POST") -> str:
        """Returns pretix's objection, or "" if it had none.

        No X-Idempotency-Key is sent, because pretix would replay a stale answer for it. So the repeat of
        a write that worked meets an objection too, and only a fresh read tells what is true.
        """
        status, answer = self._request(path, body, 200, 201, 400, method=method)
        return printable(" ".join(dict.fromkeys(_sentences(answer))))[:200] if status == 400 else ""

    def _request(
        self, path: str, body: Json | None, *expected: int, method: str | None = None
    ) -> tuple[int, Any]:
        if (left := self._quiet_until - time.monotonic()) > 0:
            raise NoVerdict(f"asked for a pause, of which {left:.0f} s remain", "Try again then.")
        headers = {"Authorization": f"Token {self._token.get_secret_value()}", "Accept": "application/json"}
        try:
            status, raw, retry_after = fetch(
                self._base + path,
                body,
                seconds=TIMEOUT_SECONDS,
                max_bytes=MAX_REPLY_BYTES,
                headers=headers,
                method=method,
                once=body is not None,
            )
        except Unreachable as error:
            raise NoVerdict(f"did not answer: {error}") from None
        if retry_after:
            self._quiet_until = time.monotonic() + min(retry_after, LONGEST_RETRY_AFTER)
        if status == 401:
            raise NoAccess("does not know this token", "Make one in pretix, under the organizer's Teams.")
        if status == 403:
            fix = "Check the organizer and the event, and that the token's team may view and change orders."
            raise NoAccess("does not let this token do that", fix)
        if status not in expected:
            raise NoVerdict(f"answered HTTP {status}")
        try:
            return status, from_json(raw)
        except ValueError:
            # A proxy's own 404 page must not pass for "there is no such order".
            raise NoVerdict(f"answered HTTP {status} with something other than JSON") from None


def _read(model: type[R], body: object) -> R:
    try:
        return model.model_validate(body)
    except ValidationError as error:
        cause = describe_errors(error).rstrip(".")
        raise NoVerdict(f"sent unexpected data ({cause})", "Check that it is a current pretix.") from None


def _sentences(errors: object) -> Iterator[str]:
    """pretix nests its errors by field and by position."""
    if isinstance(errors, dict | list):
        for each in errors.values() if isinstance(errors, dict) else errors:
            yield from _sentences(each)
    else:
        yield str(errors)
