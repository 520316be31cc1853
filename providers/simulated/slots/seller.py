"""Puts a shop's timetable on sale in each sandbox."""

from collections import Counter
from datetime import date
from functools import lru_cache

from providers.kit.stock import Stock
from providers.simulated.sandbox import Sandbox, Seller
from providers.simulated.slots.shop import Shop
from providers.simulated.slots.timetable import Taken, Timetable
from shared.protocol.messages import DetailsSchema
from shared.protocol.offers import Query


def seller_of(shop: Shop, provider: str) -> Seller:
    @lru_cache(maxsize=16)
    def timetable(today: date) -> Timetable:
        return Timetable(shop, provider, today)

    def taken(sandbox: Sandbox) -> Taken:
        if not shop.stays:
            return {}
        return Counter(sandbox.ledger.units("held", "confirmed")) + Counter(sandbox.market.sold)

    def search(sandbox: Sandbox, query: Query) -> list[Stock]:
        return timetable(sandbox.today).search(query, taken(sandbox))

    return Seller(
        stock=lambda sandbox: search(sandbox, Query()),
        search=search,
        offer=lambda sandbox, offer: timetable(sandbox.today).find(offer, taken(sandbox)),
        summary=lambda sandbox: timetable(sandbox.today).summary,
        resources=(lambda sandbox: shop.resources) if shop.resources else None,
        details=DetailsSchema.of(optional=shop.asks_for),
    )
