"""The one way to say no: a code for programs, a cause and a fix for people."""

from typing import Any


class Refusal(Exception):
    """Raised below a tool, sent as an envelope, and raised again by the client."""

    def __init__(self, code: str, message: str, fix: str, data: dict[str, Any] | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.fix = fix
        self.data = data or {}


def raise_if_refused(envelope: dict[str, Any]) -> dict[str, Any]:
    if not envelope["ok"]:
        raise Refusal(**envelope["error"], data=envelope["data"])
    return envelope
