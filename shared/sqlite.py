"""A durable SQLite database that threads and processes can share."""

import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sqlite_utils import Database, Migrations
from tenacity import retry, retry_if_exception_type, stop_after_delay, wait_random

from shared.refusal import Refusal

BUSY_SECONDS = 30


class Sqlite:
    """One connection behind a lock: waiting threads queue here, not in SQLite's sleep-and-retry loop."""

    def __init__(self, path: Path | None, migrations: Migrations) -> None:
        if path:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.touch(mode=0o600)
        self._lock = threading.RLock()
        try:
            self._connection = sqlite3.connect(
                path or ":memory:", timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False
            )
            self._db = Database(self._connection, execute_plugins=False)
            self._make_durable()
        except sqlite3.DatabaseError as error:
            fix = "Check that the disk has room. If the file is damaged, restore a backup."
            raise Refusal("storage_failed", f"{path} cannot be opened: {error}.", fix) from error
        self._migrate(migrations, path)

    # Switching a new file to WAL ignores the busy timeout, so two first starts can collide.
    @retry(
        retry=retry_if_exception_type(sqlite3.OperationalError),
        stop=stop_after_delay(5),
        wait=wait_random(0, 0.05),
        reraise=True,
    )
    def _make_durable(self) -> None:
        self._db.enable_wal()
        self._db.execute("PRAGMA synchronous=FULL")
        self._db.execute("PRAGMA fullfsync=ON")  # On macOS a plain fsync stops at the drive's cache.

    def _migrate(self, migrations: Migrations, path: Path | None) -> None:
        known = len(migrations.pending(Database(memory=True, execute_plugins=False)))
        with self.transaction():  # Or two processes that start together would both run a migration.
            migrations.apply(self._db)
            if len(migrations.applied(self._db)) > known:
                raise Refusal("newer_format", f"{path} was written by a newer Planpact.", "Upgrade Planpact.")

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """BEGIN IMMEDIATE takes the write lock first, so what is read inside stays true until the end."""
        with self._lock:
            try:
                with self._connection:
                    self._connection.execute("BEGIN IMMEDIATE")
                    yield self._connection
            except sqlite3.OperationalError as error:
                raise storage_failed(error) from error

    def rows(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        with self._lock:
            return self._connection.execute(sql, parameters).fetchall()

    def close(self) -> None:
        with self._lock:
            self._connection.close()


def storage_failed(error: Exception) -> Refusal:
    fix = "Check that the disk has room and the database is reachable, then try again."
    return Refusal("storage_failed", f"The change could not be saved: {error}.", fix)
