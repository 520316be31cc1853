"""The journal on one machine."""

import sqlite3
from collections.abc import Callable, Sequence
from pathlib import Path

from blinker import Signal

from shared.journal.entries import Entry, Stream, VersionConflict
from shared.sqlite import Sqlite

SCHEMA = (
    """CREATE TABLE entries (stream TEXT NOT NULL, seq INTEGER NOT NULL, body TEXT NOT NULL,
       hash TEXT NOT NULL, PRIMARY KEY (stream, seq))""",
    """CREATE TABLE streams (position INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, version INTEGER NOT NULL,
       updated_at REAL NOT NULL, wake_at REAL, summary TEXT NOT NULL)""",
    "CREATE INDEX streams_by_wake ON streams (wake_at) WHERE wake_at IS NOT NULL",
    "CREATE TABLE secrets (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
)


class SqliteJournal:
    def __init__(self, path: Path | None) -> None:
        self.db = Sqlite(path, SCHEMA)
        self.appended = Signal()

    def append(self, stream: Stream, entries: Sequence[Entry]) -> None:
        with self.db.transaction() as db:
            if not _move_head(db, stream, expected=entries[0].seq - 1):
                raise VersionConflict(stream.id)
            db.executemany("INSERT INTO entries VALUES (?, ?, ?, ?)", [(stream.id, *e) for e in entries])
        self.appended.send(stream.id)

    def read(self, stream: str, after: int = 0, limit: int | None = None) -> list[Entry]:
        sql = "SELECT seq, body, hash FROM entries WHERE stream = ? AND seq > ? ORDER BY seq LIMIT ?"
        return [Entry(*row) for row in self.db.rows(sql, (stream, after, -1 if limit is None else limit))]

    def version(self, stream: str) -> int:
        rows = self.db.rows("SELECT version FROM streams WHERE id = ?", (stream,))
        return int(rows[0][0]) if rows else 0

    def streams(self, prefix: str, limit: int, offset: int = 0) -> list[Stream]:
        sql = """SELECT id, version, updated_at, wake_at, summary FROM streams
                 WHERE substr(id, 1, ?) = ? ORDER BY position DESC LIMIT ? OFFSET ?"""
        return [Stream(*row) for row in self.db.rows(sql, (len(prefix), prefix, limit, offset))]

    def due(self, now: float) -> list[str]:
        return [row[0] for row in self.db.rows("SELECT id FROM streams WHERE wake_at <= ?", (now,))]

    def delete(self, stream: str, version: int) -> None:
        with self.db.transaction() as db:
            if not db.execute("DELETE FROM streams WHERE id = ? AND version = ?", (stream, version)).rowcount:
                raise VersionConflict(stream)
            db.execute("DELETE FROM entries WHERE stream = ?", (stream,))
        self.appended.send(stream)

    def secret(self, name: str, create: Callable[[], str]) -> str:
        if name not in self.secrets():
            with self.db.transaction() as db:
                db.execute("INSERT OR IGNORE INTO secrets VALUES (?, ?)", (name, create()))
        return self.secrets()[name]

    def secrets(self) -> dict[str, str]:
        return dict(self.db.rows("SELECT name, value FROM secrets"))


def _move_head(db: sqlite3.Connection, stream: Stream, expected: int) -> bool:
    if expected == 0:
        sql = "INSERT OR IGNORE INTO streams (id, version, updated_at, wake_at, summary) VALUES (?,?,?,?,?)"
        return bool(db.execute(sql, stream).rowcount)
    sql = """UPDATE streams SET version = ?, updated_at = ?, wake_at = ?, summary = ?
             WHERE id = ? AND version = ?"""
    return bool(db.execute(sql, (*stream[1:], stream.id, expected)).rowcount)
