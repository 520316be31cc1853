"""A batch on the wire: one request, and an answer that is read line by line as it comes."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from shared.models import Json, parse_json, validate
from shared.protocol.batch import BatchLine
from shared.refusal import Refusal


def batch_request(calls: Sequence[tuple[str, Json]]) -> Json:
    return {"calls": [{"tool": tool, "arguments": arguments} for tool, arguments in calls]}


class LineReader:
    """Takes the answer in pieces of any size. A line that makes no sense answers nothing."""

    def __init__(self, on_line: Callable[[BatchLine], None]) -> None:
        self._on_line = on_line
        self._unfinished = bytearray()

    def __call__(self, piece: bytes) -> None:
        *ends, rest = piece.split(b"\n")
        for end in ends:
            line, self._unfinished = self._unfinished + end, bytearray()
            with suppress(Refusal):
                self._on_line(validate(BatchLine, parse_json(bytes(line))))
        self._unfinished += rest
