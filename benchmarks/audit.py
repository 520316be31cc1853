"""Puts the simulation's oracle to real processes, by reading their database files."""

from collections.abc import Collection
from contextlib import closing
from pathlib import Path

from coordinator.accounts.keys import journal_key
from coordinator.app.wiring import workspace_store
from coordinator.dev.chaos.oracle import Row, Violation, judge, ledger_rows
from coordinator.domain.effects import next_effects
from coordinator.domain.workspace import Workspace
from coordinator.settings import embedded_journal_path
from providers.kit.ledger import MIGRATIONS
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
        for provider in state.providers.values():
            with closing(Sqlite(self._provider_data / provider.name / "provider.db", MIGRATIONS)) as db:
                rows += ledger_rows(db, str(provider.sandbox), real_clock())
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
