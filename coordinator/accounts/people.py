"""The owner and the members. Journals name them, so a name is never given out twice."""

import json
from typing import Annotated, NamedTuple

from pydantic import Field

from coordinator.domain.spending import Limit
from shared.journal.sql import SqlJournal
from shared.models import NAME, printable
from shared.refusal import Refusal
from shared.times import Clock
from shared.tools.dispatch import OWNER

Name = Annotated[str, Field(pattern=NAME, max_length=60)]
_PRESENT = "SELECT name, details, spending_limit FROM people WHERE removed_at IS NULL"


class Person(NamedTuple):
    name: str
    details: dict[str, str]
    """Saved, for their new workspaces."""
    limit: Limit | None


class People:
    def __init__(self, journal: SqlJournal, clock: Clock) -> None:
        self._db, self._reader, self._clock = journal.db, journal.reader, clock

    def add(self, name: str) -> None:
        sql = "INSERT INTO people (name, folded, created_at) VALUES (?, ?, ?) ON CONFLICT DO NOTHING"
        with self._db.transaction() as db:
            if not db.execute(sql, (name, name.casefold(), self._clock().timestamp())).rowcount:
                fix = "Choose another name. If they only need a new link, run `planpact link --user NAME`."
                raise Refusal("name_taken", f"Someone has, or had, the name {name!r}.", fix)

    def get(self, name: str) -> Person:
        for row in self._reader.rows(f"{_PRESENT} AND folded = ?", (name.casefold(),)):
            return _person(*row)
        fix = "Check the spelling. The owner can run `planpact user list`."
        raise Refusal("not_found", f"There is nobody named {printable(name[:60])!r}.", fix)

    def all(self) -> list[Person]:
        return [_person(*row) for row in self._reader.rows(f"{_PRESENT} ORDER BY created_at")]

    def has_members(self) -> bool:
        return bool(self._reader.rows(f"{_PRESENT} AND name <> ? LIMIT 1", (OWNER,)))

    def save_details(self, name: str, details: dict[str, str]) -> None:
        with self._db.transaction() as db:
            db.execute("UPDATE people SET details = ? WHERE name = ?", (json.dumps(details), name))

    def set_limit(self, name: str, limit: Limit | None) -> None:
        with self._db.transaction() as db:
            db.execute(
                "UPDATE people SET spending_limit = ? WHERE name = ?",
                (json.dumps(limit and limit.as_json()), name),
            )

    def remove(self, name: str) -> int:
        """Their workspaces pass to the owner in the transaction that ends their access. Returns how many."""
        if name == OWNER:
            raise Refusal("invalid_input", "The owner cannot be removed.", "Name a member.")
        theirs = "FROM roles WHERE person = ? AND role = 'holder'"
        with self._db.transaction() as db:
            sql = "UPDATE people SET removed_at = ?, details = '{}' WHERE name = ?"
            db.execute(sql, (self._clock().timestamp(), name))
            db.execute("DELETE FROM credentials WHERE person = ?", (name,))
            sql = "DELETE FROM deliveries WHERE address IN (SELECT id FROM addresses WHERE person = ?)"
            db.execute(sql, (name,))
            db.execute("DELETE FROM addresses WHERE person = ?", (name,))
            sql = f"DELETE FROM roles WHERE person = ? AND workspace IN (SELECT workspace {theirs})"
            db.execute(sql, (OWNER, name))
            sql = "UPDATE roles SET person = ? WHERE person = ? AND role = 'holder'"
            passed = int(db.execute(sql, (OWNER, name)).rowcount)
            db.execute("DELETE FROM roles WHERE person = ?", (name,))
        for each in self.all():  # Until then, a plan above such a limit only waits.
            if each.limit and each.limit.approver == name:
                self.set_limit(each.name, each.limit.model_copy(update={"approver": OWNER}))
        return passed


def _person(name: str, details: str, limit: str) -> Person:
    stated = json.loads(limit)
    return Person(name, json.loads(details), stated and Limit(**stated))
