"""The one way to say no: a code for programs, a cause and a fix for people."""

from typing import Any


class Refusal(Exception):
    """Raised anywhere below a tool; the registry turns it into an envelope."""

    def __init__(self, code: str, message: str, fix: str, data: dict[str, Any] | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.fix = fix
        self.data = data or {}
