"""The journal in SQL that SQLite and PostgreSQL both run."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from typing import Any, Protocol

from blinker import Signal

from shared.journal.entries import Entry, Stream, VersionConflict

EVERY_ROW = 2**62
WATCH_SCHEMA = (
    "CREATE TABLE watched (stream text PRIMARY KEY, version bigint NOT NULL)",
    """CREATE TABLE looks (ref text PRIMARY KEY, stream text NOT NULL, provider text NOT NULL,
       seconds float8 NOT NULL, due_at float8 NOT NULL, checked_at float8)""",
    "CREATE INDEX looks_by_stream ON looks (stream)",
    "CREATE INDEX looks_by_due ON looks (due_at)",
)
"""One migration of both databases, so it never changes."""
ACCOUNTS_SCHEMA = (
    """CREATE TABLE people (name text PRIMARY KEY, folded text NOT NULL UNIQUE, created_at float8 NOT NULL,
       removed_at float8, details text NOT NULL DEFAULT '{}', spending_limit text NOT NULL DEFAULT 'null')""",
    """CREATE TABLE credentials (digest text PRIMARY KEY, person text NOT NULL, kind text NOT NULL,
       label text NOT NULL, created_at float8 NOT NULL, expires_at float8, UNIQUE (person, kind, label))""",
    """CREATE TABLE roles (workspace text NOT NULL, person text NOT NULL, role text NOT NULL,
       since float8 NOT NULL, PRIMARY KEY (workspace, person))""",
    "CREATE INDEX roles_by_person ON roles (person, since)",
    "INSERT INTO people (name, folded, created_at) VALUES ('owner', 'owner', 0)",
    "INSERT INTO roles SELECT id, 'owner', 'holder', position FROM streams WHERE substr(id, 1, 2) = 'w-'",
)
"""Another. What was there before it becomes the owner's."""
OUTBOX_SCHEMA = (
    """CREATE TABLE addresses (id text PRIMARY KEY, person text, url text NOT NULL, secret text NOT NULL,
       created_at float8 NOT NULL)""",
    "CREATE TABLE announced (stream text PRIMARY KEY, version bigint NOT NULL)",
    """CREATE TABLE deliveries (address text NOT NULL, id text NOT NULL, workspace text NOT NULL,
       seq bigint NOT NULL, news text NOT NULL, happened_at float8 NOT NULL, attempts integer NOT NULL,
       due_at float8 NOT NULL, failure text, PRIMARY KEY (address, id))""",
    "CREATE INDEX deliveries_by_due ON deliveries (address, due_at, happened_at, seq)",
)
"""Another."""


class Transaction(Protocol):
    def execute(self, sql: str, parameters: Any, /) -> Any: ...

    def executemany(self, sql: str, rows: Iterable[Any], /) -> Any: ...


class Database(Protocol):
    def transaction(self) -> AbstractContextManager[Transaction]: ...

    def rows(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]: ...


class SqlJournal:
    def __init__(self, db: Database, reader: Database | None = None) -> None:
        self.db = db
        self.reader = reader or db
        self.appended = Signal()

    def append(self, stream: Stream, entries: Sequence[Entry]) -> None:
        with self.db.transaction() as db:
            if not _move_head(db, stream, expected=entries[0].seq - 1):
                raise VersionConflict(stream.id)
            db.executemany("INSERT INTO entries VALUES (?, ?, ?, ?)", [(stream.id, *e) for e in entries])
        self.appended.send(stream.id)

    def read(self, stream: str, after: int = 0, limit: int | None = None) -> list[Entry]:
        sql = "SELECT seq, body, hash FROM entries WHERE stream = ? AND seq > ? ORDER BY seq LIMIT ?"
        return [
            Entry(*row)
            for row in self.reader.rows(sql, (stream, after, EVERY_ROW if limit is None else limit))
        ]

    def version(self, stream: str) -> int:
        rows = self.reader.rows("SELECT version FROM streams WHERE id = ?", (stream,))
        return int(rows[0][0]) if rows else 0

    def streams(self, prefix: str, limit: int | None = None, offset: int = 0) -> list[Stream]:
        sql = """SELECT id, version, updated_at, wake_at, summary FROM streams
                 WHERE substr(id, 1, ?) = ? ORDER BY position DESC LIMIT ? OFFSET ?"""
        return [
            Stream(*row)
            for row in self.reader.rows(
                sql, (len(prefix), prefix, EVERY_ROW if limit is None else limit, offset)
            )
        ]

    def due(self, now: float) -> list[str]:
        return [row[0] for row in self.reader.rows("SELECT id FROM streams WHERE wake_at <= ?", (now,))]

    def delete(self, stream: str, version: int) -> None:
        with self.db.transaction() as db:
            if not db.execute("DELETE FROM streams WHERE id = ? AND version = ?", (stream, version)).rowcount:
                raise VersionConflict(stream)
            db.execute("DELETE FROM entries WHERE stream = ?", (stream,))
        self.appended.send(stream)

    def secret(self, name: str, create: Callable[[], str]) -> str:
        if name not in self.secrets():
            with self.db.transaction() as db:
                db.execute("INSERT INTO secrets VALUES (?, ?) ON CONFLICT DO NOTHING", (name, create()))
        return self.secrets()[name]

    def secrets(self) -> dict[str, str]:
        return dict(self.reader.rows("SELECT name, value FROM secrets"))

    def replace_secrets(self, values: dict[str, str], while_still: tuple[str, str] | None = None) -> bool:
        lock = "UPDATE secrets SET value = value WHERE name = ? AND value = ?"
        write = "INSERT INTO secrets VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET value = excluded.value"
        with self.db.transaction() as db:
            if is_current := while_still is None or bool(db.execute(lock, while_still).rowcount):
                db.executemany(write, values.items())
        return is_current


def _move_head(db: Transaction, stream: Stream, expected: int) -> bool:
    """The row's lock and its version give racing writers one winner."""
    if expected == 0:
        sql = """INSERT INTO streams (id, version, updated_at, wake_at, summary) VALUES (?, ?, ?, ?, ?)
                 ON CONFLICT DO NOTHING"""
        return bool(db.execute(sql, stream).rowcount)
    sql = """UPDATE streams SET version = ?, updated_at = ?, wake_at = ?, summary = ?
             WHERE id = ? AND version = ?"""
    return bool(db.execute(sql, (*stream[1:], stream.id, expected)).rowcount)
