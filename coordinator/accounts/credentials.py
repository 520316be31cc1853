"""Tokens, sessions and sign-in links. Only their digests are kept, and nothing about them is cached."""

import secrets
from datetime import UTC, datetime, timedelta
from typing import Literal, NamedTuple

from shared.canonical import sha256
from shared.journal.sql import SqlJournal, Transaction
from shared.refusal import Refusal
from shared.times import Clock
from shared.tools.dispatch import OWNER

Kind = Literal["token", "session", "link", "invitation", "consent", "visit_ticket", "visit"]
MOST = 1000
"""Of one kind, for one person."""
SESSION_LIFETIME = timedelta(days=90)
_PREFIX = "pp_"
_LIVE = """SELECT person, kind, label, credentials.created_at, expires_at
           FROM credentials JOIN people ON name = person
           WHERE removed_at IS NULL AND (expires_at IS NULL OR expires_at > ?)"""


class Credential(NamedTuple):
    person: str
    kind: Kind
    label: str
    created_at: datetime
    expires_at: datetime | None


class Credentials:
    def __init__(self, journal: SqlJournal, clock: Clock) -> None:
        self._db, self._reader, self._clock = journal.db, journal.reader, clock
        self._adopt(journal.secrets())

    def issue(self, person: str, kind: Kind, label: str, lifetime: timedelta | None = None) -> str:
        """Returns the secret, which nothing can show again."""
        secret = _PREFIX + secrets.token_urlsafe()
        with self._db.transaction() as db:
            self._make_room(db, person, kind)
            if not self._insert(db, secret, person, kind, label, lifetime):
                fix = "Choose another name, or revoke that one first."
                raise Refusal("name_taken", f"There is already a {kind} named {label!r}.", fix)
        return secret

    def find(self, secret: str, *kinds: Kind) -> Credential | None:
        found = self._live("digest = ?", _digest(secret)) if secret else []
        return next((each for each in found if each.kind in kinds), None)

    def spend(self, secret: str, *kinds: Kind) -> Credential | None:
        """Of any number of callers, on any replicas, one gets it."""
        if found := self.find(secret, *kinds):
            with self._db.transaction() as db:
                if db.execute("DELETE FROM credentials WHERE digest = ?", (_digest(secret),)).rowcount:
                    return found
        return None

    def is_live(self, person: str, kind: Kind, label: str) -> bool:
        return bool(self._live("person = ? AND kind = ? AND label = ?", person, kind, label))

    def of(self, person: str, kind: Kind) -> list[Credential]:
        return self._live("person = ? AND kind = ? ORDER BY credentials.created_at", person, kind)

    def revoke(self, person: str, kind: Kind, label: str | None) -> int:
        """Without a label, all of that kind. Returns how many there were."""
        sql = "DELETE FROM credentials WHERE person = ? AND kind = ? AND label = coalesce(?, label)"
        with self._db.transaction() as db:
            return int(db.execute(sql, (person, kind, label)).rowcount)

    def _live(self, condition: str, *values: str) -> list[Credential]:
        rows = self._reader.rows(f"{_LIVE} AND {condition}", (self._clock().timestamp(), *values))
        return [
            Credential(person, kind, label, _moment(created), _moment(expires) if expires else None)
            for person, kind, label, created, expires in rows
        ]

    def _make_room(self, db: Transaction, person: str, kind: Kind) -> None:
        """A session or a link pushes out the oldest. A token may be in use, so the person must choose."""
        theirs, now = "FROM credentials WHERE person = ? AND kind = ?", self._clock().timestamp()
        db.execute(f"DELETE {theirs} AND expires_at <= ?", (person, kind, now))
        newest = db.execute(f"SELECT digest {theirs} ORDER BY created_at DESC", (person, kind)).fetchall()
        if surplus := newest[MOST - 1 :]:
            if kind == "token":
                raise Refusal("too_many", f"A person can have {MOST:,} tokens.", "Revoke some first.")
            db.executemany("DELETE FROM credentials WHERE digest = ?", surplus)

    def _insert(
        self, db: Transaction, secret: str, person: str, kind: Kind, label: str, lifetime: timedelta | None
    ) -> bool:
        now = self._clock()
        expiry = None if lifetime is None else (now + lifetime).timestamp()
        row = (_digest(secret), person, kind, label, now.timestamp(), expiry)
        sql = "INSERT INTO credentials VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING"
        return bool(db.execute(sql, row).rowcount)

    def _adopt(self, stored: dict[str, str]) -> None:
        """A folder from 0.1.0 holds one token and one session in the clear. They become the owner's."""
        former: dict[str, Kind] = {"agent_token": "token", "session": "session"}
        for name in former.keys() & stored.keys():
            lifetime = SESSION_LIFETIME if name == "session" else None
            with self._db.transaction() as db:
                if db.execute("DELETE FROM secrets WHERE name = ?", (name,)).rowcount:
                    self._insert(db, stored[name], OWNER, former[name], "default", lifetime)


def looks_issued(secret: str) -> bool:
    """A bare secret may start the same way by chance, but is shorter."""
    return secret.startswith(_PREFIX) and len(secret) == len(_PREFIX) + 43


def _digest(secret: str) -> str:
    """A secret has 256 random bits, so a slow hash would add nothing."""
    return sha256(secret.encode(errors="replace"))


def _moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(int(seconds), UTC)
