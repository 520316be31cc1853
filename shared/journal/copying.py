"""Copies one journal into another, byte for byte, so that every hash and signature still holds."""

from collections.abc import Iterator
from functools import partial

from shared.journal.entries import Journal, Stream
from shared.journal.sql import SqlJournal
from shared.refusal import Refusal


def copy_streams(source: Journal, target: Journal) -> Iterator[Stream]:
    """Yields each stream once it is copied. Running it again copies only what is missing."""
    ours, theirs = source.secrets(), target.secrets()
    if any(theirs.get(name, value) != value for name, value in ours.items()):
        fix = "Copy into an empty database, before any coordinator has started on it."
        raise Refusal("other_journal", "The target already has keys of its own.", fix)
    for name, value in ours.items():
        target.secret(name, partial(str, value))
    for stream in reversed(source.streams("")):
        copied = target.version(stream.id)
        shared = min(copied, stream.version)
        if shared and source.read(stream.id, shared - 1, 1) != target.read(stream.id, shared - 1, 1):
            message = f"{stream.id} has gone different ways in the two journals."
            raise Refusal("other_journal", message, "Copy into an empty database.")
        if copied < stream.version:
            target.append(stream, source.read(stream.id, copied, stream.version - copied))
        yield stream


def copy_accounts(source: SqlJournal, target: SqlJournal) -> None:
    """All at once, and only once: a repeat must not bring back what the target has since revoked."""
    with target.db.transaction() as db:
        if not db.execute(
            "INSERT INTO secrets VALUES ('accounts_copied', '') ON CONFLICT DO NOTHING", ()
        ).rowcount:
            return
        for table in ("people", "credentials", "roles", "addresses", "announced", "deliveries"):
            db.execute(f"DELETE FROM {table}", ())
            if rows := source.reader.rows(f"SELECT * FROM {table}"):
                db.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(rows[0]))})", rows)
