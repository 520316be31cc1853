"""A receipt's entries, read back as events and replayed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple, Self, TypeVar

from coordinator.domain.events import WORKSPACE_EVENTS
from coordinator.domain.workspace import Workspace
from shared.journal.entries import Names
from shared.journal.events import Event, Stamp
from shared.models import Json

E = TypeVar("E", bound=Event)
_KINDS: dict[str, type[Event]] = {event.__name__: event for event in WORKSPACE_EVENTS}


class ImpossibleEntry(Exception):
    """An entry that no coordinator could have written after the ones before it."""

    def __init__(self, seq: int) -> None:
        self.seq = seq


class Record(NamedTuple):
    stamp: Stamp
    event: Event
    data: Json
    """As it was written. A digest is taken of this, since a later release may add fields to the event."""


@dataclass(frozen=True)
class History:
    records: list[Record]
    state: Workspace

    @classmethod
    def of(cls, entries: Sequence[Json]) -> Self:
        history = cls([], Workspace(entries[0].get("stream", "")))
        for seq, entry in enumerate(entries, 1):
            try:
                history._add(seq, entry)
            except (AssertionError, AttributeError, LookupError, TypeError, ValueError) as error:
                raise ImpossibleEntry(seq) from error
        return history

    def _add(self, seq: int, entry: Json) -> None:
        stamp = Stamp(seq, datetime.fromisoformat(entry["at"]), entry["actor"], Names.of(entry))
        is_opening = entry["kind"] == "WorkspaceOpened"
        if entry["stream"] != self.state.id or is_opening != (seq == 1) or stamp.at.tzinfo is None:
            raise ValueError("out of place")
        event = _KINDS[entry["kind"]].model_validate(entry["data"])
        event.apply(self.state, stamp)
        self.records.append(Record(stamp, event, entry["data"]))

    def each(self, kind: type[E]) -> Iterator[tuple[Stamp, E]]:
        return ((stamp, event) for stamp, event, _ in self.records if isinstance(event, kind))
