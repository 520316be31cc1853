"""The journal on one machine."""

from pathlib import Path

from sqlite_utils import Database, Migrations

from shared.journal.group_commit import GroupCommit
from shared.journal.sql import ACCOUNTS_SCHEMA, OUTBOX_SCHEMA, WATCH_SCHEMA, Append, SqlJournal
from shared.sqlite import Sqlite

MIGRATIONS = Migrations("journal")


@MIGRATIONS()
def format_1(db: Database) -> None:
    """A file from 0.1.0 has these tables, but no record of a migration."""
    statements = (
        """CREATE TABLE IF NOT EXISTS entries (stream TEXT NOT NULL, seq INTEGER NOT NULL, body TEXT NOT NULL,
           hash TEXT NOT NULL, PRIMARY KEY (stream, seq))""",
        """CREATE TABLE IF NOT EXISTS streams (position INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE,
           version INTEGER NOT NULL, updated_at REAL NOT NULL, wake_at REAL, summary TEXT NOT NULL)""",
        "CREATE INDEX IF NOT EXISTS streams_by_wake ON streams (wake_at) WHERE wake_at IS NOT NULL",
        "CREATE TABLE IF NOT EXISTS secrets (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    )
    for statement in statements:
        db.execute(statement)


@MIGRATIONS()
def watched_bookings(db: Database) -> None:
    for statement in WATCH_SCHEMA:
        db.execute(statement)


@MIGRATIONS()
def accounts(db: Database) -> None:
    for statement in ACCOUNTS_SCHEMA:
        db.execute(statement)


@MIGRATIONS()
def outbox(db: Database) -> None:
    for statement in OUTBOX_SCHEMA:
        db.execute(statement)


class SqliteJournal(SqlJournal):
    db: Sqlite

    def __init__(self, path: Path | None) -> None:
        # With a connection of their own, readers never queue behind a write's fsync.
        super().__init__(Sqlite(path, MIGRATIONS), Sqlite(path, MIGRATIONS) if path else None)
        self._in_a_group = GroupCommit(self._store_together)

    def _store(self, append: Append) -> bool:
        return self._in_a_group(append)
