"""Opens, lists and deletes workspaces."""

import json
import secrets
from collections.abc import Iterable
from concurrent.futures import Executor, wait
from datetime import UTC, date, datetime
from functools import lru_cache
from itertools import islice

from coordinator.accounts.access import no_workspace
from coordinator.accounts.accounts import Accounts
from coordinator.accounts.guard import Consent
from coordinator.accounts.rules import Rule
from coordinator.adapters.providers.directory import Directory
from coordinator.adapters.providers.simulations import Simulations
from coordinator.app.calendars import with_calendar
from coordinator.app.offer_reader import OfferReader
from coordinator.domain.evaluation import problem_of
from coordinator.domain.events.keys import KeyAccepted
from coordinator.domain.events.setting import WorkspaceOpened
from coordinator.domain.recording import listed_providers, require_distinct
from coordinator.domain.situation import Overview, Situation
from coordinator.domain.workspace import ID_PREFIX, PinnedProvider, Workspace
from coordinator.scenario_file import ScenarioFile
from coordinator.wording.bookings import bookings_stand
from coordinator.wording.terms import total_in
from shared.journal.entries import Names, Stream, VersionConflict
from shared.journal.events import Event, Stamp
from shared.journal.store import Store
from shared.models import Model
from shared.protocol.signing import Signer
from shared.refusal import Refusal
from shared.tools.dispatch import OWNER, Caller

EVERY = 2**31 - 1
REMEMBERED_ROWS = 4096


class Listed(Model):
    """A workspace's situation, as a list shows it."""

    id: str
    title: str
    scenario: str
    phase: str
    overview: Overview
    booked: int
    standing: str
    """The bookings by name, in a sentence."""
    total: str
    simulated: bool
    updated_at: datetime


def _matches(stream: Stream, words: list[str]) -> bool:
    text = f"{json.loads(stream.summary)['title']} {stream.id}".casefold()
    return all(word in text for word in words)


class Workspaces:
    def __init__(
        self,
        store: Store[Workspace],
        accounts: Accounts,
        directory: Directory,
        simulations: Simulations,
        reader: OfferReader,
        pool: Executor,
        key: Signer,
    ) -> None:
        self._store = store
        self._accounts = accounts
        self._directory = directory
        self._simulations = simulations
        self._reader = reader
        self._pool = pool
        self._key = key
        # A stream's row changes with every append, so a workspace is replayed only when it has moved.
        self._listed = lru_cache(REMEMBERED_ROWS)(self._list)

    def open(
        self, file: ScenarioFile, caller: Caller, compete_with: str | None = None, request: str | None = None
    ) -> Workspace:
        """Nothing is journalled until every provider has answered. With `request`, `caller` wrote it."""
        rival = self.get(compete_with, caller, "holder") if compete_with else None
        draft, (opened, *readings) = self._prepare(file, caller, rival)
        if request:
            opened = opened.model_copy(update={"request": request, "rules_by": caller.actor})
        self._accounts.roles.give(caller.person, draft.id, "holder")
        self._store.change(draft.id, caller.actor, lambda _: [opened], caller.names)
        return self._store.change(draft.id, "system", lambda _: readings)

    def preview(self, file: ScenarioFile, caller: Caller) -> Workspace:
        """The file with its providers' offers, as a workspace that is never stored."""
        draft, _ = self._prepare(file, caller, None)
        self._remove_sandboxes((name, draft.sandbox) for name in file.scenario.providers)
        return draft

    def _prepare(
        self, file: ScenarioFile, caller: Caller, rival: Workspace | None
    ) -> tuple[Workspace, list[Event]]:
        draft = Workspace(ID_PREFIX + secrets.token_hex(5))
        if self._accounts.people.has_members():  # A sandbox's page is open to whoever knows its name.
            draft.sandbox_key = secrets.token_hex(12)
        try:
            return draft, self._fill(draft, file, caller, rival)
        except Refusal:
            self._remove_sandboxes((name, draft.sandbox) for name in file.scenario.providers)
            raise

    def _fill(
        self, draft: Workspace, file: ScenarioFile, caller: Caller, rival: Workspace | None
    ) -> list[Event]:
        rivals = {name: each for name, each in rival.providers.items() if each.key} if rival else {}
        names, today = file.scenario.providers, file.scenario.today
        require_distinct(listed := listed_providers(file.scenario.needs), names)
        own = self.pin([name for name in names if name not in rivals], draft.sandbox, today)
        if project := file.scenario.project:
            for provider in own:
                if provider.sandbox:
                    self._simulations.control(provider, "project", project.as_json())
        pinned = rivals | {provider.name: provider for provider in own}
        parties = (*(pinned[name] for name in names), *listed)
        opened = WorkspaceOpened(
            scenario=file.scenario,
            rules=tuple(
                with_calendar(self._directory, self._accounts.access, caller, rule, file.scenario)
                for rule in file.rules
            ),
            parties=parties,
            coordinator_key=self._key.public.text,
            sandbox_key=draft.sandbox_key,
        )
        stamp = Stamp(0, self._store.clock(), "system")
        opened.apply(draft, stamp)
        readings = self._reader.first_reading(draft)
        for event in readings:
            event.apply(draft, stamp)
        file.require_known_names(problem_of(draft))
        return [opened, *readings]

    def pin(self, names: Iterable[str], sandbox: str, today: date) -> list[PinnedProvider]:
        def one(name: str) -> PinnedProvider:
            provider = self._directory.pin(name, sandbox)
            if provider.sandbox:
                self._simulations.control(provider, "seed", {"today": today.isoformat()})
            return provider

        return list(self._pool.map(one, names))

    def enlist(self, state: Workspace, names: Iterable[str]) -> list[PinnedProvider]:
        """Those that the workspace has not pinned yet."""
        return self.pin(
            [name for name in names if name not in state.providers], state.sandbox, state.scenario.today
        )

    def accept_key(self, name: str, key: str, consent: Consent) -> int:
        """Returns how many workspaces followed. Safe to repeat, so a repeat finishes what a crash left."""
        known = self._directory.accept_key(name, key)
        former = self._directory.former_keys(name)

        def follow(state: Workspace) -> list[Event]:
            pinned = state.providers.get(name)
            if pinned is None or pinned.key not in former:
                return []
            how, proof = consent
            return [
                KeyAccepted(
                    provider=name,
                    before=pinned.key,
                    key=key,
                    capabilities=known.capabilities,
                    how=how,
                    proof=proof,
                )
            ]

        streams = self._store.journal.streams(ID_PREFIX, EVERY, 0)
        behind = [each.id for each in streams if follow(self._store.load(each.id))]
        for workspace in behind:
            self._store.change(workspace, "human", follow, Names(OWNER))
        return len(behind)

    def opened_from(self, request: str, caller: Caller) -> Workspace | None:
        roles = self._accounts.roles
        alike = (each.id for each in roles.streams(caller.person, REMEMBERED_ROWS) if request in each.summary)
        own = (self._store.load(each) for each in alike if roles.of(caller.person, each) == "holder")
        return next((state for state in own if state.request == request), None)

    def get(self, workspace: str, caller: Caller, rule: Rule = "viewer") -> Workspace:
        self._accounts.access.require(caller, rule, workspace)
        state = self._store.load(workspace)
        if not state.version:
            raise no_workspace(workspace)
        return state

    def recent(self, caller: Caller, limit: int, offset: int = 0, search: str = "") -> list[Listed]:
        """`search` keeps those with all its words in their title or id. Only the listed are replayed."""
        roles, words = self._accounts.roles, search.casefold().split()
        if words:
            found = (each for each in roles.streams(caller.person) if _matches(each, words))
            streams = list(islice(found, offset, offset + limit))
        else:
            streams = roles.streams(caller.person, limit, offset)
        return [listed for stream in streams if (listed := self._listed(stream))]

    def _list(self, stream: Stream) -> Listed | None:
        state = self._store.load(stream.id)
        if not state.version:  # It was deleted just now.
            return None
        situation = Situation(state)
        return Listed(
            id=state.id,
            title=state.scenario.title,
            scenario=state.scenario.name,
            phase=state.phase,
            overview=situation.overview,
            booked=len(situation.booked),
            standing=bookings_stand(situation),
            total=total_in(state, situation.money.total),
            simulated=all(provider.sandbox for provider in state.providers.values()),
            updated_at=datetime.fromtimestamp(int(stream.updated_at), UTC),
        )

    def delete(self, workspace: str, caller: Caller) -> None:
        """The journal is the only record of a real booking, so it stays until each is over or undone."""
        state = self.get(workspace, caller, "holder")
        if not state.is_at_rest:
            fix = (
                "Discard its proposals, and let its commit finish or settle what is unknown. Then delete it."
            )
            raise Refusal("not_settled", "This workspace still has holds or calls under way.", fix)
        real = [
            each.offer for each in state.reservations.values() if each.is_booked and state.is_real(each.offer)
        ]
        if ahead := [offer.title for offer in real if offer.end is None or offer.end > self._store.clock()]:
            message = f"This workspace is the only record of real bookings: {', '.join(ahead[:5])}."
            raise Refusal("has_bookings", message, "Undo them, or delete it once they are over.")
        try:
            self._store.journal.delete(workspace, state.version)
        except VersionConflict:
            raise Refusal(
                "stale_version", "The workspace changed just now.", "Look at it, then retry."
            ) from None
        self._accounts.roles.forget(workspace)
        sandboxes = {(each.name, each.sandbox) for each in state.providers.values() if each.sandbox}
        self._remove_sandboxes(sandboxes - self._sandboxes_in_use({sandbox for _, sandbox in sandboxes}))

    def _sandboxes_in_use(self, names: set[str]) -> set[tuple[str, str | None]]:
        """A sandbox is named after its workspace, and a competitor names it in its first entry."""
        journal = self._store.journal
        streams = journal.streams(ID_PREFIX) if names else []
        firsts = ((stream.id, entry) for stream in streams for entry in journal.read(stream.id, limit=1))
        users = (
            self._store.load(each) for each, entry in firsts if any(name in entry.body for name in names)
        )
        return {(provider.name, provider.sandbox) for user in users for provider in user.providers.values()}

    def _remove_sandboxes(self, sandboxes: Iterable[tuple[str, str]]) -> None:
        wait([self._pool.submit(self._simulations.remove, *each) for each in sandboxes])
