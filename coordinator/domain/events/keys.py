"""The event by which a workspace follows a provider to its new key."""

from coordinator.domain.workspace import Workspace
from shared.journal.approvals import How
from shared.journal.events import Change, Event, Stamp
from shared.models import Json


class KeyAccepted(Event):
    """The person's word that the holder of this key is the same provider."""

    provider: str
    before: str
    key: str
    capabilities: tuple[str, ...]
    how: How
    proof: Json | None = None

    def apply(self, state: Workspace, stamp: Stamp) -> None:
        changed = {"key": self.key, "capabilities": self.capabilities}
        state.providers[self.provider] = state.providers[self.provider].model_copy(update=changed)

    def describe(self) -> Change:
        return Change(f"Accepted a new key for {self.provider}", self.before, self.key)
