"""Reads offers and facts from the providers, and journals what has changed."""

import logging
from collections import ChainMap
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from typing import TypeVar

from pydantic import ValidationError

from coordinator.adapters.providers.client import ProviderClient, Silence
from coordinator.adapters.providers.lanes import Lanes
from coordinator.domain.evaluation import left_out
from coordinator.domain.readings import Found, changes_from, still_asked
from coordinator.domain.reservation import Route
from coordinator.domain.scarcity import Scarcity, diagnose
from coordinator.domain.scenario import Need
from coordinator.domain.workspace import PinnedProvider, Workspace
from shared.journal.events import Event
from shared.journal.store import Store
from shared.models import Json, Model, describe_errors
from shared.protocol.messages import MAX_PAGE, Facts, OfferPage
from shared.protocol.offers import Listing, Offer, Query, Resource
from shared.refusal import Refusal

MAX_OFFERS_PER_SEARCH = 2000
MAX_PAGES_PER_SEARCH = 100
REMEMBERED_WORKSPACES = 1024
M = TypeVar("M", bound=Model)
log = logging.getLogger(__name__)


class OfferReader:
    def __init__(
        self,
        store: Store[Workspace],
        client: ProviderClient,
        lanes: Lanes,
        reconcile: Callable[[Workspace], Workspace] = lambda state: state,
        items: Callable[[Workspace, Sequence[str]], Sequence[str]] = lambda state, providers: (),
    ) -> None:
        self._store = store
        self._client = client
        self._lanes = lanes
        self._reconcile = reconcile
        self._items = items
        self._read_at = lru_cache(REMEMBERED_WORKSPACES)(lambda workspace: dict[str, datetime]())

    def refresh(self, state: Workspace, needs: Sequence[str] | None = None) -> Workspace:
        """Facts, and the offers for `needs` (default: all). Refuses if an open need has no provider up."""
        state = self._reconcile(state)
        found, resources = self._read_offers(state, needs), self._read_facts(state)
        if resources is None and not found:
            return state
        latest = self._journal(state, resources, found)
        return latest if resources in (None, latest.resources) else self.refresh_facts(latest)

    def refresh_offers(self, state: Workspace, needs: Sequence[str]) -> Workspace:
        return self._journal(state, None, self._read_offers(state, needs))

    def read_at(self, state: Workspace, need: str) -> datetime:
        """A reading that changes nothing is not journalled, so after a restart an earlier one is given."""
        journalled = state.listed_at.get(need, state.opened_at)
        return max(self._read_at(state.id).get(need, journalled), journalled)

    def _journal(
        self, state: Workspace, resources: dict[str, Resource] | None, found: dict[str, Found]
    ) -> Workspace:
        def decide(now: Workspace) -> list[Event]:
            if not now.version:
                raise Refusal("not_found", "This workspace has just been deleted.", "Open another.")
            # If another reader journalled facts meanwhile, ours may be the older ones.
            facts = resources if now.resources == state.resources else None
            return changes_from(now, facts, still_asked(state, now, found))

        self._read_at(state.id).update(dict.fromkeys(found, self._store.clock()))
        return self._store.change(state.id, "system", decide)

    def try_refresh(self, state: Workspace, needs: Sequence[str]) -> Workspace:
        """While a provider is down, the last that was known stands."""
        with suppress(Refusal):
            return self.refresh(state, needs)
        return state

    def on_sale(self, state: Workspace, need: Need, query: Query) -> list[Offer]:
        """What the need's providers would offer it for `query`. Nothing is journalled."""
        found = self._read_needs(state, [need.model_copy(update={"query": query})], required=True)
        return [each.terms for one in found.values() for each in one.listings]

    def sample(self, provider: PinnedProvider, query: Query) -> list[Offer]:
        """One page of offers, outside any workspace."""
        outside = Workspace("", providers={provider.name: provider})
        return [each.terms for each in self._first_page(outside, provider.name, query)]

    def refresh_facts(self, state: Workspace) -> Workspace:
        return self.refresh(state, needs=())

    def first_reading(self, state: Workspace) -> list[Event]:
        return changes_from(state, self._read_facts(state), self._read_offers(state, None))

    def resources_at(self, state: Workspace, provider: str) -> dict[str, Resource]:
        facts, _ = self._ask(state, provider, "get_facts", {}, Facts)
        return {resource.id: resource for resource in facts.resources}

    def _read_facts(self, state: Workspace) -> dict[str, Resource] | None:
        sources = [self.resources_at(state, provider) for provider in state.scenario.facts_from]
        listed = {each.id: each for each in state.scenario.resources}
        return dict(ChainMap(*sources, listed)) if sources else None

    def _read_offers(self, state: Workspace, only: Sequence[str] | None) -> dict[str, Found]:
        # No plan may touch a need whose step is unknown, and its provider is the likeliest to be away.
        unknown = {each.need for each in state.doubts}
        scenario = state.scenario
        asked = [n for n in scenario.asked if only is None or not set(only).isdisjoint(scenario.family(n.id))]
        asked = [need for need in asked if need.id not in unknown]
        found = self._read_needs(state, asked)
        for need in asked:
            if (one := found.get(need.id)) and not one.listings and need.id not in state.bookings:
                found[need.id] = one._replace(scarcity=self._why_nothing(state, need))
        return {part.id: found[need.id] for need in asked if need.id in found for part in need.with_parts()}

    def _why_nothing(self, state: Workspace, need: Need) -> Scarcity | None:
        def search(query: Query) -> list[Listing]:
            return [each for name in need.providers for each in self._first_page(state, name, query)]

        with suppress(Refusal):
            return diagnose(need.query, search, self._items(state, need.providers) if need.query.item else ())
        return None

    def _first_page(self, state: Workspace, provider: str, query: Query) -> tuple[Listing, ...]:
        arguments = {"query": query.model_dump(mode="json", exclude_defaults=True), "limit": MAX_PAGE}
        return self._ask(state, provider, "search_offers", arguments, OfferPage)[0].offers

    def _read_needs(self, state: Workspace, needs: list[Need], *, required: bool = False) -> dict[str, Found]:
        needs = [need for need in needs if need.providers]
        searches = {
            need.id: [self._lanes(name).submit(self._search, state, need, name) for name in need.providers]
            for need in needs
        }
        found = {}
        for need in needs:
            futures = searches[need.id]
            unheard = tuple(name for name, f in zip(need.providers, futures, strict=True) if _has_failed(f))
            if answered := [future.result() for future in futures if not future.exception()]:
                listings = [each for one in answered for each in one.listings]
                found[need.id] = Found(listings, answered[0].route, unheard)
            elif required or not (need.id in state.bookings or need.id in left_out(state)):
                futures[0].result()
        return found

    def _search(self, state: Workspace, need: Need, provider: str) -> Found:
        whole = self._search_for(state, need, provider, need.query)
        listings = whole.listings
        for quantity in range(1, need.query.quantity if need.split else 0):
            fewer = self._search_for(
                state, need, provider, need.query.model_copy(update={"quantity": quantity})
            )
            listings += fewer.listings
            if len(listings) > MAX_OFFERS_PER_SEARCH:
                raise _too_many(need, provider)
        return whole

    def _search_for(self, state: Workspace, need: Need, provider: str, query: Query) -> Found:
        listings: list[Listing] = []
        arguments: Json = {
            "query": query.model_dump(mode="json", exclude_defaults=True),
            "limit": MAX_PAGE,
            "holding": [
                r.ref for r in state.reservations.values() if r.offer.provider == provider and not r.is_booked
            ],
        }
        for _ in range(MAX_PAGES_PER_SEARCH):
            page, route = self._ask(state, provider, "search_offers", arguments, OfferPage)
            listings += page.offers
            if len(listings) > MAX_OFFERS_PER_SEARCH:
                break
            if page.next_offset is None:
                _check_terms(state, need, provider, query, listings)
                now = self._store.clock()
                ahead = [e for e in listings if not (e.terms.has_started(now) and state.is_real(e.terms))]
                return Found(ahead, route)
            arguments = {**arguments, "offset": page.next_offset}
        raise _too_many(need, provider)

    def _ask(
        self, state: Workspace, provider: str, tool: str, arguments: Json, model: type[M]
    ) -> tuple[M, Route]:
        pinned = state.providers[provider]
        try:
            verified = self._client.call(state.id, pinned, tool, arguments)
            if verified.refusal:
                message = f"{pinned.title} refused {tool}: {verified.refusal.message}"
                raise Refusal("provider_refused", message, "Check the need's query in the scenario.")
            return model.model_validate(verified.data), verified.route
        except Silence as silence:
            raise Refusal(
                "provider_down", str(silence), f"Check that {provider} is running, then retry."
            ) from None
        except ValidationError as error:
            message = f"{pinned.title} answered {tool} with faulty data: {describe_errors(error)}"
            raise Refusal("provider_faulty", message, "Test it with `planpact check-provider`.") from None


def _has_failed(search: Future[Found]) -> bool:
    error = search.exception()
    if error and not isinstance(error, Refusal):
        log.error("A search failed inside the coordinator.", exc_info=error)
    return error is not None


def _too_many(need: Need, provider: str) -> Refusal:
    limits = f"{MAX_OFFERS_PER_SEARCH:,} offers or {MAX_PAGES_PER_SEARCH} pages"
    message = f"{provider} has more than {limits} for {need.id}."
    return Refusal("too_many_offers", message, "Narrow the need's query with dates or an item.")


def _check_terms(state: Workspace, need: Need, provider: str, query: Query, listings: list[Listing]) -> None:
    wanted, currency = {"provider": provider, "quantity": query.quantity}, state.scenario.currency
    for listing in listings:
        if listing.terms.currency != currency:
            title, theirs = state.providers[provider].title, listing.terms.currency
            message = f"{title} prices {need.label} in {theirs}, but this plan’s currency is {currency}."
            fix = f"Currencies cannot be mixed. Choose another provider, or start a plan in {theirs}."
            raise Refusal("provider_faulty", message, fix, {"field": "provider"})
        for field, value in wanted.items():
            if (got := getattr(listing.terms, field)) != value:
                message = (
                    f"{provider}'s offer {listing.terms.id!r} has {field} {got}, but {need.id} needs {value}."
                )
                raise Refusal(
                    "provider_faulty",
                    message,
                    f"Make the scenario and the provider agree on {field}.",
                    {"field": "provider"},
                )
