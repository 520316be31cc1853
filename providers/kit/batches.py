"""Answers a batch: its calls run side by side, and each one's answer leaves as soon as it is ready."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from functools import cache, partial

from flask import Response, copy_current_request_context, request

from providers.kit.provider import Provider
from shared.models import Json, validate
from shared.protocol.batch import MAX_BATCH_BYTES, Batch, ToolCall
from shared.web.site import explain, json_body

CALLS_AT_ONCE = 128
Respond = Callable[[str, Json], Response]
"""Answers one call, by its tool and arguments."""


def batch_response(provider: Provider, respond: Respond) -> Response:
    request.max_content_length = MAX_BATCH_BYTES
    calls = validate(Batch, json_body()).calls
    # Each gets Flask's contexts, as it would alone, since a backend may keep its database session there.
    tasks = [copy_current_request_context(partial(_line, respond, *each)) for each in enumerate(calls)]
    lines: Iterator[bytes]
    if request.environ.get("wsgi.multithread"):
        started = [_threads(provider.name).submit(task) for task in tasks]
        lines = (each.result() for each in as_completed(started))
    else:  # A backend that has never been called from two threads need not be ready for it.
        lines = (task() for task in tasks)
    # The header tells nginx not to keep the first lines back until the last.
    return Response(lines, content_type="application/x-ndjson", headers={"X-Accel-Buffering": "no"})


@cache
def _threads(provider: str) -> ThreadPoolExecutor:
    """Its own, so that a business that hangs holds up no other in the same process."""
    return ThreadPoolExecutor(CALLS_AT_ONCE, f"{provider}-batch")


def _line(respond: Respond, index: int, call: ToolCall) -> bytes:
    try:
        response = respond(call.tool, call.arguments)
    except Exception as error:
        response = explain(error)
    wait = response.headers.get("Retry-After", "null").encode()
    envelope = response.get_data() if response.is_json else b"null"
    line = b'{"call":%d,"status":%d,"retry_after":%b,"envelope":%b}\n'
    return line % (index, response.status_code, wait, envelope)
