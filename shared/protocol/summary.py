"""What a provider sells, in brief: enough to write a query and rules without seeing every offer."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date, datetime
from itertools import islice
from typing import Annotated, Self
from zoneinfo import ZoneInfo

from pydantic import Field

from shared.models import Count, Id, Label, Model, Number, Text
from shared.protocol.offers import Currency, Offer
from shared.times import Zone

OFFER_SUMMARY = "offer_summary"
"""The capability of a provider that answers describe_offers."""
MAX_ITEMS = 200
MAX_NAMES = 50


class Range(Model):
    min: Number
    max: Number

    @classmethod
    def of(cls, numbers: Sequence[int]) -> Self:
        return cls(min=min(numbers), max=max(numbers))


class OfferSummary(Model):
    """`data` of describe_offers. Its lists may be cut short, so it advises and never refuses."""

    about: Label = ""
    note: Text = Field(default="", description="How to ask, such as what a query's dates mean here.")
    items: tuple[Id, ...] = Field(default=(), max_length=MAX_ITEMS, description="For a query's `item`.")
    examples: tuple[Label, ...] = Field(default=(), max_length=5, description="Titles of some offers.")
    first_day: date | None = None
    last_day: date | None = None
    zones: tuple[Zone, ...] = Field(default=(), max_length=MAX_NAMES)
    prices: dict[Currency, Range] = Field(default={}, max_length=MAX_NAMES, description="Of one unit.")
    unit: Label = Field(default="", description="What a quantity of 1 is, such as “a seat”.")
    most_units: Count = Field(default=0, description="The largest quantity that any one offer has.")
    tags: dict[Id, Annotated[tuple[Label, ...], Field(max_length=MAX_NAMES)]] = Field(
        default={}, max_length=MAX_NAMES
    )
    attributes: dict[Id, Range] = Field(default={}, max_length=MAX_NAMES)


def summarise(
    offers: Sequence[Offer], units: Iterable[int], items: Iterable[str | None] = ()
) -> OfferSummary:
    """`offers` are for one unit each."""
    prices: dict[str, list[int]] = defaultdict(list)
    attributes: dict[str, list[int]] = defaultdict(list)
    tags: dict[str, list[str]] = defaultdict(list)
    for offer in offers:
        prices[offer.currency].append(offer.price)
        for name, number in offer.attributes.items():
            attributes[name].append(number)
        for name, values in offer.tags.items():
            tags[name] += values
    days = [_day(offer.start, offer.zone) for offer in offers if offer.start]
    return OfferSummary(
        items=_distinct(items, MAX_ITEMS),
        examples=_distinct((offer.title for offer in offers), 5),
        first_day=min(days, default=None),
        last_day=max(days, default=None),
        zones=_distinct(offer.zone for offer in offers),
        prices={name: Range.of(prices[name]) for name in _distinct(prices)},
        most_units=max(units, default=0),
        tags={name: _distinct(tags[name]) for name in _distinct(tags)},
        attributes={name: Range.of(attributes[name]) for name in _distinct(attributes)},
    )


def _distinct(names: Iterable[str | None], most: int = MAX_NAMES) -> tuple[str, ...]:
    return tuple(islice(filter(None, dict.fromkeys(names)), most))


def _day(moment: datetime, zone: str | None) -> date:
    return (moment.astimezone(ZoneInfo(zone)) if zone else moment).date()
