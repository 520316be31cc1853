"""A provider's own record of reservations, one row a ref."""

import json
import secrets
import sqlite3
from dataclasses import dataclass, field, fields, replace
from datetime import UTC, datetime
from typing import Any, Literal

from sqlite_utils import Database, Migrations

from shared.protocol.messages import Details, RefStatus
from shared.protocol.offers import Offer
from shared.protocol.signing import SigningKey, new_private_key
from shared.sqlite import Sqlite

Work = Literal["hold", "confirm", "cancel", "release"]

MIGRATIONS = Migrations("provider")


@MIGRATIONS()
def format_1(db: Database) -> None:
    """A file from 0.1.0 has these tables, but no record of a migration."""
    statements = (
        "CREATE TABLE IF NOT EXISTS signing_key (pem TEXT NOT NULL)",
        """CREATE TABLE IF NOT EXISTS reservations (
            id INTEGER PRIMARY KEY, sandbox TEXT NOT NULL, ref TEXT NOT NULL, status TEXT NOT NULL,
            terms TEXT, terms_hash TEXT, pool TEXT, quantity INTEGER NOT NULL, held_until REAL,
            mandate TEXT, cancel_mandate TEXT, unfinished TEXT, UNIQUE (sandbox, ref))""",
        "CREATE INDEX IF NOT EXISTS reservations_by_status ON reservations (sandbox, status)",
        """CREATE INDEX IF NOT EXISTS unfinished ON reservations (sandbox, unfinished)
            WHERE unfinished IS NOT NULL""",
        """CREATE TABLE IF NOT EXISTS sandboxes (
            id TEXT PRIMARY KEY, today TEXT NOT NULL, market TEXT NOT NULL, trouble TEXT,
            state TEXT NOT NULL)""",
    )
    for statement in statements:
        db.execute(statement)


@MIGRATIONS()
def format_2(db: Database) -> None:
    columns = ("held_hash TEXT", "fee INTEGER", "confirmation TEXT", "tried_at REAL", "booked_at REAL")
    statements = (
        *(f"ALTER TABLE reservations ADD COLUMN {column}" for column in (*columns, "details TEXT")),
        "UPDATE reservations SET held_hash = terms_hash",
        """UPDATE reservations SET fee = coalesce(json_extract(terms, '$.cancel_fee'), 0)
            WHERE status = 'cancelled' OR unfinished = 'cancel'""",
        "UPDATE reservations SET tried_at = strftime('%s', 'now') WHERE unfinished IN ('confirm', 'cancel')",
        "ALTER TABLE signing_key ADD COLUMN protocol INTEGER NOT NULL DEFAULT 2",
        "UPDATE signing_key SET protocol = 1",
        "CREATE TABLE listed (offer TEXT NOT NULL UNIQUE, query TEXT NOT NULL)",
    )
    for statement in statements:
        db.execute(statement)


@MIGRATIONS()
def epochs(db: Database) -> None:
    db.execute("CREATE TABLE epoch (value TEXT NOT NULL)")
    db.execute("ALTER TABLE reservations ADD COLUMN is_old INTEGER NOT NULL DEFAULT 0")


@dataclass(frozen=True)
class Reservation:
    ref: str
    status: RefStatus = "none"
    terms: Offer | None = None
    """As they stand. A booking that is known only from the business's records may have none."""
    terms_hash: str | None = None
    pool: str | None = None
    held_until: datetime | None = None
    mandate: str | None = None
    cancel_mandate: str | None = None
    unfinished: Work | None = None
    """Work outside this database that has begun and whose outcome is not yet known."""
    held_hash: str | None = None
    """Of the terms that were held, which the provider may since have changed."""
    fee: int | None = None
    confirmation: str | None = None
    details: Details = field(default_factory=dict)
    tried_at: float | None = None
    """When the last attempt at the unfinished work ended in doubt. Like `booked_at`, by `records.Timer`."""
    booked_at: float | None = None
    is_old: bool = False
    """The ref was held in an earlier epoch, even if a late copy of that hold has only now made its row."""

    def with_terms(self, terms: Offer) -> "Reservation":
        return replace(self, terms=terms, terms_hash=terms.terms_hash())

    @property
    def refund(self) -> int:
        if self.status != "cancelled" or self.terms is None:
            return 0
        return max(self.terms.price - (self.terms.cancel_fee if self.fee is None else self.fee), 0)

    def withdrawn(self, fee: int | None = 0) -> "Reservation":
        return replace(self, status="cancelled", fee=fee, unfinished=None)


_NAMES = [each.name for each in fields(Reservation)]
_COLUMNS = ", ".join(_NAMES)
_SAVE = (
    f"INSERT INTO reservations (sandbox, quantity, {_COLUMNS})"
    f" VALUES (:sandbox, :quantity, {', '.join(f':{name}' for name in _NAMES)})"
    " ON CONFLICT (sandbox, ref) DO UPDATE SET "
    + ", ".join(f"{name} = :{name}" for name in ("quantity", *_NAMES[1:]))
)


@dataclass(frozen=True)
class Ledger:
    """The reservations of one sandbox, inside one transaction, at one moment."""

    db: sqlite3.Connection
    sandbox: str | None
    now: datetime

    @property
    def _scope(self) -> str:
        return self.sandbox or ""  # SQL treats NULLs as distinct, which would defeat the unique ref.

    def find(self, ref: str) -> Reservation:
        found = self._select("ref = ?", ref)
        return found[0] if found else Reservation(ref)

    def begin_epoch(self) -> None:
        """Drawn and not counted, since a restore would take a counter back too."""
        self.db.execute("REPLACE INTO epoch (rowid, value) VALUES (1, ?)", (secrets.token_urlsafe(12),))

    def latest(self, count: int) -> list[Reservation]:
        return self._select("terms IS NOT NULL ORDER BY id DESC LIMIT ?", count)

    def confirmed(self) -> list[Reservation]:
        return self._select("status = 'confirmed' ORDER BY id")

    def standing(self, after: int, count: int) -> list[tuple[int, Reservation]]:
        """By position, what is or may be booked and has not ended."""
        rows = self.db.execute(
            f"""SELECT id, {_COLUMNS} FROM reservations WHERE sandbox = ? AND id > ?
                AND (status = 'confirmed' OR unfinished IN ('confirm', 'cancel'))
                AND coalesce(julianday(json_extract(terms, '$.end')) >= julianday(?), 1)
                ORDER BY id LIMIT ?""",
            (self._scope, after, self.now.isoformat(), count),
        )
        return [(row[0], _read(row[1:], self.now)) for row in rows]

    def cancelled(self) -> list[Reservation]:
        return self._select("status = 'cancelled' AND terms IS NOT NULL ORDER BY id")

    def awaiting_release(self, count: int) -> list[Reservation]:
        """In random order, so that one that always fails cannot block the rest."""
        return self._select("unfinished = 'release' ORDER BY random() LIMIT ?", count)

    def save(self, reservation: Reservation) -> Reservation:
        terms, until = reservation.terms, reservation.held_until
        encoded = {
            "sandbox": self._scope,
            "quantity": terms.quantity if terms else 0,
            "terms": terms and terms.model_dump_json(exclude_defaults=True),
            "held_until": until and until.timestamp(),
            "details": json.dumps(reservation.details) if reservation.details else None,
        }
        self.db.execute(_SAVE, vars(reservation) | encoded)
        return reservation

    def expire_holds(self, leaving: Work | None = None) -> None:
        """Write lapses down before their stock is sold again, so a clock set back cannot revive them."""
        self.db.execute(
            "UPDATE reservations SET status = 'expired', unfinished = ?"
            " WHERE sandbox = ? AND status = 'held' AND held_until <= ?",
            (leaving, self._scope, self.now.timestamp()),
        )

    def units(self, *statuses: RefStatus) -> dict[str, int]:
        """Units in each pool that have one of these statuses. A lapsed hold has none."""
        return dict(
            self.db.execute(
                f"SELECT pool, sum(quantity) FROM reservations WHERE sandbox = ?"
                f" AND status IN ({', '.join('?' * len(statuses))})"
                " AND (status != 'held' OR held_until > ?) GROUP BY pool",
                (self._scope, *statuses, self.now.timestamp()),
            )
        )

    def tally(self) -> list[Any]:
        """Differs after any change or lapse, since a status never returns to an earlier one."""
        return self.db.execute(
            "SELECT status, count(*), sum(status = 'held' AND held_until <= ?),"
            " group_concat(nullif(terms_hash, held_hash)) FROM reservations"
            " WHERE sandbox = ? GROUP BY status",
            (self.now.timestamp(), self._scope),
        ).fetchall()

    def _select(self, condition: str, *values: object) -> list[Reservation]:
        sql = f"SELECT {_COLUMNS} FROM reservations WHERE sandbox = ? AND {condition}"
        return [_read(row, self.now) for row in self.db.execute(sql, (self._scope, *values))]


def _read(row: Any, now: datetime) -> Reservation:
    values = dict(zip(_NAMES, row, strict=True))
    if values["held_until"] is not None:
        values["held_until"] = datetime.fromtimestamp(values["held_until"], UTC)
        if values["status"] == "held" and values["held_until"] <= now:
            values["status"] = "expired"
    values["terms"] = values["terms"] and Offer.model_validate_json(values["terms"])
    values["details"] = json.loads(values["details"]) if values["details"] else {}
    return Reservation(**values)


def all_reservations(
    db: Sqlite, now: datetime, sandbox: str | None = None, after: int = 0, limit: int = -1
) -> list[tuple[int, str, Reservation]]:
    """Position, sandbox and reservation, oldest first. A fence on an unseen ref reserves nothing."""
    scope, values = ("AND sandbox = ?", [sandbox]) if sandbox else ("", [])
    rows = db.rows(
        f"SELECT id, sandbox, {_COLUMNS} FROM reservations"
        f" WHERE id > ? AND terms IS NOT NULL {scope} ORDER BY id LIMIT ?",
        (after, *values, limit),
    )
    return [(row[0], row[1], _read(row[2:], now)) for row in rows]


def stored_key(db: Sqlite) -> SigningKey:
    """Made on first use and kept with the ledger, so that the two are backed up and lost together."""
    with db.transaction() as connection:
        connection.execute(
            "INSERT INTO signing_key (pem) SELECT ? WHERE NOT EXISTS (SELECT 1 FROM signing_key)",
            (new_private_key(),),
        )
        return SigningKey(connection.execute("SELECT pem FROM signing_key").fetchone()[0])


def has_protocol_1_key(db: Sqlite) -> bool:
    return bool(db.rows("SELECT 1 FROM signing_key WHERE protocol = 1"))
