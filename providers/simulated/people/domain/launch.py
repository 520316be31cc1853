"""What a desk's launch is called. It is no fact about the staff, so it has a stream apart from theirs."""

from dataclasses import dataclass
from datetime import datetime

from shared.journal.events import Change, Event, Stamp, State
from shared.models import Label


@dataclass
class Launch(State):
    title: str = ""
    opened_at: datetime | None = None


class LaunchTitled(Event):
    title: Label

    def apply(self, state: Launch, stamp: Stamp) -> None:
        state.title, state.opened_at = self.title, state.opened_at or stamp.at

    def describe(self) -> Change:
        return Change(f"Called the launch {self.title}")
