"""Where news goes, how far each journal has been read for it, and what is still to be delivered."""

from collections.abc import Iterable
from typing import NamedTuple

from coordinator.domain.news import News
from shared.journal.sql import SqlJournal


class Address(NamedTuple):
    id: str
    person: str | None
    """Whom it notifies. A webhook has nobody: it hears of every workspace."""
    url: str
    secret: str
    """A webhook's. Or, of a notification, the email address that its person gave themselves."""
    created_at: float


class Delivery(NamedTuple):
    address: str
    id: str
    workspace: str
    seq: int
    news: News
    happened_at: float
    attempts: int = 0


class Backlog(NamedTuple):
    waiting: int = 0
    since: float | None = None
    failure: str | None = None


class Outbox:
    def __init__(self, journal: SqlJournal) -> None:
        self._db, self._reader = journal.db, journal.reader

    def add(self, address: Address) -> None:
        with self._db.transaction() as db:
            db.execute("INSERT INTO addresses VALUES (?, ?, ?, ?, ?)", address)

    def redirect(self, address: str, url: str) -> None:
        with self._db.transaction() as db:
            db.execute("UPDATE addresses SET url = ? WHERE id = ?", (url, address))

    def remove(self, address: str) -> bool:
        with self._db.transaction() as db:
            db.execute("DELETE FROM deliveries WHERE address = ?", (address,))
            return bool(db.execute("DELETE FROM addresses WHERE id = ?", (address,)).rowcount)

    def addresses(self) -> list[Address]:
        return [Address(*row) for row in self._reader.rows("SELECT * FROM addresses ORDER BY created_at")]

    def unread(self, prefix: str, since: float) -> list[tuple[str, int]]:
        """The streams that have moved since they were read, with how far that was."""
        sql = """SELECT id, coalesce(announced.version, 0) FROM streams LEFT JOIN announced ON stream = id
                 WHERE updated_at >= ? AND substr(id, 1, ?) = ?
                 AND coalesce(announced.version, 0) < streams.version"""
        return self._reader.rows(sql, (since, len(prefix), prefix))

    def queue(self, stream: str, after: int, version: int, deliveries: Iterable[Delivery]) -> None:
        """One transaction, so a crash loses nothing, and of two replicas only one queues these entries."""
        move = """INSERT INTO announced VALUES (?, ?) ON CONFLICT (stream)
                  DO UPDATE SET version = excluded.version WHERE announced.version = ?"""
        with self._db.transaction() as db:
            if db.execute(move, (stream, version, after)).rowcount:
                db.executemany("INSERT INTO deliveries VALUES (?, ?, ?, ?, ?, ?, ?, 0, NULL)", deliveries)

    def due(self, now: float) -> set[str]:
        sql = "SELECT DISTINCT address FROM deliveries WHERE due_at <= ?"
        return {row[0] for row in self._reader.rows(sql, (now,))}

    def claim(self, address: str, now: float, until: float) -> Delivery | None:
        """The next that is due. If its sender dies, it is due again at `until`."""
        sql = """SELECT address, id, workspace, seq, news, happened_at, attempts FROM deliveries
                 WHERE address = ? AND due_at <= ? ORDER BY due_at, happened_at, seq LIMIT 1"""
        take = "UPDATE deliveries SET due_at = ? WHERE address = ? AND id = ? AND due_at <= ?"
        while rows := self._reader.rows(sql, (address, now)):
            found = Delivery(*rows[0])
            with self._db.transaction() as db:
                if db.execute(take, (until, address, found.id, now)).rowcount:
                    return found
        return None

    def finish(self, delivery: Delivery) -> None:
        with self._db.transaction() as db:
            db.execute("DELETE FROM deliveries WHERE address = ? AND id = ?", (delivery.address, delivery.id))

    def postpone(self, delivery: Delivery, until: float, failure: str) -> None:
        sql = """UPDATE deliveries SET attempts = attempts + 1, due_at = ?, failure = ?
                 WHERE address = ? AND id = ?"""
        with self._db.transaction() as db:
            db.execute(sql, (until, failure, delivery.address, delivery.id))

    def backlogs(self) -> dict[str, Backlog]:
        sql = "SELECT address, count(*), min(happened_at), max(failure) FROM deliveries GROUP BY address"
        return {address: Backlog(*rest) for address, *rest in self._reader.rows(sql)}
