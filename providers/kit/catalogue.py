"""What a real business has on sale: by a query, or by an offer's id."""

import logging
from collections.abc import Callable, Iterable

from providers.kit import refusals
from providers.kit.backend import Backend, call, takes
from providers.kit.stock import Stock
from shared.protocol.offers import Query
from shared.sqlite import Sqlite

log = logging.getLogger(__name__)

REMEMBERED_OFFERS = 100_000


class Catalogue:
    def __init__(self, backend: Backend, db: Sqlite) -> None:
        self._backend = backend
        self._db = db
        self._must_remember = backend.offer is None and takes(backend.offers, "query")

    def search(self, query: Query) -> list[Stock]:
        found = _asking(lambda: call(self._backend.offers, query=query))
        if self._must_remember:
            self._remember(query, found)
        return found

    def around(self, offer: str, quantity: int) -> list[Stock]:
        """A list that has this offer in it, if it is on sale."""
        if by_id := self._backend.offer:
            return _asking(lambda: filter(None, [by_id(offer)]))
        rows = self._db.rows("SELECT query FROM listed WHERE offer = ?", (offer,))
        query = Query.model_validate_json(rows[0][0]) if rows else Query()
        query = query.model_copy(update={"quantity": quantity})
        return _asking(lambda: call(self._backend.offers, query=query))

    def _remember(self, query: Query, found: list[Stock]) -> None:
        asked = query.model_dump_json(exclude_defaults=True)
        with self._db.transaction() as db:
            db.executemany(
                "INSERT OR REPLACE INTO listed SELECT :offer, :query"
                " WHERE NOT EXISTS (SELECT 1 FROM listed WHERE offer = :offer AND query = :query)",
                [{"offer": entry.offer.id, "query": asked} for entry in found],
            )
            db.execute(
                "DELETE FROM listed WHERE rowid <= (SELECT max(rowid) FROM listed) - ?", (REMEMBERED_OFFERS,)
            )


def _asking(read: Callable[[], Iterable[Stock]]) -> list[Stock]:
    try:
        return list(read())
    except Exception as error:
        log.exception("Could not list offers")
        raise refusals.no_answer() from error
