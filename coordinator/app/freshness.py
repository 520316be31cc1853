"""Reads offers and facts again for whoever is looking, without making them wait for a slow provider."""

import logging
import threading
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import Future, wait
from contextlib import suppress
from datetime import datetime, timedelta
from functools import lru_cache

from coordinator.adapters.providers.lanes import Lanes
from coordinator.app.offer_reader import OfferReader
from coordinator.app.reconciler import Reconciler
from coordinator.domain.staleness import at_rest, needs_to_read, unread
from coordinator.domain.workspace import Workspace
from shared.journal.events import Event
from shared.journal.store import Store
from shared.refusal import Refusal

PAGE_WAIT_SECONDS = 1.0
TOOL_WAIT_SECONDS = 5.0
FRESH_FOR = timedelta(seconds=30)
REMEMBERED_WORKSPACES = 1024
log = logging.getLogger(__name__)


class Freshness:
    def __init__(
        self, store: Store[Workspace], reader: OfferReader, reconciler: Reconciler, lanes: Lanes
    ) -> None:
        self._store = store
        self._reader = reader
        self._reconciler = reconciler
        self._lanes = lanes
        self._lock = threading.Lock()
        self._reading: dict[tuple[str, tuple[str, ...]], Future[None]] = {}
        self._tried_at = lru_cache(REMEMBERED_WORKSPACES)(lambda workspace: dict[str, datetime]())

    def for_page(self, state: Workspace) -> Workspace:
        """What comes later reaches the page as any other change does."""
        return self._look(state, self._relied_on(state), PAGE_WAIT_SECONDS)

    def for_tool(self, state: Workspace) -> Workspace:
        """Only a proposal makes a claim about particular offers, so without one a recent reading will do."""
        needs = self._relied_on(state) if state.proposals else self._due(state, needs_to_read(state))
        return self._look(state, needs, TOOL_WAIT_SECONDS)

    def while_open(self, state: Workspace) -> None:
        self._begin(state, self._due(state, needs_to_read(state)))

    def offers_now(self, state: Workspace, need: str) -> Workspace:
        """For a caller that asked for these very offers, and so waits for them."""
        if state.scenario.need(need).providers:
            self._read(state, (need,))
        return self._look(self._store.load(state.id), (), TOOL_WAIT_SECONDS)

    def _relied_on(self, state: Workspace) -> list[str]:
        """A project has hundreds of needs at rest, and for those a recent reading will do."""
        needs = needs_to_read(state)
        recent = at_rest(state).difference(self._due(state, needs))
        return [need for need in needs if need not in recent]

    def _due(self, state: Workspace, needs: Sequence[str]) -> list[str]:
        tried, before = self._tried_at(state.id), self._store.clock() - FRESH_FOR
        return [n for n in needs if max(tried.get(n, before), self._reader.read_at(state, n)) <= before]

    def _look(self, state: Workspace, needs: Sequence[str], seconds: float) -> Workspace:
        reads = self._begin(state, needs)
        if state.scenario.facts_from or not self._reconciler.is_complete(state):
            reads[()] = self._once(state, (), (*state.scenario.facts_from, "facts"))
        if not reads:
            return state
        wait(reads.values(), seconds)
        late = [need for group, read in reads.items() if not read.done() for need in group]
        self._mark_unread(state.id, late, since=self._store.clock() - FRESH_FOR)
        latest = self._store.load(state.id)
        return latest if latest.version else state

    def _begin(self, state: Workspace, needs: Sequence[str]) -> dict[tuple[str, ...], Future[None]]:
        """Needs are read together only if they have the same providers, so none waits for another's."""
        groups = defaultdict(list)
        for need in needs:
            groups[state.scenario.need(need).providers].append(need)
        return {tuple(group): self._once(state, tuple(group), names) for names, group in groups.items()}

    def _once(self, state: Workspace, needs: tuple[str, ...], providers: tuple[str, ...]) -> Future[None]:
        with self._lock:
            self._reading = {key: read for key, read in self._reading.items() if not read.done()}
            if (state.id, needs) not in self._reading:
                lane = self._lanes(" ".join(providers))
                self._reading[state.id, needs] = lane.submit(self._read, state, needs)
            return self._reading[state.id, needs]

    def _read(self, state: Workspace, needs: tuple[str, ...]) -> None:
        started = self._store.clock()
        self._tried_at(state.id).update(dict.fromkeys(needs, started))
        try:
            with suppress(Refusal):
                if needs:
                    self._reader.refresh_offers(state, needs)
                else:
                    self._reader.refresh_facts(state)
            self._mark_unread(state.id, needs, since=started)
        except Exception:
            log.exception("%s: reading its offers again failed.", state.id)

    def _mark_unread(self, workspace: str, needs: Sequence[str], since: datetime) -> None:
        """Those that have not been read since then."""

        def decide(state: Workspace) -> list[Event]:
            read_at = {need: self._reader.read_at(state, need) for need in needs if need in state.listings}
            return unread(state, {need: at for need, at in read_at.items() if at < since})

        if needs:
            with suppress(Refusal):  # Reading must go on working when nothing can be saved.
                self._store.change(workspace, "system", decide)
