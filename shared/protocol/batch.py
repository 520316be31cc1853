"""Several calls to one provider in one request. Each keeps its own signatures and its own outcome."""

from typing import Any

from pydantic import Field

from shared.models import Id, Json, Model

BATCH = "batch"
"""The capability: `POST /tools` takes a Batch, and answers with one line of JSON for each call."""
MAX_BATCH_CALLS = 32
MAX_BATCH_BYTES = 256 * 1024


class ToolCall(Model):
    tool: Id
    arguments: Json


class Batch(Model):
    calls: list[ToolCall] = Field(min_length=1, max_length=MAX_BATCH_CALLS)


class BatchLine(Model):
    """What one call would have got by itself. Lines come as their calls end, in any order."""

    call: int = Field(ge=0, description="Its place in `calls`, from 0.")
    status: int = Field(default=200, description="As in HTTP.")
    retry_after: int | None = Field(default=None, ge=0, description="Seconds, as in the header.")
    envelope: Any = None
