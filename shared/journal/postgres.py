"""The journal on several machines. LISTEN/NOTIFY carries every replica's appends to the signal."""

import logging
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict, make_conninfo
from psycopg_pool import ConnectionPool
from pydantic_core import to_json
from tenacity import retry, retry_if_exception_type, wait_fixed

from shared.journal.sql import ACCOUNTS_SCHEMA, OUTBOX_SCHEMA, WATCH_SCHEMA, Append, SqlJournal, move_head
from shared.refusal import Refusal

CONNECTIONS = 16
WAIT_SECONDS = 15
# On a busy cluster the listener wakes once for all that came within this time, and not for each append.
GATHER_SECONDS = 0.02
CHANNEL = "planpact_appended"
# A machine that vanishes closes no socket. These give up on it within 20 s; the URL may set others.
KEEPALIVES = {
    "keepalives_idle": 5,
    "keepalives_interval": 5,
    "keepalives_count": 3,
    "tcp_user_timeout": 20_000,
}
MIGRATION_LOCK = 0x706C616E

SCHEMA = (
    """CREATE TABLE entries (stream text NOT NULL, seq bigint NOT NULL, body text NOT NULL,
       hash text NOT NULL, PRIMARY KEY (stream, seq))""",
    """CREATE TABLE streams (position bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
       id text NOT NULL UNIQUE, version bigint NOT NULL, updated_at float8 NOT NULL, wake_at float8,
       summary text NOT NULL)""",
    "CREATE INDEX streams_by_wake ON streams (wake_at) WHERE wake_at IS NOT NULL",
    "CREATE TABLE secrets (name text PRIMARY KEY, value text NOT NULL)",
    f"""CREATE FUNCTION announce_append() RETURNS trigger LANGUAGE plpgsql AS
        $$ BEGIN PERFORM pg_notify('{CHANNEL}', coalesce(NEW.id, OLD.id)); RETURN NULL; END $$""",
    """CREATE TRIGGER announce AFTER INSERT OR UPDATE OR DELETE ON streams
       FOR EACH ROW EXECUTE FUNCTION announce_append()""",
    *WATCH_SCHEMA,
    *ACCOUNTS_SCHEMA,
    *OUTBOX_SCHEMA,
)

# The pool logs each failed reconnection; callers already get the cause as a refusal.
logging.getLogger("psycopg.pool").setLevel(logging.ERROR)


class _Statements:
    """Takes the journal's `?` placeholders."""

    def __init__(self, connection: psycopg.Connection[Any]) -> None:
        self._connection = connection

    def execute(self, sql: str, parameters: Any, /) -> psycopg.Cursor[Any]:
        return self._connection.execute(sql.replace("?", "%s"), parameters)

    def executemany(self, sql: str, rows: Iterable[Any], /) -> None:
        self._connection.cursor().executemany(sql.replace("?", "%s"), rows)


class Postgres:
    def __init__(self, url: str) -> None:
        try:
            # A server that is read-only is passed over, also where the URL lists several.
            defaults = {**KEEPALIVES, "connect_timeout": WAIT_SECONDS, "target_session_attrs": "read-write"}
            self.url = make_conninfo(**{**defaults, **conninfo_to_dict(url)})  # type: ignore[arg-type]
            with psycopg.connect(self.url) as connection:
                _migrate(connection)
        except psycopg.Error as error:
            raise _unavailable(error) from error
        self.pool = ConnectionPool(
            self.url,
            min_size=2,
            max_size=CONNECTIONS,
            timeout=WAIT_SECONDS,
            reconnect_timeout=5,  # Its back-off doubles, so a long one would outlast a restart by minutes.
            kwargs={"autocommit": True, "prepare_threshold": 1},
            configure=_insist_on_durability,
            open=True,
        )

    @contextmanager
    def _connection(self) -> Iterator[psycopg.Connection[Any]]:
        try:
            connection = self.pool.getconn()
            try:
                yield connection
            finally:
                self.pool.putconn(connection)
        except psycopg.errors.ReadOnlySqlTransaction as error:
            self.pool.drain()  # After a failover every connection leads to the server that stepped down.
            raise _unavailable(error) from error
        except psycopg.OperationalError as error:
            self.pool.check()  # After a restart the idle connections are dead too.
            raise _unavailable(error) from error

    @contextmanager
    def transaction(self) -> Iterator[_Statements]:
        with self._connection() as connection, connection.transaction():
            yield _Statements(connection)

    def write(self, sql: str, parameters: Sequence[Any]) -> int:
        """Returns how many rows it changed."""
        with self._connection() as connection:
            return _Statements(connection).execute(sql, parameters).rowcount

    def rows(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        with self._connection() as connection:
            try:
                return _Statements(connection).execute(sql, parameters).fetchall()
            except psycopg.DataError:  # Text with a NUL cannot be sent, and names nothing stored.
                return []


class PostgresJournal(SqlJournal):
    db: Postgres

    def __init__(self, url: str) -> None:
        super().__init__(Postgres(url))
        threading.Thread(target=self._listen, args=(self.db.url,), daemon=True).start()

    def _store(self, append: Append) -> bool:
        """One statement, which is a transaction by itself, and so one round trip in place of four."""
        (_, entries), (move, values) = append, move_head(*append)
        sql = f"""WITH moved AS ({move} RETURNING id) INSERT INTO entries
                  SELECT id, (entry->>0)::bigint, entry->>1, entry->>2
                  FROM moved, json_array_elements(?::json) AS entry"""
        return self.db.write(sql, (*values, to_json(entries).decode())) > 0

    # Whoever waits also looks again by the clock, so what is missed while reconnecting is only late.
    @retry(retry=retry_if_exception_type(psycopg.OperationalError), wait=wait_fixed(0.5))
    def _listen(self, url: str) -> None:
        with psycopg.connect(url, autocommit=True) as connection:
            connection.execute(f"LISTEN {CHANNEL}")
            # A server that has stepped down keeps the connection, and has nothing more to announce.
            while connection.execute("SHOW transaction_read_only").fetchone() == ("off",):
                until = time.monotonic() + WAIT_SECONDS
                while (left := until - time.monotonic()) > 0:
                    for notification in connection.notifies(timeout=left, stop_after=1):
                        self.appended.send(notification.payload)
                    time.sleep(GATHER_SECONDS)
        raise psycopg.OperationalError("The server is read-only.")


def _insist_on_durability(connection: psycopg.Connection[Any]) -> None:
    """A mandate leaves once its append returns, so the append must be on disk. Stricter levels stay."""
    connection.execute(
        "SELECT set_config('synchronous_commit', 'on', false)"
        " WHERE current_setting('synchronous_commit') = 'off'"
    )


def _migrate(connection: psycopg.Connection[Any]) -> None:
    connection.execute("SELECT pg_advisory_xact_lock(%s)", (MIGRATION_LOCK,))
    connection.execute("CREATE TABLE IF NOT EXISTS migrations (number integer PRIMARY KEY)")
    [(applied,)] = connection.execute("SELECT count(*) FROM migrations")
    if applied > len(SCHEMA):
        raise Refusal("newer_format", "This database was written by a newer Planpact.", "Upgrade Planpact.")
    for number in range(applied, len(SCHEMA)):
        connection.execute(SCHEMA[number])
        connection.execute("INSERT INTO migrations VALUES (%s)", (number,))


def _unavailable(error: psycopg.Error) -> Refusal:
    cause = str(error).splitlines()[0]
    fix = "Check the database and PLANPACT_DATABASE_URL, then repeat the call; a repeat is harmless."
    return Refusal("storage_failed", f"PostgreSQL is not available: {cause}.", fix)
