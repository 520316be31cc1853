"""The HTTP face of a stream: tools for the agent, actions for the person, and live updates for both."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from blinker import Signal
from flask import Blueprint, Response, request

from shared.tools.dispatch import Caller, Dispatcher
from shared.web.gate import Gate
from shared.web.site import envelope_response, json_body, json_response

MAX_WAITING = 300
LONG_POLL_SECONDS = 20.0

called = Signal("Sent after each call over HTTP, with the stream as sender: tool, caller, received, sent.")
_waiting = threading.BoundedSemaphore(MAX_WAITING)


@contextmanager
def allowed_wait() -> Iterator[float]:
    """How long this request may wait. Idle pages get only some of the threads; past that they poll."""
    if not request.args.get("wait") or not _waiting.acquire(blocking=False):
        yield 0
        return
    try:
        yield LONG_POLL_SECONDS
    finally:
        _waiting.release()


def stream_routes(dispatcher: Dispatcher[Any, Any], gate: Gate, prefix: str) -> Blueprint:
    """`prefix` holds the stream's place in the address, as in `/w/<stream>`."""
    routes = Blueprint("stream", __name__, url_prefix=prefix)

    def answer(stream: str, name: str, caller: Caller) -> Response:
        response = envelope_response(dispatcher.call(stream, name, json_body(), caller))
        if called.receivers:
            called.send(stream, tool=name, caller=caller, received=len(request.data), sent=len(response.data))
        return response

    @routes.get("/tools")
    def list_tools(stream: str) -> Response:
        return json_response(dispatcher.listing(stream, gate.agent()))

    @routes.post("/tools/<name>")
    def call_tool(stream: str, name: str) -> Response:
        return answer(stream, name, gate.agent())

    @routes.post("/actions/<name>")
    def act(stream: str, name: str) -> Response:
        return answer(stream, name, gate.person())

    @routes.get("/live")
    def live(stream: str) -> Response:
        dispatcher.context(stream, gate.agent())
        seen = request.args.get("version", type=int)
        with allowed_wait() as seconds:
            state = dispatcher.store.wait(stream, lambda state: state.version != seen, seconds)
        return json_response({"version": state.version})

    return routes
