"""Events that move a booking with no call to its provider: the person's word, and the passing of time."""

from coordinator.domain.events.answers import put
from coordinator.domain.events.setting import basis_moved
from coordinator.domain.workspace import Workspace
from shared.journal.approvals import How
from shared.journal.events import Change, Event, Stamp
from shared.models import Json


class SettledByHand(Event):
    ref: str
    provider: str
    title: str
    booked: bool
    reason: str
    how: How
    proof: Json | None = None

    def apply(self, state: Workspace, stamp: Stamp) -> None:
        put(state, stamp, self, state.reservations[self.ref].after_word(self.booked, self.reason))

    def describe(self) -> Change:
        outcome = "booked" if self.booked else "not booked"
        text = f"Settled “{self.title}” at {self.provider} by hand, as {outcome}: {self.reason}"
        return Change(text, "unknown", outcome)


class TermsAdvanced(Event):
    """A fee has risen, a booking has become final, or an offer has started."""

    text: str

    def apply(self, state: Workspace, stamp: Stamp) -> None:
        state.terms_at = stamp.at
        basis_moved(state, stamp, self)

    def describe(self) -> Change:
        return Change(self.text)
