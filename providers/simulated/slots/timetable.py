"""A shop's offers as of one day: which of them a query means, and how many units each has."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import date, datetime, timedelta
from decimal import Decimal
from functools import cached_property, lru_cache
from itertools import islice

from providers.kit.stock import Stock, summary_of
from providers.simulated.slots.dated import MOST_ABOVE_LEAST_PRICE, Dated, offer_of, price_on
from providers.simulated.slots.lines import Line
from providers.simulated.slots.shop import Shop, Slot
from shared.protocol.offers import Offer, Query
from shared.protocol.summary import OfferSummary, Range
from shared.refusal import Refusal

DAYS_ON_SALE = 366
MAX_NIGHTS = 90
MAX_OFFERS = 2000
Taken = Mapping[str, int]
"""The units that are gone from each pool."""

_DAY = timedelta(1)


class Timetable:
    def __init__(self, shop: Shop, provider: str, today: date) -> None:
        self.shop, self.provider, self.today = shop, provider, today
        self.last_day = today + timedelta(DAYS_ON_SALE)
        self.lines = {line.id: line for line in shop.lines}
        self._featured = {
            slot.id: Stock(shop.offer(provider, slot, today), slot.units, slot.item, slot.shares)
            for slot in shop.offers
        }
        # A featured offer with a line's id is that line on one date: one price, and one stock.
        self._dated = {slot.id: self._date_of(slot) for slot in shop.offers if slot.id in self.lines}
        self._slots = {self._dated[slot.id]: slot for slot in shop.offers if slot.id in self._dated}

    def search(self, query: Query, taken: Taken) -> list[Stock]:
        """Units are net of other stays that overlap. What a pool itself has lost is still to come off."""
        if not self.lines or self._means_featured(query):
            return self._less_overlaps(list(self._featured.values()), taken)
        wanted = list(islice(self._wanted(query), MAX_OFFERS + 1))
        if len(wanted) > MAX_OFFERS:
            advice = "Name an item, or ask for fewer days."
            raise Refusal("too_many_offers", f"That query has over {MAX_OFFERS:,} offers. {advice}", advice)
        wanted.sort(key=lambda one: (one.day, self.lines[one.line].start))
        featured = {each.pool: each for each in self._featured.values() if self._is_asked_for(each, query)}
        dated = [each for one in wanted if (each := self._stock(one, query.item)).pool not in featured]
        return self._less_overlaps([*featured.values(), *dated], taken)

    def find(self, offer_id: str, taken: Taken) -> Stock | None:
        if offer_id in self._featured:
            return self._less_overlaps([self._featured[offer_id]], taken)[0]
        dated = Dated.parse(offer_id)
        return self._less_overlaps([self._stock(dated)], taken)[0] if dated and self._sells(dated) else None

    @cached_property
    def summary(self) -> OfferSummary:
        shop, night = self.shop, int(self.shop.stays)
        stock = [self._stock(Dated(line.id, self.today, night)) for line in shop.lines]
        found = summary_of(stock or list(self._featured.values()))
        said = {"about": shop.look.tagline, "unit": shop.unit, "note": shop.note}
        if not shop.lines:
            return OfferSummary.model_validate(dict(found) | said)
        least = [shop.minor(line.price) for line in shop.lines]
        prices = Range(min=int(min(least)), max=int(max(least) * (1 + MOST_ABOVE_LEAST_PRICE)))
        whole_year = {"prices": {shop.currency: prices}, "first_day": self.today, "last_day": self.last_day}
        return OfferSummary.model_validate(dict(found) | said | whole_year)

    def _means_featured(self, query: Query) -> bool:
        items = {item for each in self._featured.values() for item in (None, each.item)}
        return not (query.earliest or query.latest) and query.item in items

    def _date_of(self, slot: Slot) -> Dated:
        nights = (slot.end_day or slot.day) - slot.day if self.shop.stays else 0
        return Dated(slot.id, self.today + timedelta(slot.day), nights)

    def _sells(self, dated: Dated) -> bool:
        line = self.lines.get(dated.line)
        is_whole = bool(dated.nights) == self.shop.stays and dated.nights <= MAX_NIGHTS
        return bool(
            line and is_whole and self.today <= dated.day <= self.last_day and line.is_open_on(dated.day)
        )

    def _wanted(self, query: Query) -> Iterator[Dated]:
        for line in self.shop.lines:
            if query.item in (None, line.item, line.also):
                yield from filter(self._sells, self._dates(line, query))

    def _dates(self, line: Line, query: Query) -> list[Dated]:
        usual, night = timedelta(self.shop.usual_days), int(self.shop.stays)
        first = self._first_day(line, query.earliest) if query.earliest else None
        last = self._last_day(line, query.latest, night) if query.latest else None
        first = first or (max(last - usual + _DAY, self.today) if last else self.today)
        days = ((last or first + usual - _DAY) - first).days + 1
        if not self.shop.stays:
            dates = [Dated(line.id, first + timedelta(later)) for later in range(min(days, DAYS_ON_SALE + 1))]
        elif days > MAX_NIGHTS and first <= self.last_day:
            advice = "Give the check-in as earliest and the check-out as latest."
            raise Refusal("invalid_input", f"A stay has at most {MAX_NIGHTS} nights. {advice}", advice)
        else:
            dates = [Dated(line.id, first, days)] if days > 0 else []
        featured = self._dated.get(line.id)
        is_open_ended = not (query.earliest and query.latest)
        return [*dates, featured] if featured and is_open_ended and featured not in dates else dates

    def _near(self, moment: datetime) -> date:
        """Its date, give or take a zone, and never so far out that arithmetic on it could overflow."""
        return min(max(moment.date(), self.today - 3 * _DAY), self.last_day + (MAX_NIGHTS + 5) * _DAY)

    def _first_day(self, line: Line, earliest: datetime) -> date:
        days = [self._near(earliest) + shift * _DAY for shift in range(-2, 3)]
        return max(self.today, next((day for day in days if line.starts_on(day) >= earliest), days[-1]))

    def _last_day(self, line: Line, latest: datetime, night: int) -> date:
        days = [self._near(latest) - shift * _DAY for shift in range(-2, 5)]
        return next((day for day in days if line.ends_after(day, night) <= latest), days[-1])

    def _is_asked_for(self, featured: Stock, query: Query) -> bool:
        """By its own item. With both dates given, a stay must also fill them."""
        start, end = featured.offer.start, featured.offer.end
        if not featured.item or featured.item != query.item:
            return False
        if start and end and query.earliest and query.latest and self.shop.stays:
            return timedelta(0) <= start - query.earliest < _DAY and timedelta(0) <= query.latest - end < _DAY
        return True

    def _stock(self, dated: Dated, item: str | None = None) -> Stock:
        line, slot = self.lines[dated.line], self._slots.get(dated)
        offer = _offer(self, dated, slot.price if slot else None)
        return Stock(offer, slot.units if slot else line.units, item or line.item, slot.id if slot else None)

    def _less_overlaps(self, stock: list[Stock], taken: Taken) -> list[Stock]:
        if not self.shop.stays:
            return stock
        occupied: dict[str, Counter[date]] = defaultdict(Counter)
        for pool, units in taken.items():
            if stay := self._stay_of(pool):
                occupied[stay.line].update(dict.fromkeys(stay.days, units))

        def net(entry: Stock) -> Stock:
            stay = self._stay_of(entry.pool)
            if stay is None:
                return entry
            fullest = max(occupied[stay.line][night] for night in stay.days)
            return replace(entry, units=entry.units - fullest + taken.get(entry.pool, 0))

        return [net(entry) for entry in stock]

    def _stay_of(self, pool: str) -> Dated | None:
        return self._dated.get(pool) or Dated.parse(pool)


@lru_cache(maxsize=MAX_OFFERS)  # Every page of a search asks for the same offers again.
def _offer(timetable: Timetable, dated: Dated, price: Decimal | None) -> Offer:
    shop, line = timetable.shop, timetable.lines[dated.line]
    price = price or sum((price_on(shop, line, day) for day in dated.days), Decimal(0))
    return offer_of(shop, timetable.provider, line, dated, price)
