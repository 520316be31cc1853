"""Calls to an OCTO supplier. Each ends in an answer, a certain no, or no verdict."""

from functools import cache
from typing import Any, TypeVar, cast

from pydantic import TypeAdapter, ValidationError

from planpact.http import Unreachable, fetch
from providers.connectors.octo.records import Error
from shared.models import Json, describe_errors, printable

MAX_REPLY_BYTES = 16 * 2**20
T = TypeVar("T")
_adapter: Any = cache(TypeAdapter)


class NoVerdict(Exception):
    """`key` is the one in the connector file that is most likely wrong."""

    def __init__(self, cause: str, key: str = "url") -> None:
        super().__init__(cause)
        self.key = key


class Refused(NoVerdict):
    """Certain as to this request, though not as to an earlier copy of it."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message or code)
        self.code = code


class Api:
    def __init__(self, url: str, token: str, seconds: float) -> None:
        self._url, self._token, self._seconds = url.rstrip("/"), token, seconds

    def ask(self, answer: type[T], path: str, body: Json | None = None, *, once: bool = False) -> T:
        headers = {"Authorization": f"Bearer {self._token}", "Octo-Capabilities": "octo/pricing"}
        try:
            sent = fetch(
                self._url + path,
                body,
                seconds=self._seconds,
                max_bytes=MAX_REPLY_BYTES,
                headers=headers,
                once=once,
            )
            if sent.status in (200, 201):
                return cast(T, _adapter(answer).validate_json(sent.body))
        except Unreachable as error:
            raise NoVerdict(str(error)) from None
        except ValidationError as error:
            raise NoVerdict(f"its answer is not OCTO: {describe_errors(error)}") from None
        try:
            said = Error.model_validate_json(sent.body)
        except ValidationError:
            said = Error(error="")
        # The standard sends every error as 400, even a server's own, so only the code tells them apart.
        if sent.status in (401, 403) or said.error in ("UNAUTHORIZED", "FORBIDDEN"):
            raise NoVerdict("the supplier turned the credential down", "token_env")
        is_certain = said.error.startswith("INVALID_") or said.error in (
            "UNPROCESSABLE_ENTITY",
            "BAD_REQUEST",
        )
        if is_certain and 400 <= sent.status < 500:
            raise Refused(said.error, printable(said.error_message.replace(self._token, "…"))[:200])
        raise NoVerdict(f"the supplier answered HTTP {sent.status} {printable(said.error)[:40]}".strip())
