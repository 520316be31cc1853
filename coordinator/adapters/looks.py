"""When each watched ref was last checked, and is next due. It sits beside the journal, for every replica.

None of it is needed to keep a promise: were it lost, it would be rebuilt from the journal.
"""

import random
from collections.abc import Collection, Mapping
from datetime import UTC, datetime
from typing import NamedTuple

from shared.journal.sql import Database, chunks, insert, marks


class Watched(NamedTuple):
    provider: str
    seconds: float
    """Between looks, on average."""


def _next(now: float, seconds: float) -> float:
    """Jitter keeps workspaces that were booked together from being asked about together for ever."""
    return now + seconds * random.uniform(0.5, 1.5)


class Looks:
    def __init__(self, db: Database) -> None:
        self._db = db

    def behind(self, prefix: str) -> list[str]:
        """The streams that have moved since their refs were listed here."""
        sql = """SELECT id FROM streams LEFT JOIN watched ON watched.stream = id
                 WHERE substr(id, 1, ?) = ? AND coalesce(watched.version, 0) != streams.version"""
        return [row[0] for row in self._db.rows(sql, (len(prefix), prefix))]

    def up_to_date(self, streams: Collection[str]) -> set[str]:
        """Those whose refs are listed as of their present version."""
        sql = """SELECT id FROM streams JOIN watched ON stream = id
                 WHERE watched.version = streams.version AND id IN"""
        return {
            row[0] for some in chunks(list(streams)) for row in self._db.rows(f"{sql} {marks(some)}", some)
        }

    def list_refs(self, streams: Mapping[str, tuple[int, Mapping[str, Watched]]], now: float) -> None:
        """By stream, its version and what to watch in it. Version 0 is a stream that was deleted."""
        for names in chunks(sorted(streams)):  # One order, so replicas never deadlock.
            refs = {ref: (name, *each) for name in names for ref, each in streams[name][1].items()}
            with self._db.transaction() as db:
                # First, since that row's lock orders all that writes a stream's refs.
                sql = """INSERT INTO watched VALUES {}
                         ON CONFLICT (stream) DO UPDATE SET version = excluded.version"""
                insert(db, sql, [(name, streams[name][0]) for name in names])
                listed = {
                    row[0]
                    for row in db.execute(f"SELECT ref FROM looks WHERE stream IN {marks(names)}", names)
                }
                db.executemany("DELETE FROM looks WHERE ref = ?", [(ref,) for ref in listed - refs.keys()])
                sql = """INSERT INTO looks (ref, stream, provider, seconds, due_at) VALUES {}
                         ON CONFLICT (ref) DO UPDATE SET seconds = excluded.seconds, due_at = excluded.due_at
                         WHERE excluded.seconds != looks.seconds"""
                insert(db, sql, [(ref, *each, _next(now, each[2])) for ref, each in refs.items()])
                db.executemany(
                    "DELETE FROM watched WHERE stream = ?", [(n,) for n in names if not streams[n][0]]
                )

    def claim_due(self, now: float, limit: int) -> list[tuple[str, list[str]]]:
        """Streams with their refs, which go together because loading a stream costs more than a look.

        Moving `due_at` is the claim, so two replicas never both get one.
        """
        sql = "SELECT stream, ref, seconds FROM looks WHERE due_at <= ? ORDER BY due_at LIMIT ?"
        due = {(stream, seconds): ref for stream, ref, seconds in self._db.rows(sql, (now, limit))}
        claimed = []
        for (stream, seconds), ref in due.items():
            with self._db.transaction() as db:
                db.execute("UPDATE watched SET version = version WHERE stream = ?", (stream,))  # Its lock.
                if db.execute("SELECT 1 FROM looks WHERE ref = ? AND due_at <= ?", (ref, now)).fetchone():
                    group = "WHERE stream = ? AND seconds = ?"
                    db.execute(f"UPDATE looks SET due_at = ? {group}", (_next(now, seconds), stream, seconds))
                    refs = db.execute(f"SELECT ref FROM looks {group}", (stream, seconds))
                    claimed.append((stream, [row[0] for row in refs]))
        return claimed

    def record(self, ref: str, checked_at: float) -> None:
        with self._db.transaction() as db:
            db.execute("UPDATE looks SET checked_at = ? WHERE ref = ?", (checked_at, ref))

    def checked(self, stream: str) -> dict[str, datetime]:
        sql = "SELECT ref, checked_at FROM looks WHERE stream = ? AND checked_at IS NOT NULL"
        return {ref: datetime.fromtimestamp(at, UTC) for ref, at in self._db.rows(sql, (stream,))}

    def stream_of(self, provider: str, ref: str) -> str | None:
        rows = self._db.rows("SELECT stream FROM looks WHERE ref = ? AND provider = ?", (ref, provider))
        return str(rows[0][0]) if rows else None
