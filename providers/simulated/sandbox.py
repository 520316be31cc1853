"""One seeded copy of a simulated provider's world."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property, lru_cache

from pydantic import BaseModel

from providers.kit.ledger import Ledger
from providers.kit.stock import Stock
from shared.canonical import sha256
from shared.models import Json, printable
from shared.project import OwnProject
from shared.protocol.messages import DetailsSchema
from shared.protocol.offers import Offer, Query, Resource
from shared.protocol.summary import OfferSummary
from shared.refusal import Refusal


@dataclass(frozen=True)
class Seller:
    """What a simulation sells and knows. The functions run inside the sandbox's transaction."""

    stock: Callable[["Sandbox"], Sequence[Stock]]
    """Units are the total; the kit takes off what is held and booked."""
    resources: Callable[["Sandbox"], Sequence[Resource]] | None = None
    revision: Callable[["Sandbox"], int] | None = None
    """For a site that keeps state elsewhere too: a number that moves with it, so that its page follows."""
    search: Callable[["Sandbox", Query], Sequence[Stock]] | None = None
    """For a seller with more than `stock` lists: at least what matches a query. It comes with `offer`."""
    offer: Callable[["Sandbox", str], Stock | None] | None = None
    """Anything that `stock` or `search` lists, by its id."""
    summary: Callable[["Sandbox"], OfferSummary] | None = None
    """What it sells in brief, if `stock` does not show that."""
    details: DetailsSchema = field(default_factory=lambda: DetailsSchema.of(optional=("name", "email")))


class Market(BaseModel):
    """What has happened outside the protocol."""

    sold: dict[str, int] = {}
    """Units of each pool that other customers took."""
    surcharges: dict[str, int] = {}


@lru_cache(maxsize=8)
def _project_in(state: str) -> OwnProject | None:
    written = json.loads(state).get("project")
    return OwnProject.model_validate(written) if written else None


class Sandbox:
    """Valid inside the transaction of its ledger."""

    def __init__(self, ledger: Ledger, seller: Seller) -> None:
        row = ledger.db.execute(
            "SELECT today, market, state FROM sandboxes WHERE id = ?", (ledger.sandbox,)
        ).fetchone()
        if row is None:
            message = f"There is no sandbox {printable(str(ledger.sandbox)[:60])!r} here."
            raise Refusal("not_found", message, "Open a workspace on the coordinator; it seeds one.")
        self.id = str(ledger.sandbox)
        self.ledger = ledger
        self.today = date.fromisoformat(row[0])
        self._row = row
        self._catalog = seller

    @cached_property
    def market(self) -> Market:
        return Market.model_validate_json(self._row[1])

    @cached_property
    def state(self) -> Json:
        """The site's own, such as who is absent. Starts empty; `save` keeps changes to it."""
        return dict(json.loads(self._row[2]))

    @property
    def project(self) -> OwnProject | None:
        """The team's own, which a launch site serves in place of the story's."""
        return _project_in(self._row[2])

    def save(self) -> None:
        self.ledger.db.execute(
            "UPDATE sandboxes SET market = ?, state = ? WHERE id = ?",
            (self.market.model_dump_json(), json.dumps(self.state), self.id),
        )

    def bookings(self) -> list[Offer]:
        """The terms of what is confirmed, oldest first."""
        return [booking.terms for booking in self.ledger.confirmed() if booking.terms]

    def free_stock(self, query: Query | None = None) -> list[Stock]:
        search = self._catalog.search
        return self._less_taken(search(self, query) if search and query else self._catalog.stock(self))

    def free_offer(self, offer: str) -> list[Stock]:
        """The one entry with this id, or none."""
        if by_id := self._catalog.offer:
            return self._less_taken([found] if (found := by_id(self, offer)) else [])
        return self._less_taken([entry for entry in self._catalog.stock(self) if entry.offer.id == offer])

    def _less_taken(self, stock: Sequence[Stock]) -> list[Stock]:
        taken, market = self.ledger.units("held", "confirmed"), self.market

        def as_it_stands(entry: Stock) -> Stock:
            offer = entry.offer
            if surcharge := market.surcharges.get(offer.id):
                offer = offer.model_copy(update={"price": offer.price + surcharge})
            left = entry.units - taken.get(entry.pool, 0) - market.sold.get(entry.pool, 0)
            is_untouched = offer is entry.offer and left == entry.units >= 0
            return entry if is_untouched else replace(entry, offer=offer, units=max(left, 0))

        return [as_it_stands(entry) for entry in stock]

    def sell_to_another(self, offer: str) -> None:
        """Another customer takes all that is free of an offer's pool."""
        self.ledger.expire_holds()
        for entry in self.free_offer(offer):
            self.market.sold[entry.pool] = self.market.sold.get(entry.pool, 0) + entry.units
        self.save()

    def raise_price(self, offer: Offer) -> None:
        """By a tenth, and always by something."""
        surcharges = self.market.surcharges
        surcharges[offer.id] = surcharges.get(offer.id, 0) + (offer.price // offer.quantity // 10 or 100)
        self.save()

    def version(self) -> str:
        """Moves whenever the page would, at no cost to the calls that move it."""
        revision = self._catalog.revision and self._catalog.revision(self)
        return sha256(repr((self._row, self.ledger.tally(), revision)).encode())[:16]
