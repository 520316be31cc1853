"""State, and the events that are the only way to change it."""

import copy
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple, Self

from shared.journal.entries import NOBODY, Actor, Names
from shared.models import Json, Model


class Stamp(NamedTuple):
    seq: int
    at: datetime
    actor: Actor
    names: Names = NOBODY


class Change(NamedTuple):
    """An event as a person or an agent reads it."""

    text: str
    before: Any = None
    after: Any = None


@dataclass
class State:
    """What a stream's events add up to.

    Readers share one snapshot, so only `Event.apply` may change it, and only by setting a field or
    a key of a dict field. The values in them are immutable.
    """

    id: str
    version: int = 0
    head: str = ""

    def fork(self) -> Self:
        twin = copy.copy(self)
        vars(twin).update({name: dict(value) for name, value in vars(self).items() if type(value) is dict})
        return twin

    @property
    def phase(self) -> str:
        return "current"

    def wake_at(self) -> datetime | None:
        """When a sweep should next look at this stream."""
        return None

    def summary(self) -> Json:
        """The few fields that a list of streams shows."""
        return {}


class Event(Model):
    """Named in the past tense. The class name is stored, so a released event is never renamed."""

    def apply(self, state: Any, stamp: Stamp) -> None:
        raise NotImplementedError

    def describe(self) -> Change:
        """From the event's own fields, so that reading history replays nothing."""
        raise NotImplementedError

    def particulars(self) -> list[str]:
        """What a page's log unfolds, where `describe` has to be brief."""
        return []
