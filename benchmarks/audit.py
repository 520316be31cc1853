"""Puts the simulation's oracle to real processes, by reading their database files."""

from collections.abc import Collection
from contextlib import closing
from pathlib import Path

from coordinator.domain.effects import next_effects
from coordinator.domain.workspace import Workspace
from coordinator.keys import journal_key
from coordinator.launcher.chaos.oracle import Row, Violation, judge, ledger_rows
from coordinator.settings import embedded_journal_path
from coordinator.wiring import workspace_store
from providers.kit.ledger import SCHEMA
from shared.journal.sqlite import SqliteJournal
from shared.sqlite import Sqlite
from shared.times import real_clock


class Audit:
    def __init__(self, data: Path, provider_data: Path | None = None) -> None:
        self._provider_data = provider_data or data
        self.journal = SqliteJournal(embedded_journal_path(data))
        self.store = workspace_store(self.journal, journal_key(self.journal), real_clock)

    def rows(self, state: Workspace) -> list[Row]:
        rows = []
        for party in state.parties.values():
            with closing(Sqlite(self._provider_data / party.name / "provider.db", SCHEMA)) as db:
                rows += ledger_rows(db, str(party.sandbox), real_clock())
        return rows

    def violations(self, workspace: str, approved: Collection[str], seconds: float = 90) -> list[Violation]:
        """Waits for the workspace to settle, and does nothing to help it."""
        state = self.store.wait(workspace, _is_settled, seconds)
        if not _is_settled(state):
            return [Violation("stuck", f"Still {state.phase}, with calls owed, after {seconds:g} s.")]
        return judge(self.rows(state), self.journal.read(workspace), approved, state)

    def close(self) -> None:
        self.journal.db.close()


def _is_settled(state: Workspace) -> bool:
    return not state.is_committing and not next_effects(state, real_clock())
