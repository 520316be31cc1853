"""Why nothing is on sale for a need, found by asking again with less."""

from collections.abc import Callable, Sequence
from difflib import get_close_matches
from typing import Literal

from shared.models import Model
from shared.protocol.offers import Listing, Offer, Query

Cause = Literal["quantity", "dates", "item"]
EXAMPLES = 3
ITEMS = 6

_LESS: dict[Cause, dict[str, object]] = {
    "quantity": {"quantity": 1},
    "dates": {"earliest": None, "latest": None},
    "item": {"item": None},
}
_IN_TURN: Sequence[tuple[Cause, ...]] = (
    *(("quantity",), ("dates",), ("item",)),
    *(("quantity", "dates"), ("quantity", "item"), ("dates", "item"), ("quantity", "dates", "item")),
)


class Scarcity(Model):
    causes: tuple[Cause, ...] = ()
    """What must be left out of the query for something to be on sale. Empty if nothing is, even then."""
    examples: tuple[Offer, ...] = ()
    most: int = 0
    """The most units that one of those offers has."""
    items: tuple[str, ...] = ()
    """Some that the providers sell, the likeliest first, if the query's is not among them."""


def diagnose(query: Query, search: Callable[[Query], Sequence[Listing]], items: Sequence[str]) -> Scarcity:
    """`query` is known to find nothing. `items` are those that its providers say they sell."""
    tried, is_sold = {query}, query.item in items
    for causes in (each for each in _IN_TURN if not (is_sold and "item" in each)):
        wider = query.model_copy(update={name: v for cause in causes for name, v in _LESS[cause].items()})
        if wider not in tried and (found := search(wider)):
            examples = tuple(each.terms for each in found[:EXAMPLES])
            alike = get_close_matches(query.item or "", items, ITEMS, cutoff=0) if "item" in causes else []
            most = max(each.available for each in found)
            return Scarcity(causes=causes, examples=examples, most=most, items=tuple(alike))
        tried.add(wider)
    return Scarcity(causes=("dates",) if is_sold else ())
