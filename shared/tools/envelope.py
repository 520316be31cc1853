"""The shape of every tool's answer, over every interface."""

from typing import Any, NamedTuple

from shared.refusal import Refusal

Envelope = dict[str, Any]


class Reply(NamedTuple):
    summary: str
    data: dict[str, Any] | None = None


def accepted(reply: Reply) -> Envelope:
    return {"ok": True, "summary": reply.summary, "data": reply.data or {}, "error": None}


def refused(refusal: Refusal) -> Envelope:
    error = {"code": refusal.code, "message": refusal.message, "fix": refusal.fix}
    return {"ok": False, "summary": refusal.message, "data": refusal.data, "error": error}


def raise_if_refused(envelope: Envelope) -> Envelope:
    if not envelope["ok"]:
        raise Refusal(**envelope["error"], data=envelope["data"])
    return envelope
