"""Puts the coordinator together. No other file chooses an implementation."""

import secrets
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from coordinator.accounts.accounts import Accounts
from coordinator.accounts.guard import Guard
from coordinator.accounts.keys import JournalKey, journal_key
from coordinator.adapters.looks import Looks
from coordinator.adapters.outbox import Outbox
from coordinator.adapters.providers.calls import ProviderCalls
from coordinator.adapters.providers.client import ProviderClient
from coordinator.adapters.providers.directory import Directory
from coordinator.adapters.providers.handover import CATCH_UP_SECONDS, Handover
from coordinator.adapters.providers.health import REF_SECONDS
from coordinator.adapters.providers.http_route import HttpRoute
from coordinator.adapters.providers.lanes import REF_CALLS_AT_ONCE, SEARCHES_AT_ONCE, lanes
from coordinator.adapters.providers.page_route import PageRoute
from coordinator.adapters.providers.simulations import Simulations
from coordinator.app.announcer import ANNOUNCE_SECONDS, Announcer
from coordinator.app.backoff import Backoff
from coordinator.app.desk_titles import DeskTitles
from coordinator.app.driver import Driver
from coordinator.app.freshness import Freshness
from coordinator.app.lost_bookings import LOSSES_SECONDS, LostBookings
from coordinator.app.offer_reader import OfferReader
from coordinator.app.on_sale import OnSale
from coordinator.app.reconciler import Reconciler
from coordinator.app.restored import RestoredFolder
from coordinator.app.runner import Runner, ThreadRunner
from coordinator.app.services import Examine, Services
from coordinator.app.sweep import FACTS_SECONDS, SWEEP_SECONDS, FactWatch, repeat, sweep
from coordinator.app.watcher import TICK_SECONDS, Watcher
from coordinator.app.workspaces import Workspaces
from coordinator.domain.effects import next_effects
from coordinator.domain.events import WORKSPACE_EVENTS
from coordinator.domain.reactions import Reactions
from coordinator.domain.refs import Refs
from coordinator.domain.workspace import ID_PREFIX, Workspace
from coordinator.settings import Cluster, Settings, embedded_journal_path, open_journal
from shared.journal.entries import Journal
from shared.journal.store import Store
from shared.logs import log_as_json
from shared.times import Clock, real_clock

if TYPE_CHECKING:
    from coordinator.adapters.cluster.runner import TemporalRunner

SANDBOX_CALLS_AT_ONCE = 64
FACT_POLLS_AT_ONCE = 2
LOOKS_AT_ONCE = 4
DELIVERIES_AT_ONCE = 16


@dataclass(frozen=True)
class Coordinator:
    services: Services
    store: Store[Workspace]
    driver: Driver
    runner: Runner
    page_route: PageRoute
    fact_watch: FactWatch
    backoff: Backoff
    restored: RestoredFolder

    def start_background(self) -> threading.Event:
        """Set the returned event to stop."""
        stop = threading.Event()
        self.restored.start(stop)
        if self.services.settings.cluster is None:  # On a cluster, Temporal runs the sweep.
            repeat(partial(sweep, self.store, self.runner, self._ready), SWEEP_SECONDS, stop)
        repeat(self.fact_watch.poll, FACTS_SECONDS, stop)
        repeat(self.services.watcher.tick, TICK_SECONDS, stop)
        repeat(self.services.announcer.tick, ANNOUNCE_SECONDS, stop)
        repeat(self.services.handover.catch_up, CATCH_UP_SECONDS, stop)
        repeat(self.services.lost.tick, LOSSES_SECONDS, stop)
        return stop

    def _ready(self, due: list[str]) -> list[str]:
        return self.backoff.ready(self.restored.may_resume(due))


def _refs(key: JournalKey) -> Refs:
    return Refs(key.refs_secret())


def workspace_store(journal: Journal, key: JournalKey, clock: Clock) -> Store[Workspace]:
    reactions = Reactions(lambda: key.current()[0].sign, _refs(key))
    return Store(journal, Workspace, WORKSPACE_EVENTS, clock, reactions, ID_PREFIX)


def build(settings: Settings, clock: Clock = real_clock, examine: Examine | None = None) -> Coordinator:
    journal = open_journal(settings)
    key = journal_key(journal)
    store = workspace_store(journal, key, clock)
    pool = ThreadPoolExecutor(SANDBOX_CALLS_AT_ONCE, "sandbox")
    directory, simulations, page_route = Directory(settings, journal), Simulations(settings, key), PageRoute()
    route, handover = HttpRoute(directory), Handover(settings, directory, key)
    client = ProviderClient(route, None if settings.cluster else page_route, renew=handover.renew)
    reconciler = Reconciler(store, client, lanes(SEARCHES_AT_ONCE), _refs(key))
    lost = LostBookings(store, reconciler, directory, ProviderClient(route), key, Looks(journal.db))
    restored = RestoredFolder(store, reconciler, embedded_journal_path(settings.data).parent, lost.note_copy)
    on_sale = OnSale(directory, simulations, ProviderClient(route), lanes(SEARCHES_AT_ONCE))
    reader = OfferReader(store, client, lanes(SEARCHES_AT_ONCE), reconciler, on_sale.items)
    calls = ProviderCalls(client, lanes(REF_CALLS_AT_ONCE), clock, route.batch, page_route.carries)
    driver, backoff = Driver(store, calls), Backoff(route.health, clock)
    # On a cluster, what a replica's one pass leaves unsettled goes to the workers.
    ended = _start_if_owed(_temporal(settings.cluster, journal), clock) if settings.cluster else backoff.note
    runner = ThreadRunner(driver.rounds, ended)

    store.changed.connect(_start_if_owed(runner, clock), weak=False)
    accounts = Accounts(journal, settings.origin, clock)
    store.changed.connect(DeskTitles(simulations, accounts.roles).notice, weak=False)
    workspaces = Workspaces(store, accounts, directory, simulations, reader, pool, key)
    # Looks go over HTTP alone: they are no part of the calls that a page shows itself carrying.
    looking = ProviderCalls(ProviderClient(route), lanes(LOOKS_AT_ONCE), clock)
    watcher = Watcher(store, Driver(store, looking), Looks(journal.db))
    guard = Guard(journal, settings.origin, clock)
    freshness = Freshness(store, reader, reconciler, lanes(SEARCHES_AT_ONCE))
    senders = ThreadPoolExecutor(DELIVERIES_AT_ONCE, "delivery")
    announcer = Announcer(store, Outbox(journal), accounts.roles, settings.page, senders)
    services = Services(
        settings,
        key,
        accounts,
        guard,
        directory,
        reader,
        simulations,
        workspaces,
        on_sale,
        watcher,
        freshness,
        announcer,
        lost,
        handover,
        runner,
        examine=examine,
    )
    fact_watch = FactWatch(store, reader, lanes(FACT_POLLS_AT_ONCE))
    return Coordinator(services, store, driver, runner, page_route, fact_watch, backoff, restored)


def run_worker(settings: Settings) -> None:
    assert settings.cluster
    log_as_json()
    journal = open_journal(settings)
    key, directory = journal_key(journal), Directory(settings, journal)
    store, route = workspace_store(journal, key, real_clock), HttpRoute(directory)
    client = ProviderClient(route, renew=Handover(settings, directory, key).renew)
    driver = Driver(store, ProviderCalls(client, lanes(REF_CALLS_AT_ONCE), real_clock, route.batch))
    backoff = Backoff(route.health, real_clock)
    runner = _temporal(settings.cluster, journal)
    from coordinator.adapters.cluster.worker import work

    # A workspace that has only just moved is left to the replica that moved it, for one call's time limit.
    sweep_abandoned = partial(sweep, store, runner, backoff.ready, quiet_seconds=REF_SECONDS)
    work(runner, lambda each: backoff.note(driver.drive(each)), sweep_abandoned)


def _start_if_owed(runner: Runner, clock: Clock) -> Callable[[Workspace], None]:
    def start(state: Workspace) -> None:
        if next_effects(state, clock()):
            runner.start(state.id)

    return start


def _temporal(cluster: Cluster, journal: Journal) -> "TemporalRunner":
    from coordinator.adapters.cluster.runner import TemporalRunner

    # Named after the journal, so that two installations can share one Temporal namespace.
    task_queue = journal.secret("task_queue", lambda: f"planpact-{secrets.token_hex(4)}")
    return TemporalRunner(cluster.temporal_address, task_queue)
