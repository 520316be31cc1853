"""Events about what the person needs, and whom it is for."""

from coordinator.domain.events.setting import basis_moved
from coordinator.domain.scenario import Need
from coordinator.domain.workspace import Intent, PinnedProvider, Workspace
from shared.journal.events import Change, Event, Stamp
from shared.words import listed


class NeedSet(Event):
    need: Need
    text: str
    before: str | None = None
    parties: tuple[PinnedProvider, ...] = ()
    """The providers that the workspace names for the first time."""
    outgrown: tuple[int, ...] = ()
    """The numbers of the need's reservations that do not answer it any more."""

    def apply(self, state: Workspace, stamp: Stamp) -> None:
        need, old = self.need, state.scenario.find(self.need.id)
        state.scenario = state.scenario.with_need(need)
        state.providers.update({provider.name: provider for provider in self.parties})
        family = state.scenario.family(need.id)
        state.outgrown.update(dict.fromkeys(family, self.outgrown))
        if not (old and old.asks_the_same_as(need)):
            _forget_offers(state, family, stamp)
            state.list_offers_of(need)
            state.intents.update(
                {part: Intent(e.offer) for part, e in state.bookings.items() if part in family}
            )
        basis_moved(state, stamp, self)

    def describe(self) -> Change:
        verb = "Changed the need to" if self.before else "Added the need"
        return Change(f"{verb} “{self.text}”", self.before, self.text)


class NeedRemoved(Event):
    need: str
    text: str

    def apply(self, state: Workspace, stamp: Stamp) -> None:
        state.scenario = state.scenario.without_need(self.need)
        family = state.scenario.family(self.need)
        numbers = tuple(each.number for each in state.reservations.values() if each.need in family)
        state.outgrown.update(dict.fromkeys(family, numbers))
        _forget_offers(state, family, stamp)
        basis_moved(state, stamp, self)

    def describe(self) -> Change:
        return Change(f"Removed the need “{self.text}”", before=self.text)


def _forget_offers(state: Workspace, needs: list[str], stamp: Stamp) -> None:
    for need in needs:
        for known in (state.listings, state.unheard, state.scarcity, state.intents):
            known.pop(need, None)
    state.needs_changed = stamp.seq


class DetailsSet(Event):
    details: dict[str, str]
    """Only those that change. An empty one is removed."""

    def apply(self, state: Workspace, stamp: Stamp) -> None:
        details = {name: value for name, value in (state.scenario.details | self.details).items() if value}
        state.scenario = state.scenario.model_copy(update={"details": details})
        state.note_edit(stamp, self.describe().text)

    def describe(self) -> Change:
        """It names them and never quotes them, since change rows travel further than the plan does."""
        return Change(f"Changed the details: {listed(list(self.details))}")
