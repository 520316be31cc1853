"""The journal in SQL that SQLite and PostgreSQL both run."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from itertools import compress
from typing import Any, Protocol, TypeVar

from blinker import Signal

from shared.journal.entries import Entry, Stream, VersionConflict

T = TypeVar("T")
Append = tuple[Stream, Sequence[Entry]]

EVERY_ROW = 2**62
ROWS_AT_ONCE = 200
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
        if not self._store((stream, entries)):
            raise VersionConflict(stream.id)
        self.appended.send(stream.id)

    def _store(self, append: Append) -> bool:
        """Returns once it is durable, or False if another writer came first."""
        return self._store_together([append])[0]

    def _store_together(self, appends: list[Append]) -> list[bool]:
        with self.db.transaction() as db:
            won = [bool(db.execute(*move_head(*each)).rowcount) for each in appends]
            rows = [(stream.id, *entry) for stream, entries in compress(appends, won) for entry in entries]
            insert(db, "INSERT INTO entries VALUES {}", rows)
        return won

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

    def due(self, now: float, quiet_seconds: float = 0) -> list[str]:
        sql = "SELECT id FROM streams WHERE wake_at <= ? AND abs(updated_at - ?) >= ?"
        return [row[0] for row in self.reader.rows(sql, (now, now, quiet_seconds))]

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


def move_head(stream: Stream, entries: Sequence[Entry]) -> tuple[str, tuple[Any, ...]]:
    """A statement that changes one row, or none: its lock and its version give racing writers one winner."""
    if (expected := entries[0].seq - 1) == 0:
        sql = """INSERT INTO streams (id, version, updated_at, wake_at, summary) VALUES (?, ?, ?, ?, ?)
                 ON CONFLICT DO NOTHING"""
        return sql, stream
    sql = """UPDATE streams SET version = ?, updated_at = ?, wake_at = ?, summary = ?
             WHERE id = ? AND version = ?"""
    return sql, (*stream[1:], stream.id, expected)


def chunks(rows: Sequence[T]) -> Iterator[Sequence[T]]:
    """Each is few enough for one statement's parameters."""
    return (rows[start : start + ROWS_AT_ONCE] for start in range(0, len(rows), ROWS_AT_ONCE))


def marks(values: Sequence[Any]) -> str:
    return f"({', '.join('?' * len(values))})"


def insert(db: Transaction, sql: str, rows: Sequence[Sequence[Any]]) -> None:
    """The rows go where `sql` has braces. executemany would queue for the interpreter's lock after each."""
    for some in chunks(rows):
        values = ", ".join([marks(some[0])] * len(some))
        db.execute(sql.format(values), [value for row in some for value in row])
