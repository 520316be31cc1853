"""What a journal that was put back from an older copy may lack, until the owner has seen to it."""

from dataclasses import dataclass, field

from shared.journal.events import Change, Event, Stamp, State
from shared.protocol.bookings import ListedBooking
from shared.times import Instant


@dataclass
class Losses(State):
    open: dict[int, "BookingFound | CopyNoticed"] = field(default_factory=dict)
    """By the number of its entry."""
    refs: dict[str, int] = field(default_factory=dict)
    """Every one that was ever found, so that none is raised twice."""


class BookingFound(Event):
    """It stands at its provider, and belongs to no workspace here."""

    provider: str
    booking: ListedBooking
    is_in_doubt: bool = False
    """The provider could not say whether it stands."""

    def apply(self, state: Losses, stamp: Stamp) -> None:
        state.open[stamp.seq] = self
        state.refs[self.booking.ref] = stamp.seq

    def describe(self) -> Change:
        return Change(f"Found a booking at {self.provider} that no workspace has")


class CopyNoticed(Event):
    """The data folder is a copy, and these providers cannot say what has been booked since it was taken."""

    last_entry_at: Instant | None
    unlisted: tuple[str, ...]
    without_look_up: tuple[str, ...]
    """Those of them that cannot even answer for the workspaces that the copy has."""

    def apply(self, state: Losses, stamp: Stamp) -> None:
        state.open[stamp.seq] = self

    def describe(self) -> Change:
        return Change("Started on a copy of the data folder")


class LossClosed(Event):
    number: int

    def apply(self, state: Losses, stamp: Stamp) -> None:
        del state.open[self.number]

    def describe(self) -> Change:
        return Change(f"Closed notice {self.number}")


LOSS_EVENTS = (BookingFound, CopyNoticed, LossClosed)
