"""A supplier's products and their availability, as offers."""

import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from typing import NamedTuple
from zoneinfo import ZoneInfo

from babel.numbers import get_currency_precision

from providers.connectors.octo.api import Api, NoVerdict, Refused
from providers.connectors.octo.records import Availability, Option, Pricing, Product, Unit
from providers.kit import Declined, Offer, Query, Stock
from shared.canonical import digest
from shared.models import Json
from shared.protocol.offers import MAX_QUANTITY
from shared.times import real_clock
from shared.words import hyphenated
from shared.written.moments import read_clock

MAX_DAYS = 92
MAX_OPTIONS = 50
"""Each costs a call in every search that names no item."""
PRODUCTS_SECONDS = 60
_DAY = timedelta(days=1)


class Ticket(NamedTuple):
    """One unit type of one option of a product."""

    product: Product
    option: Option
    unit: Unit
    is_usual: bool
    """An adult's. Any other must be asked for by item, or the planner would choose it for being cheaper."""

    @property
    def item(self) -> str:
        names = [self.product.internal_name[:50], "" if self.is_usual else self.unit.internal_name[:29]]
        return hyphenated(" ".join(names).lower()) or "tour"

    @property
    def key(self) -> str:
        return digest([self.product.id, self.option.id, self.unit.id])[-10:]

    @property
    def title(self) -> str:
        option = self.option.name if self.product.options[1:] else ""
        return ", ".join(filter(None, [self.product.name, option, self.unit.name]))[:200]

    @property
    def ids(self) -> Json:
        return {"productId": self.product.id, "optionId": self.option.id}

    def offer_id(self, slot: Availability) -> str:
        """A supplier's ids may be of any length and hold any character."""
        return f"{self.key}.{slot.local_date_time_start.date()}.{digest(slot.id)[-10:]}"


class Catalogue:
    def __init__(self, api: Api, provider: str, products: tuple[str, ...], days_ahead: int) -> None:
        self._api, self._provider, self._only, self._days = api, provider, products, days_ahead
        self._known: tuple[float, list[Ticket]] = (-PRODUCTS_SECONDS, [])

    def tickets(self) -> list[Ticket]:
        if self._known[0] + PRODUCTS_SECONDS <= time.monotonic():
            products = self._api.ask(list[Product], "/products/")
            chosen = [each for each in products if not self._only or each.id in self._only]
            if sum(len(each.options) for each in chosen) > MAX_OPTIONS:
                some = ", ".join(f"{each.id[:40]!r} ({each.name[:40]})" for each in chosen[:5])
                raise NoVerdict(
                    f"choose at most {MAX_OPTIONS} options' worth of ids, such as {some}", "products"
                )
            self._known = time.monotonic(), [ticket for each in chosen for ticket in _tickets(each)]
        return self._known[1]

    def search(self, query: Query) -> list[Stock]:
        wanted = [t for t in self.tickets() if (t.item == query.item if query.item else t.is_usual)]
        return self.stock(wanted, query)

    def stock(self, tickets: list[Ticket], query: Query) -> list[Stock]:
        since = max(query.earliest or real_clock(), real_clock())
        until = min(query.latest or since + self._days * _DAY, since + MAX_DAYS * _DAY)

        def of(ticket: Ticket) -> list[Stock]:
            # Dates are the product's own. Where it names no zone, they may be a day either way.
            zone, margin = ZoneInfo(ticket.product.time_zone or "UTC"), _DAY * (not ticket.product.time_zone)
            days = (since - margin).astimezone(zone).date(), (until + margin).astimezone(zone).date()
            return [
                self._entry(ticket, slot, query.quantity)
                for slot in self._slots(ticket, *days, query.quantity)
            ]

        with ThreadPoolExecutor(8) as pool:
            return [each for found in pool.map(of, tickets if since <= until else []) for each in found]

    def to_reserve(self, terms: Offer) -> Json:
        key, day, _ = terms.id.split(".")
        for ticket in (each for each in self.tickets() if each.key == key):
            for slot in self._slots(ticket, date.fromisoformat(day), date.fromisoformat(day), terms.quantity):
                if ticket.offer_id(slot) == terms.id:
                    units = [{"unitId": ticket.unit.id}] * terms.quantity
                    return {**ticket.ids, "availabilityId": slot.id, "unitItems": units}
        raise Declined("The supplier no longer lists it.", "sold_out")

    def _slots(self, ticket: Ticket, first: date, last: date, quantity: int) -> list[Availability]:
        if not (ticket.option.restrictions.allow(quantity) and ticket.unit.restrictions.allow(quantity)):
            return []
        asked = {"localDateStart": str(first), "localDateEnd": str(last)}
        units = [{"id": ticket.unit.id, "quantity": quantity}]
        try:
            slots = self._api.ask(list[Availability], "/availability/", ticket.ids | asked | {"units": units})
        except Refused as refusal:
            if refusal.code in ("INVALID_PRODUCT_ID", "INVALID_OPTION_ID", "INVALID_UNIT_ID"):
                return []  # It has gone since the products were read.
            raise
        if any(slot.available and not slot.pricing for slot in slots):
            raise NoVerdict(
                "the supplier gives no prices: it must grant the capability octo/pricing", "token_env"
            )
        return [slot for slot in slots if slot.pricing]

    def _entry(self, ticket: Ticket, slot: Availability, quantity: int) -> Stock:
        assert slot.pricing
        option, (start, end) = ticket.option, times_of(slot, ticket.product.time_zone)
        cutoff = timedelta(**{f"{option.cancellation_cutoff_unit}s": option.cancellation_cutoff_amount})
        offer = Offer(
            provider=self._provider,
            id=ticket.offer_id(slot),
            title=ticket.title,
            detail="Any time within these opening hours." if slot.all_day else "",
            quantity=quantity,
            price=price_of(slot.pricing),
            currency=slot.pricing.currency,
            start=start,
            end=end,
            zone=ticket.product.time_zone,
            final_from=(end if slot.all_day else start) - cutoff,
        )
        is_open = (
            slot.available and real_clock() < slot.utc_cutoff_at and quantity <= (slot.max_units or quantity)
        )
        units = MAX_QUANTITY if slot.vacancies is None else max(slot.vacancies, 0)
        # The supplier priced the very quantity that was asked for, be it by the unit or by the booking.
        return Stock(offer, units if is_open else 0, ticket.item, quote=lambda _: offer)


def _tickets(product: Product) -> list[Ticket]:
    tickets = []
    for option in product.options:
        alone = [unit for unit in option.units if not unit.restrictions.accompanied_by]
        usual = next((unit for unit in alone if unit.type == "ADULT"), alone[0] if len(alone) == 1 else None)
        tickets += [Ticket(product, option, unit, unit is usual) for unit in alone]
    return tickets


def price_of(pricing: Pricing) -> int:
    """In the currency's own minor units, which need not be the supplier's."""
    return round(
        Decimal(pricing.retail).scaleb(get_currency_precision(pricing.currency) - pricing.currency_precision)
    )


def times_of(slot: Availability, zone: str | None) -> tuple[datetime, datetime]:
    start, end = slot.local_date_time_start, slot.local_date_time_end
    local = ZoneInfo(zone) if zone else start.tzinfo
    if local is None:
        raise NoVerdict("the supplier gives times with neither an offset nor a time zone")
    if slot.all_day and (hours := slot.opening_hours):
        opens, closes = read_clock(hours[0].opens), read_clock(hours[-1].to)
        end = datetime.combine(start.date() + _DAY * (closes <= opens), closes)
        start = datetime.combine(start.date(), opens)
    start, end = (each.replace(tzinfo=each.tzinfo or local).astimezone(UTC) for each in (start, end))
    return start, max(start, end)
