"""Pages sized by characters, since Chrome advises about 1,500 for a tool's whole output."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from pydantic import Field
from pydantic_core import to_json

from shared.models import Json, Model

T = TypeVar("T")
OUTPUT_BUDGET = 1500
REPLY_BUDGET = 1310  # The rest is for the envelope.
ROWS_BUDGET = 1050  # For a reply that does not count its summary.


class Paged(Model):
    offset: int = Field(default=0, ge=0, le=10**6, description="`next_offset` from the page before.")


def size(value: object) -> int:
    return len(to_json(value).decode())


def fitting(rows: Iterable[T], budget: int = ROWS_BUDGET) -> list[T]:
    """The leading rows that fit, and always one, so that paging ends."""
    taken: list[T] = []
    for row in rows:
        budget -= size(row) + 1
        if taken and budget < 0:
            break
        taken.append(row)
    return taken


def page(name: str, rows: Sequence[object], offset: int, budget: int = ROWS_BUDGET) -> Json:
    taken = fitting(rows[offset:], budget)
    end = offset + len(taken)
    return {name: taken, "next_offset": end if end < len(rows) else None}
