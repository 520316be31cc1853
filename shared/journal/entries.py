"""Journal entries, their hash chain, and what a journal's storage must provide."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Literal, NamedTuple, Protocol

import orjson
from blinker import Signal
from pydantic_core import from_json

from shared.canonical import inexact, sha256
from shared.models import Json

FORMAT = 2
Actor = Literal["human", "agent", "system"]


class Names(NamedTuple):
    """Who acted. The system has no name, and neither has anyone in format 1."""

    person: str | None = None
    agent: str | None = None

    @classmethod
    def of(cls, fields: Json) -> "Names":
        return cls(fields.get("person"), fields.get("agent"))


NOBODY = Names()


class Entry(NamedTuple):
    """`body` is the `written` form of {format, stream, seq, prev, at, actor, kind, data}, and its `Names`."""

    seq: int
    body: str
    hash: str

    def fields(self) -> Json:
        parsed: Json = from_json(self.body)
        return parsed


def written(fields: Json) -> bytes:
    """Compact JSON with sorted keys. Every commit waits on this, and RFC 8785's library is slow."""
    try:
        return orjson.dumps(fields, option=orjson.OPT_SORT_KEYS | orjson.OPT_STRICT_INTEGER)
    except orjson.JSONEncodeError as error:
        raise inexact(error) from None


def chain(
    stream: str, seq: int, prev: str, at: datetime, actor: Actor, kind: str, data: Json, names: Names = NOBODY
) -> Entry:
    place = {"format": FORMAT, "stream": stream, "seq": seq, "prev": prev}
    named = {field: name for field, name in names._asdict().items() if name}
    body = written({**place, **named, "at": at.isoformat(), "actor": actor, "kind": kind, "data": data})
    return Entry(seq, body.decode(), sha256(body))


class Stream(NamedTuple):
    """A row of the index that every append keeps current, so that listing replays nothing."""

    id: str
    version: int
    updated_at: float
    wake_at: float | None
    summary: str


class VersionConflict(Exception):
    """Another writer appended first."""


class Journal(Protocol):
    appended: Signal
    """Sent after each durable append or deletion, with the stream's id as the sender."""

    def append(self, stream: Stream, entries: Sequence[Entry]) -> None:
        """Store all or nothing. Raises VersionConflict unless the first entry follows the last stored."""

    def read(self, stream: str, after: int = 0, limit: int | None = None) -> list[Entry]: ...

    def version(self, stream: str) -> int:
        """0 for a stream that does not exist."""

    def streams(self, prefix: str, limit: int | None = None, offset: int = 0) -> list[Stream]:
        """Newest first."""

    def due(self, now: float, quiet_seconds: float = 0) -> list[str]:
        """Streams whose `wake_at` has come, but for those appended to within `quiet_seconds` of now."""

    def delete(self, stream: str, version: int) -> None:
        """Raises VersionConflict if the stream has moved past `version`."""

    def secret(self, name: str, create: Callable[[], str]) -> str:
        """A value made once and then shared by every process on this journal."""

    def secrets(self) -> dict[str, str]: ...

    def replace_secrets(self, values: dict[str, str], while_still: tuple[str, str] | None = None) -> bool:
        """Sets all of them, or none if the secret named in `while_still` no longer has that value."""
