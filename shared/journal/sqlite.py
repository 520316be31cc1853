"""The journal on one machine."""

from pathlib import Path

from shared.journal.sql import SqlJournal
from shared.sqlite import Sqlite

SCHEMA = (
    """CREATE TABLE entries (stream TEXT NOT NULL, seq INTEGER NOT NULL, body TEXT NOT NULL,
       hash TEXT NOT NULL, PRIMARY KEY (stream, seq))""",
    """CREATE TABLE streams (position INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, version INTEGER NOT NULL,
       updated_at REAL NOT NULL, wake_at REAL, summary TEXT NOT NULL)""",
    "CREATE INDEX streams_by_wake ON streams (wake_at) WHERE wake_at IS NOT NULL",
    "CREATE TABLE secrets (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
)


class SqliteJournal(SqlJournal):
    db: Sqlite

    def __init__(self, path: Path | None) -> None:
        # With a connection of their own, readers never queue behind a write's fsync.
        super().__init__(Sqlite(path, SCHEMA), Sqlite(path, SCHEMA) if path else None)
