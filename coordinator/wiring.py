"""Puts the coordinator together. No other file chooses an implementation."""

import secrets
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from coordinator.clients.catalogue import Catalogue
from coordinator.clients.client import ProviderClient
from coordinator.clients.directory import Directory
from coordinator.clients.http_route import HttpRoute
from coordinator.clients.page_route import PageRoute
from coordinator.clients.simulations import Simulations
from coordinator.commit.driver import Driver
from coordinator.commit.runner import Runner, ThreadRunner
from coordinator.commit.sweep import FACTS_SECONDS, SWEEP_SECONDS, FactWatch, repeat, sweep
from coordinator.domain.effects import next_effects
from coordinator.domain.events import WORKSPACE_EVENTS
from coordinator.domain.reactions import Reactions
from coordinator.domain.status import next_tools
from coordinator.domain.workspace import ID_PREFIX, Workspace
from coordinator.keys import journal_key
from coordinator.owner.guard import Guard
from coordinator.services import Services
from coordinator.settings import Cluster, Settings, open_journal
from coordinator.tools import WORKSPACE_TOOLS
from coordinator.workspaces import Workspaces
from shared.desk import Desk
from shared.journal.entries import Journal
from shared.journal.store import Store
from shared.signing import SigningKey
from shared.times import Clock, real_clock

if TYPE_CHECKING:
    from coordinator.cluster.runner import TemporalRunner

MAX_CALLS_AT_ONCE = 256


@dataclass(frozen=True)
class Coordinator:
    services: Services
    desk: Desk[Workspace, Services]
    driver: Driver
    runner: Runner
    page_route: PageRoute
    fact_watch: FactWatch

    def start_background(self) -> threading.Event:
        """Set the returned event to stop."""
        stop = threading.Event()
        if self.services.settings.cluster is None:  # On a cluster, Temporal runs the sweep.
            repeat(partial(sweep, self.desk.store, self.runner), SWEEP_SECONDS, stop)
        repeat(self.fact_watch.poll, FACTS_SECONDS, stop)
        return stop


def workspace_store(journal: Journal, key: SigningKey, clock: Clock) -> Store[Workspace]:
    reactions = Reactions(key.sign, partial(secrets.token_urlsafe, 18))
    return Store(journal, Workspace, WORKSPACE_EVENTS, clock, reactions, ID_PREFIX)


def build(settings: Settings, clock: Clock = real_clock) -> Coordinator:
    journal = open_journal(settings)
    key = journal_key(journal)
    store = workspace_store(journal, key, clock)
    pool = ThreadPoolExecutor(MAX_CALLS_AT_ONCE, "provider-call")
    directory, simulations, page_route = Directory(settings, journal), Simulations(settings, key), PageRoute()
    client = ProviderClient(HttpRoute(directory), None if settings.cluster else page_route)
    catalogue = Catalogue(store, client, pool)
    driver = Driver(store, client, pool)
    runner = _temporal(settings.cluster, journal) if settings.cluster else ThreadRunner(driver.drive)

    def drive_if_owed(state: Workspace) -> None:
        if next_effects(state, clock()):
            runner.start(state.id)

    store.changed.connect(drive_if_owed, weak=False)
    workspaces = Workspaces(store, directory, simulations, catalogue, pool, key.public.text)
    services = Services(
        settings, key, Guard(journal, settings.origin, clock), directory, catalogue, simulations, workspaces
    )
    desk = Desk(store, WORKSPACE_TOOLS, services, next_tools)
    return Coordinator(services, desk, driver, runner, page_route, FactWatch(store, catalogue))


def run_worker(settings: Settings) -> None:
    assert settings.cluster
    journal = open_journal(settings)
    store = workspace_store(journal, journal_key(journal), real_clock)
    client = ProviderClient(HttpRoute(Directory(settings, journal)))
    driver = Driver(store, client, ThreadPoolExecutor(MAX_CALLS_AT_ONCE, "provider-call"))
    runner = _temporal(settings.cluster, journal)
    from coordinator.cluster.worker import work

    work(runner, driver.drive, partial(sweep, store, runner))


def _temporal(cluster: Cluster, journal: Journal) -> "TemporalRunner":
    from coordinator.cluster.runner import TemporalRunner

    # Named after the journal, so that two installations can share one Temporal namespace.
    task_queue = journal.secret("task_queue", lambda: f"planpact-{secrets.token_hex(4)}")
    return TemporalRunner(cluster.temporal_address, task_queue)
