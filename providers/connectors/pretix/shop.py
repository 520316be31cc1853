"""What is on sale at pretix now, read sparingly: its hosted service allows 360 requests a minute."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable
from datetime import datetime
from typing import Generic, TypeVar

from providers.connectors.pretix.api import PAGE_SIZE, Api, NoVerdict
from providers.connectors.pretix.event_settings import EventSettings
from providers.connectors.pretix.records import Category, Date, Event, Item, Quota, TaxRule
from providers.connectors.pretix.settings import Settings
from providers.connectors.pretix.tickets import OfferReader, Position, Ticket
from providers.kit import Stock
from shared.times import real_clock

CATALOGUE_SECONDS = 15
STOCK_SECONDS = 1
UNLIMITED = 1_000_000
T = TypeVar("T")


class Recent(Generic[T]):
    """A value that is read again once it is old. Callers that come together share one reading."""

    def __init__(self, read: Callable[[], T], seconds: float) -> None:
        self._read = read
        self._seconds = seconds
        self._turn = threading.Lock()
        self._forgotten_at = self._begun_at = self._good_until = 0.0

    def get(self) -> T:
        with self._turn:
            now = time.monotonic()
            if now >= self._good_until or self._forgotten_at >= self._begun_at:
                self._value = self._read()
                done = time.monotonic()
                # A slow reading is kept for longer, or each page of one search would start another.
                self._begun_at, self._good_until = now, done + self._seconds + 2 * (done - now)
            return self._value

    def forget(self) -> None:
        """Also spoils a reading that is under way, without waiting for it."""
        self._forgotten_at = time.monotonic()


class Shop:
    def __init__(self, api: Api, provider: str, settings: Settings) -> None:
        self._api = api
        self._provider = provider
        self._settings = settings
        self.catalogue = Recent(self._read_catalogue, CATALOGUE_SECONDS)
        self.stock = Recent(self._read_stock, STOCK_SECONDS)

    def _read_catalogue(self) -> OfferReader:
        api = self._api
        event = api.get(Event, "")
        if event is None:
            raise NoVerdict("has no such event", "Check the address, the organizer and the event.")
        dates: list[Date] = [event]
        if event.has_subevents:
            dates = api.every(Date, "subevents/", active="true", is_public="true", is_future="true")
        items = api.every(Item, "items/", active="true")
        categories = api.every(Category, "categories/") if any(item.category for item in items) else []
        tax_rules = api.every(TaxRule, "taxrules/") if any(item.tax_rule for item in items) else []
        options = api.get(EventSettings, "settings/") or EventSettings()
        return OfferReader(
            self._provider, self._settings, event, options, dates, items, categories, tax_rules
        )

    def _read_stock(self) -> list[Stock]:
        catalogue, now = self.catalogue.get(), real_clock()
        tickets, items = list(catalogue.tickets(now)), {item.id: item for item in catalogue.items}
        quotas: dict[int | None, list[Quota]] = defaultdict(list)
        for quota in self._read_quotas({ticket.position.subevent for ticket in tickets}):
            quotas[quota.subevent].append(quota)
        sold_out = {quota.id for own in quotas.values() for quota in own if quota.available_number == 0}

        def awaits_its_turn(ticket: Ticket) -> bool:
            item, date = ticket.item, ticket.position.subevent
            if item.hidden_if_available and item.hidden_if_available not in sold_out:
                return True
            before = items.get(item.hidden_if_item_available or 0)
            return before is not None and self._is_available(before, date, quotas[date], now)

        return [
            Stock(
                ticket.terms(1),
                # A ticket needs room in every quota that it is in, and is not sold if it is in none.
                min(_room(ticket.position, quotas[ticket.position.subevent]), default=0),
                item=f"product{ticket.item.id}",
                quote=ticket.terms,
            )
            for ticket in tickets
            if not awaits_its_turn(ticket)
        ]

    def _is_available(self, item: Item, date: int | None, quotas: list[Quota], now: datetime) -> bool:
        """As pretix judges an earlier tier: a product that is in no quota never runs out."""
        channel = self._settings.sales_channel
        variations = [
            each.id
            for each in item.variations
            if each.active and each.is_on(channel) and each.is_current(now)
        ]
        positions = [Position(item.id, each, date) for each in (variations if item.variations else [None])]
        return item.is_current(now) and any(all(_room(position, quotas)) for position in positions)

    def _read_quotas(self, dates: set[int | None]) -> list[Quota]:
        if None in dates:
            return self._api.every(Quota, "quotas/", with_availability="true")
        ids = sorted(map(str, dates))
        groups = [",".join(ids[first : first + PAGE_SIZE]) for first in range(0, len(ids), PAGE_SIZE)]
        return [
            quota
            for group in groups
            for quota in self._api.every(Quota, "quotas/", with_availability="true", subevent__in=group)
        ]


def _room(position: Position, quotas: list[Quota]) -> list[int]:
    """What is left in each quota that the position is in."""
    return [
        UNLIMITED if quota.available_number is None else quota.available_number
        for quota in quotas
        if (position.variation in quota.variations if position.variation else position.item in quota.items)
    ]
