"""The shape of every tool's answer, over every interface."""

from typing import Any, NamedTuple

from planpact.refusal import Refusal
from planpact.refusal import raise_if_refused as raise_if_refused

Envelope = dict[str, Any]
_TEXT = {"type": "string"}
ENVELOPE_SCHEMA: dict[str, Any] = {
    "type": "object",
    "properties": {
        "ok": {"type": "boolean"},
        "summary": _TEXT,
        "data": {"type": "object"},
        "error": {"type": ["object", "null"], "properties": {"code": _TEXT, "message": _TEXT, "fix": _TEXT}},
    },
    "required": ["ok", "summary", "data", "error"],
}


class Reply(NamedTuple):
    summary: str
    data: dict[str, Any] | None = None


def accepted(reply: Reply) -> Envelope:
    return {"ok": True, "summary": reply.summary, "data": reply.data or {}, "error": None}


def refused(refusal: Refusal) -> Envelope:
    error = {"code": refusal.code, "message": refusal.message, "fix": refusal.fix}
    return {"ok": False, "summary": refusal.message, "data": refusal.data, "error": error}
