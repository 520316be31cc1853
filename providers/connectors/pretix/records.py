"""The fields of pretix's catalogue that decide what is on sale. Its other fields are ignored."""

from datetime import datetime, time
from decimal import Decimal
from zoneinfo import ZoneInfo

from pydantic import AwareDatetime, BaseModel

from shared.models import Json
from shared.times import Zone

Translated = dict[str, str] | str | None


def in_language(text: Translated, language: str) -> str:
    if not isinstance(text, dict):
        return text or ""
    return text.get(language) or text.get("en") or next(filter(None, text.values()), "")


def _within(now: datetime, first: datetime | None, last: datetime | None) -> bool:
    return (first or now) <= now <= (last or now)


class OnChannels(BaseModel):
    all_sales_channels: bool
    limit_sales_channels: list[str]

    def is_on(self, channel: str) -> bool:
        return self.all_sales_channels or channel in self.limit_sales_channels


class Timed(BaseModel):
    available_from: AwareDatetime | None = None
    available_until: AwareDatetime | None = None

    def is_current(self, now: datetime) -> bool:
        return _within(now, self.available_from, self.available_until)


class Override(Timed):
    """What one date changes about a product or a variation."""

    item: int | None = None
    variation: int | None = None
    price: Decimal | None
    disabled: bool


class Date(BaseModel):
    """One date of a series, which pretix calls a subevent."""

    id: int | None = None
    name: Translated
    location: Translated
    date_from: AwareDatetime
    date_to: AwareDatetime | None
    presale_start: AwareDatetime | None
    presale_end: AwareDatetime | None
    seat_category_mapping: dict[str, int]
    item_price_overrides: list[Override] = []
    variation_price_overrides: list[Override] = []

    @property
    def end(self) -> datetime:
        return max(self.date_to or self.date_from, self.date_from)

    def is_selling(self, now: datetime, zone: str) -> bool:
        local = ZoneInfo(zone)
        end_of_day = datetime.combine(self.date_from.astimezone(local), time.max, local)
        return _within(now, self.presale_start, self.presale_end or self.date_to or end_of_day)


class Event(Date, OnChannels):
    """Unless it is a series, an event is its own only date."""

    live: bool
    testmode: bool
    currency: str
    timezone: Zone
    has_subevents: bool

    def is_open(self, now: datetime, channel: str) -> bool:
        return self.live and self.is_on(channel) and _within(now, self.presale_start, self.presale_end)


class Sellable(Timed, OnChannels):
    id: int
    active: bool
    require_approval: bool
    require_membership: bool
    hide_without_voucher: bool

    def is_open(self, now: datetime, channel: str) -> bool:
        restricted = self.require_approval or self.require_membership or self.hide_without_voucher
        return self.active and not restricted and self.is_on(channel) and self.is_current(now)


class Variation(Sellable):
    value: Translated
    default_price: Decimal | None


class AddOn(BaseModel):
    min_count: int


class Item(Sellable):
    name: Translated
    category: int | None
    default_price: Decimal
    tax_rule: int | None
    allow_cancel: bool
    min_per_order: int | None
    max_per_order: int | None
    require_voucher: bool
    require_bundling: bool
    issue_giftcard: bool
    hidden_if_available: int | None = None
    """A quota that must be sold out first."""
    hidden_if_item_available: int | None = None
    """A product that must be sold out first."""
    variations: list[Variation]
    addons: list[AddOn]
    bundles: list[Json]

    @property
    def is_plain(self) -> bool:
        """Whether one position, with nothing else, is a whole purchase."""
        special = self.require_voucher or self.require_bundling or self.issue_giftcard or self.bundles
        return not special and not any(addon.min_count for addon in self.addons)


class Category(BaseModel):
    id: int
    is_addon: bool
    cross_selling_mode: str | None = None

    @property
    def sells_alone(self) -> bool:
        return not self.is_addon and self.cross_selling_mode != "only"


class TaxRule(BaseModel):
    id: int
    rate: Decimal
    price_includes_tax: bool


class Quota(BaseModel):
    id: int
    subevent: int | None
    items: list[int]
    variations: list[int]
    available_number: int | None
    """None means unlimited."""
