"""What providers sell and what they know: the terms that a person approves."""

from datetime import datetime
from itertools import pairwise
from typing import Annotated, Self

from pydantic import BeforeValidator, ConfigDict, Field, model_validator

from shared.canonical import digest
from shared.models import Count, Id, Label, Model, Number, Text
from shared.times import Instant, Zone, format_span
from shared.workdays import Days

MAX_QUANTITY = 10_000
Currency = Annotated[str, Field(pattern=r"^[A-Z]{3}$")]
Amounts = Annotated[dict[Id, Count], Field(max_length=100)]


def _listed(value: object) -> object:
    return [value] if isinstance(value, str) else value


TagValues = Annotated[tuple[Label, ...], Field(min_length=1, max_length=50), BeforeValidator(_listed)]


class Place(Model):
    name: Label
    lat: float = Field(ge=-90, le=90)
    lon: float = Field(ge=-180, le=180)


class FeeStep(Model):
    """From this moment on, cancelling costs this much."""

    model_config = ConfigDict(serialize_by_alias=True, validate_by_name=True)

    since: Instant = Field(alias="from")
    fee: Count


class Offer(Model):
    """One way to settle a need. Two offers are equal exactly when their terms are."""

    provider: Id
    id: Id
    title: Label
    price: Count = Field(description="For the whole quantity, in minor units.")
    currency: Currency
    detail: Text = ""
    quantity: int = Field(default=1, ge=1, le=MAX_QUANTITY)
    start: Instant | None = None
    end: Instant | None = None
    zone: Zone | None = Field(default=None, description="Where it starts, for display.")
    end_zone: Zone | None = Field(default=None, description="Where it ends, if elsewhere.")
    final: bool = Field(default=False, description="A booking cannot be cancelled.")
    cancel_fee: Count = 0
    standing: bool = Field(default=False, description="How things are with no booking. Needs none.")
    loads: Amounts = Field(default_factory=dict, description="Work put on each resource.")
    supplies: Amounts = Field(default_factory=dict, description="Capacity added to each resource.")
    skill: Id | None = Field(default=None, description="What every loaded resource must be able to do.")
    attributes: dict[Id, Number] = Field(default_factory=dict, max_length=100)
    tags: dict[Id, TagValues] = Field(
        default_factory=dict, max_length=50, description="Facts in words, such as a cuisine."
    )
    place: Place | None = None
    end_place: Place | None = Field(default=None, description="Where it ends, if elsewhere.")
    cancel_fees: tuple[FeeStep, ...] = Field(
        default=(), max_length=20, description="Fees that replace `cancel_fee` as time passes."
    )
    final_from: Instant | None = Field(default=None, description="From then on it cannot be cancelled.")

    @model_validator(mode="after")
    def _times_make_sense(self) -> Self:
        if (self.start is None) != (self.end is None):
            raise ValueError("give both start and end, or neither")
        if self.start and self.end and self.end < self.start:
            raise ValueError("end is before start")
        return self

    @model_validator(mode="after")
    def _fees_rise(self) -> Self:
        steps = self.cancel_fees
        if steps and (
            steps[0].fee < self.cancel_fee
            or any(a.since >= b.since or a.fee > b.fee for a, b in pairwise(steps))
        ):
            raise ValueError("cancel_fees must be in order of time, and never fall")
        return self

    def fee_at(self, moment: datetime) -> int:
        return max((step.fee for step in self.cancel_fees if step.since <= moment), default=self.cancel_fee)

    def is_final_at(self, moment: datetime) -> bool:
        return self.final or (self.final_from is not None and self.final_from <= moment)

    @property
    def has_cancellation_terms(self) -> bool:
        return bool(self.final or self.cancel_fee or self.cancel_fees or self.final_from)

    def has_started(self, moment: datetime) -> bool:
        return not self.standing and self.start is not None and self.start <= moment

    @property
    def key(self) -> tuple[str, str]:
        return self.provider, self.id

    def terms_hash(self) -> str:
        # Defaults are left out, so a new optional field does not change the hash of stored terms.
        return digest(self.model_dump(mode="json", exclude_defaults=True))

    def when(self, default_zone: str) -> str:
        if self.start is None or self.end is None:
            return ""
        return format_span(self.start, self.end, self.zone or default_zone, self.end_zone)


class Listing(Model):
    """An offer as a search returns it. Stock is not part of the terms."""

    terms: Offer
    available: Count = Field(description="Units left.")


class Query(Model):
    """What a need asks a provider for."""

    item: Id | None = Field(default=None, description="One kind of thing among those the provider sells.")
    earliest: Instant | None = Field(default=None, description="Offers start at or after this.")
    latest: Instant | None = Field(default=None, description="Offers end at or before this.")
    quantity: int = Field(
        default=1, ge=1, le=MAX_QUANTITY, description="Units wanted; prices cover all of them."
    )


class Resource(Model):
    """A fact that checks rely on: a person or pool, how much it can carry and what it can do."""

    id: Id
    label: Label
    capacity: Count
    skills: tuple[Id, ...] = Field(default=(), max_length=100)
    absent: bool = Field(default=False, description="An absent resource can carry nothing.")
    person: bool = Field(default=True, description="False for a pool, such as contractor days or funds.")
    away: tuple[Days, ...] = Field(default=(), max_length=1000, description="Days on which it does no work.")
    weekly: bool = Field(default=False, description="Its capacity is for a week, and is checked in each.")
    pays: bool = Field(
        default=False, description="Its load is all that a plan spends, fees too, in whole units of money."
    )
