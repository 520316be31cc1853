"""What was read from the providers, as the events that say what has changed."""

from typing import NamedTuple

from coordinator.domain.evaluation import with_own_reservations
from coordinator.domain.events.setting import FactsRead, OffersRead
from coordinator.domain.listing_changes import difference
from coordinator.domain.reservation import Route
from coordinator.domain.scarcity import Scarcity
from coordinator.domain.workspace import Workspace
from shared.journal.events import Event
from shared.protocol.offers import Listing, Resource


class Found(NamedTuple):
    listings: list[Listing]
    route: Route
    unheard: tuple[str, ...] = ()
    scarcity: Scarcity | None = None


def still_asked(then: Workspace, now: Workspace, found: dict[str, Found]) -> dict[str, Found]:
    """A need that was edited during the search has no use for its answer."""
    if now.needs_changed == then.needs_changed:
        return found
    return {need: one for need, one in found.items() if now.scenario.find(need) == then.scenario.find(need)}


def changes_from(
    state: Workspace, resources: dict[str, Resource] | None, found: dict[str, Found]
) -> list[Event]:
    events: list[Event] = []
    if resources is not None and resources != state.resources:
        before = tuple(each for name, each in state.resources.items() if resources.get(name) != each)
        after = tuple(each for name, each in resources.items() if state.resources.get(name) != each)
        events.append(FactsRead(before=before, after=after))
    merged = {need: with_own_reservations(state, need, one.listings) for need, one in found.items()}
    unheard = {need: one.unheard for need, one in found.items() if one.unheard}
    changed = {
        need: listed
        for need, listed in merged.items()
        if (state.listings.get(need), state.unheard.get(need), state.scarcity.get(need))
        != (listed, unheard.get(need), found[need].scarcity)
        or need in state.unread
    }
    if changed:
        scarcity = {need: why for need in changed if (why := found[need].scarcity)}
        route = found[next(iter(changed))].route
        splices = {}
        for need in changed:
            if state.listings.get(need):
                splices[need], changed[need] = difference(state.listings[need], changed[need])
        events.append(
            OffersRead(listings=changed, splices=splices, unheard=unheard, scarcity=scarcity, route=route)
        )
    return events
