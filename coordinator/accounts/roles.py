"""Who holds each workspace, and whom it is shared with."""

from typing import Literal

from shared.journal.entries import Stream
from shared.journal.sql import EVERY_ROW, SqlJournal
from shared.times import real_clock

Shared = Literal["viewer", "approver"]
Role = Literal["holder"] | Shared


class Roles:
    def __init__(self, journal: SqlJournal) -> None:
        self._db, self._reader = journal.db, journal.reader

    def of(self, person: str, workspace: str) -> Role | None:
        sql = "SELECT role FROM roles WHERE workspace = ? AND person = ?"
        return next((row[0] for row in self._reader.rows(sql, (workspace, person))), None)

    def at(self, workspace: str) -> dict[str, Role]:
        sql = "SELECT person, role FROM roles WHERE workspace = ? ORDER BY person"
        return dict(self._reader.rows(sql, (workspace,)))

    def holder(self, workspace: str) -> str | None:
        return next((person for person, role in self.at(workspace).items() if role == "holder"), None)

    def streams(self, person: str, limit: int = EVERY_ROW, offset: int = 0) -> list[Stream]:
        """The workspaces that they can see, newest first."""
        sql = """SELECT id, version, updated_at, wake_at, summary FROM roles JOIN streams ON id = workspace
                 WHERE person = ? ORDER BY since DESC LIMIT ? OFFSET ?"""
        return [Stream(*row) for row in self._reader.rows(sql, (person, limit, offset))]

    def give(self, person: str, workspace: str, role: Role) -> None:
        """A holder stays the holder."""
        sql = """INSERT INTO roles VALUES (?, ?, ?, ?) ON CONFLICT (workspace, person)
                 DO UPDATE SET role = excluded.role WHERE roles.role <> 'holder'"""
        with self._db.transaction() as db:
            db.execute(sql, (workspace, person, role, real_clock().timestamp()))

    def take(self, person: str, workspace: str) -> None:
        sql = "DELETE FROM roles WHERE workspace = ? AND person = ? AND role <> 'holder'"
        with self._db.transaction() as db:
            db.execute(sql, (workspace, person))

    def forget(self, workspace: str) -> None:
        with self._db.transaction() as db:
            db.execute("DELETE FROM roles WHERE workspace = ?", (workspace,))
