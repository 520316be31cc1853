"""Events about the setting: the scenario, its rules, and what the providers say."""

from dataclasses import replace

from coordinator.domain.listing_changes import Splice
from coordinator.domain.plan import Basis
from coordinator.domain.reservation import Route
from coordinator.domain.rules import AnyRule
from coordinator.domain.scarcity import Scarcity
from coordinator.domain.scenario import Overrun, Scenario
from coordinator.domain.workspace import AuthoredRule, Intent, PinnedProvider, Workspace
from shared.journal.entries import Actor
from shared.journal.events import Change, Event, Stamp
from shared.journal.locks import Locked, Unlocked
from shared.protocol.offers import Listing, Resource
from shared.times import Instant
from shared.words import listed


def basis_moved(state: Workspace, stamp: Stamp, event: Event) -> None:
    state.note_edit(stamp, event.describe().text)
    state.impasse = None
    state.proposals = {name: replace(each, simulated=False) for name, each in state.proposals.items()}


class WorkspaceOpened(Event):
    scenario: Scenario
    rules: tuple[AnyRule, ...]
    parties: tuple[PinnedProvider, ...]
    coordinator_key: str
    rules_by: Actor = "human"
    """Those of a bundled scenario or a file are the person's, whoever opened it."""
    request: str | None = None
    sandbox_key: str = ""

    def apply(self, state: Workspace, stamp: Stamp) -> None:
        state.scenario, state.opened_at = self.scenario, stamp.at
        state.terms_at = stamp.at
        state.resources = {each.id: each for each in self.scenario.resources}
        state.providers = {provider.name: provider for provider in self.parties}
        state.rules = {rule.id: AuthoredRule(rule, self.rules_by) for rule in self.rules}
        state.request, state.sandbox_key = self.request, self.sandbox_key
        needs = tuple(need.without_details() for need in self.scenario.needs)
        state.opened_with = Basis(rules=self.rules, locks={}, facts=(), needs=needs)
        for need in needs:
            state.list_offers_of(need)

    def describe(self) -> Change:
        return Change(f"Opened “{self.scenario.title}”")


class WorkspaceRenamed(Event):
    title: str

    def apply(self, state: Workspace, stamp: Stamp) -> None:
        state.scenario = state.scenario.model_copy(update={"title": self.title})

    def describe(self) -> Change:
        return Change(f"Renamed it to “{self.title}”")


class OverrunAssumed(Event):
    overrun: Overrun

    def apply(self, state: Workspace, stamp: Stamp) -> None:
        state.scenario = state.scenario.model_copy(update={"overrun": self.overrun})

    def describe(self) -> Change:
        each = self.overrun
        return Change(f"Assumed that things take {each.least}% to {each.most}%, most likely {each.likely}%")


class OffersRead(Event):
    """Only the needs whose offers differ from the last reading."""

    listings: dict[str, tuple[Listing, ...]]
    route: Route
    unheard: dict[str, tuple[str, ...]] = {}  # noqa: RUF012
    """For each need, the competing providers that gave no usable answer."""
    scarcity: dict[str, Scarcity] = {}  # noqa: RUF012
    splices: dict[str, Splice] = {}  # noqa: RUF012
    """For these needs, `listings` has only what is new or changed."""

    def apply(self, state: Workspace, stamp: Stamp) -> None:
        for need, read in self.listings.items():
            splice = self.splices.get(need)
            state.listings[need] = splice.apply(state.listings[need], read) if splice else read
            state.listed_at[need] = stamp.at
            state.unread.pop(need, None)
        if all(stamp.at < moment for moment, _ in state.turns()):  # Or a turn would pass untold.
            state.terms_at = stamp.at
        state.impasse = None
        kept = {need: names for need, names in state.unheard.items() if need not in self.listings}
        state.unheard = kept | self.unheard
        state.scarcity = {need: why for need, why in state.scarcity.items() if need not in self.listings}
        state.scarcity.update(self.scarcity)

    def describe(self) -> Change:
        count = sum(map(len, self.listings.values()))
        needs = ", ".join(self.listings) if len(self.listings) <= 4 else f"{len(self.listings)} needs"
        if self.splices.keys() == self.listings.keys():
            removed = sum(len(each.removed) for each in self.splices.values())
            return Change(f"Read the offers for {needs} again: {count} in, {removed} out")
        return Change(f"Read {count} offers for {needs}")


class OffersUnread(Event):
    """The offers that are listed for these needs are old ones."""

    read_at: dict[str, Instant]

    def apply(self, state: Workspace, stamp: Stamp) -> None:
        state.unread.update(self.read_at)

    def describe(self) -> Change:
        return Change(f"Got no fresh offers for {listed(list(self.read_at))}")


class FactsRead(Event):
    before: tuple[Resource, ...]
    after: tuple[Resource, ...]
    """Only the resources that differ; one that is in `before` alone is gone."""

    def apply(self, state: Workspace, stamp: Stamp) -> None:
        gone = {each.id for each in self.before} - {each.id for each in self.after}
        kept = {name: each for name, each in state.resources.items() if name not in gone}
        state.resources = kept | {each.id: each for each in self.after}
        basis_moved(state, stamp, self)

    def describe(self) -> Change:
        if not self.before:
            return Change(f"Read the capacity of {len(self.after)} resources")
        before, after = ({r.label: _capacity(r) for r in side[:5]} for side in (self.before, self.after))
        news = (f"{label} is now {after.get(label, 'gone')}" for label in before | after)
        return Change("; ".join(news), before, after)


def _capacity(resource: Resource) -> str:
    but = f" except {listed([str(days) for days in resource.away])}" if resource.away else ""
    return "unavailable" if resource.absent else f"available{but}, with capacity {resource.capacity}"


class RuleSet(Event):
    rule: AnyRule
    text: str
    before: str | None = None

    def apply(self, state: Workspace, stamp: Stamp) -> None:
        state.rules[self.rule.id] = AuthoredRule(self.rule, stamp.actor)
        basis_moved(state, stamp, self)

    def describe(self) -> Change:
        verb = "Changed the rule to" if self.before else "Added the rule"
        return Change(f"{verb} “{self.text}”", self.before, self.text)


class RuleRemoved(Event):
    rule_id: str
    text: str

    def apply(self, state: Workspace, stamp: Stamp) -> None:
        del state.rules[self.rule_id]
        basis_moved(state, stamp, self)

    def describe(self) -> Change:
        return Change(f"Removed the rule “{self.text}”", before=self.text)


class NeedLocked(Locked):
    def apply(self, state: Workspace, stamp: Stamp) -> None:  # type: ignore[override]
        super().apply(state, stamp)
        basis_moved(state, stamp, self)


class NeedUnlocked(Unlocked):
    def apply(self, state: Workspace, stamp: Stamp) -> None:  # type: ignore[override]
        super().apply(state, stamp)
        basis_moved(state, stamp, self)


class KeptAsItIs(Event):
    """The person accepts these needs as they are: with the booking that stands, or with none."""

    needs: tuple[str, ...]
    text: str

    def apply(self, state: Workspace, stamp: Stamp) -> None:
        booked = {need: each.offer for need, each in state.bookings.items()}
        state.intents.update({need: Intent(booked.get(need)) for need in self.needs})
        basis_moved(state, stamp, self)

    def describe(self) -> Change:
        return Change(self.text)


class SimulationAltered(Event):
    """The person armed a fault or marked an absence. It is journalled so that the receipt hides nothing."""

    text: str

    def apply(self, state: Workspace, stamp: Stamp) -> None:
        pass

    def describe(self) -> Change:
        return Change(self.text)


class TourAdvanced(Event):
    """The calls of a guided tour are scripted; this marks them as such."""

    step: int
    say: str
    improvised: bool = False
    """Whether the plan has left the script."""

    def apply(self, state: Workspace, stamp: Stamp) -> None:
        state.tour_step, state.tour_entry = self.step, stamp.seq

    def describe(self) -> Change:
        return Change(f"Scripted tour, step {self.step}: {self.say}")
