"""Turns pretix's catalogue into offers.

The order API sells things that the shop would not (outside the presale, on another channel, without a
voucher), so the shop's rules are applied here.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import NamedTuple, Self

from providers.connectors.pretix.event_settings import EventSettings
from providers.connectors.pretix.pricing import Price, to_minor
from providers.connectors.pretix.records import Category, Date, Event, Item, TaxRule, Variation, in_language
from providers.connectors.pretix.settings import Settings
from providers.kit import Offer
from shared.models import MAX_NUMBER

_OFFER_ID = re.compile(r"product(\d+)(?:-variation(\d+))?(?:-date(\d+))?")


class Position(NamedTuple):
    """What a line of an order names. An offer's id spells it out, so that no table has to be kept."""

    item: int
    variation: int | None
    subevent: int | None

    @property
    def offer_id(self) -> str:
        parts = zip(("product", "variation", "date"), self, strict=True)
        return "-".join(f"{word}{number}" for word, number in parts if number)

    @classmethod
    def of(cls, offer: Offer) -> Self:
        match = _OFFER_ID.fullmatch(offer.id)
        assert match
        item, variation, subevent = (int(number or 0) for number in match.groups())
        return cls(item, variation or None, subevent or None)


@dataclass(frozen=True)
class Ticket:
    position: Position
    item: Item
    price: Price
    fee_percent: int
    free_offer: Offer
    """The terms, but for the money."""

    def terms(self, quantity: int) -> Offer:
        currency = self.price.currency
        money = {
            "quantity": quantity,
            "price": to_minor(self.price.total(quantity), currency),
            "cancel_fee": to_minor(self.price.fee(self.fee_percent, quantity), currency),
        }
        return Offer.model_validate(dict(self.free_offer) | money)


@dataclass(frozen=True)
class OfferReader:
    provider: str
    settings: Settings
    event: Event
    event_settings: EventSettings
    dates: list[Date]
    items: list[Item]
    categories: list[Category]
    tax_rules: list[TaxRule]

    def tickets(self, now: datetime) -> Iterator[Ticket]:
        channel = self.settings.sales_channel
        if not self.event.is_open(now, channel):
            return
        extras = {category.id for category in self.categories if not category.sells_alone}
        products = [
            (item, variation)
            for item in self.items
            if item.is_open(now, channel) and item.is_plain and item.category not in extras
            for variation in item.variations or (None,)
            if variation is None or variation.is_open(now, channel)
        ]
        for date in self.dates:
            is_payable = self.event_settings.takes_payment(self.event, date, now)
            if not is_payable or not date.is_selling(now, self.event.timezone):
                continue
            for item, variation in products:
                listed = _listed_price(date, item, variation, now)
                if listed is None:
                    continue
                tax = next((rule for rule in self.tax_rules if rule.id == item.tax_rule), None)
                price = Price(listed, tax, self.event.currency, self.event_settings.tax_rounding)
                if 0 <= to_minor(price.total(1), price.currency) <= MAX_NUMBER:
                    position = Position(item.id, variation.id if variation else None, date.id)
                    percent = self.settings.cancel_fee_percent if item.allow_cancel else 0
                    yield Ticket(position, item, price, percent, self._offer(position, date, item, variation))

    def title(self, date: Date, item: Item, variation: Variation | None) -> str:
        language = self.settings.language
        names = [in_language(name, language) for name in (item.name, variation.value if variation else None)]
        return f"{in_language(date.name, language)[:100]}: {', '.join(filter(None, names))}"[:200]

    def _offer(self, position: Position, date: Date, item: Item, variation: Variation | None) -> Offer:
        notes = [
            self.event.testmode and "Test mode: not a valid ticket.",
            in_language(date.location, self.settings.language),
        ]
        return Offer(
            provider=self.provider,
            id=position.offer_id,
            title=self.title(date, item, variation),
            detail=" ".join(note for note in notes if note)[:200],
            price=0,
            currency=self.event.currency,
            start=date.date_from,
            end=date.end,
            zone=self.event.timezone,
            final=not item.allow_cancel,
        )


def _listed_price(date: Date, item: Item, variation: Variation | None, now: datetime) -> Decimal | None:
    """None if this date does not sell it, or only with a choice of seat."""
    for_item = [each for each in date.item_price_overrides if each.item == item.id]
    for_variation = [
        each for each in date.variation_price_overrides if variation and each.variation == variation.id
    ]
    withdrawn = any(each.disabled or not each.is_current(now) for each in for_item + for_variation)
    if withdrawn or item.id in date.seat_category_mapping.values():
        return None
    by_precedence = [
        *(each.price for each in for_variation),
        variation.default_price if variation else None,
        *(each.price for each in for_item),
    ]
    return next((price for price in by_precedence if price is not None), item.default_price)
