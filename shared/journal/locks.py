"""Pins that anyone may set and only the person may lift."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from shared.journal.entries import Actor
from shared.journal.events import Change, Event, Stamp, State


class Lock(NamedTuple):
    value: Any
    by: Actor


@dataclass
class Locking(State):
    locks: dict[str, Lock] = field(default_factory=dict)


class Locked(Event):
    target: str
    label: str
    value: Any = None

    def apply(self, state: Locking, stamp: Stamp) -> None:
        state.locks[self.target] = Lock(self.value, stamp.actor)

    def describe(self) -> Change:
        return Change(f"Locked {self.label}", "unlocked", "locked")


class Unlocked(Event):
    target: str
    label: str

    def apply(self, state: Locking, stamp: Stamp) -> None:
        del state.locks[self.target]

    def describe(self) -> Change:
        return Change(f"Unlocked {self.label}", "locked", "unlocked")


LOCK_EVENTS = (Locked, Unlocked)
