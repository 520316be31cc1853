"""The parts of OCTO's objects that matter here. Suppliers send much more."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel


class Record(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, frozen=True)


class Named(Record):
    id: str
    internal_name: str
    title: str | None = None

    @property
    def name(self) -> str:
        return self.title or self.internal_name


class Restrictions(Record):
    """Of an option or a unit."""

    min_units: int | None = None
    max_units: int | None = None
    min_quantity: int | None = None
    max_quantity: int | None = None
    accompanied_by: tuple[str, ...] = ()

    def allow(self, quantity: int) -> bool:
        least, most = self.min_units or self.min_quantity, self.max_units or self.max_quantity
        return (least or 0) <= quantity <= (most or quantity)


class Unit(Named):
    type: str
    restrictions: Restrictions
    required_contact_fields: tuple[str, ...] = ()


class Option(Named):
    cancellation_cutoff_amount: int
    cancellation_cutoff_unit: Literal["minute", "hour", "day"]
    required_contact_fields: tuple[str, ...]
    restrictions: Restrictions
    units: tuple[Unit, ...]


class Product(Named):
    time_zone: str | None = None
    options: tuple[Option, ...]


class Pricing(Record):
    retail: int
    currency: str
    currency_precision: int = Field(ge=0, le=12)


class OpeningHours(Record):
    opens: str = Field(alias="from")
    to: str


class Availability(Record):
    id: str
    local_date_time_start: datetime
    local_date_time_end: datetime
    utc_cutoff_at: datetime
    all_day: bool
    available: bool
    vacancies: int | None = None
    max_units: int | None = None
    opening_hours: tuple[OpeningHours, ...] = ()
    pricing: Pricing | None = None


class Booking(Record):
    status: Literal["ON_HOLD", "CONFIRMED", "EXPIRED", "CANCELLED", "REDEEMED", "PENDING", "REJECTED"]
    supplier_reference: str | None = None
    utc_confirmed_at: datetime | None = None
    cancellable: bool
    availability: Availability | None = None
    pricing: Pricing | None = None

    @property
    def stands(self) -> bool:
        return self.status in ("CONFIRMED", "REDEEMED")

    @property
    def is_over(self) -> bool:
        return self.status in ("EXPIRED", "CANCELLED", "REJECTED")


class Supplier(Record):
    name: str


class Error(Record):
    error: str
    error_message: str = ""
