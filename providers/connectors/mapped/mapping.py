"""The tables of a mapping file, and what they let the connector promise."""

import re
from collections.abc import Iterator
from typing import Annotated, ClassVar, Self

from pydantic import Field, JsonValue, SecretStr, model_validator

from providers.connectors.kind import ConnectorSettings
from providers.connectors.mapped.picking import Conditions, Pick
from providers.connectors.mapped.templates import names_in
from shared.models import Id, Model
from shared.protocol.messages import DetailsSchema, Guarantee
from shared.protocol.offers import Currency
from shared.times import Zone

HeaderName = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,80}$")]
Headers = dict[HeaderName, Annotated[str, Field(pattern=r"^[^\x00-\x1f\x7f]*$")]]
REFUSALS = (400, 402, 404, 409, 410, 422)
_TERMS = ("ref", "offer", "quantity", "start", "end", "price", "price_minor", "currency")
_DETAIL = re.compile(r"details\.(\w{1,80})(\??)")


class Call(Model):
    may_use: ClassVar[tuple[str, ...]]

    call: str = Field(min_length=1, max_length=500)
    """`GET /slots`, or the name of an MCP tool."""
    query: dict[str, str | int | bool] = Field(default_factory=dict)
    headers: Headers = Field(default_factory=dict)
    body: JsonValue = None
    arguments: dict[str, JsonValue] = Field(default_factory=dict)
    unknown: Conditions = (202,)

    @property
    def uses(self) -> set[str]:
        return set(names_in([self.call, self.query, self.headers, self.body, self.arguments]))

    @model_validator(mode="after")
    def _uses_known_names(self) -> Self:
        for name in sorted(self.uses):
            if name not in self.may_use and not ("details.NAME" in self.may_use and _DETAIL.fullmatch(name)):
                raise ValueError(f"{{{name[:60]}}} is not known here; use one of {', '.join(self.may_use)}")
        return self


class OfferFields(Model):
    id: Pick
    title: Pick
    price: Pick | None = None
    price_minor: Pick | None = None
    currency: Pick | None = None
    start: Pick | None = None
    end: Pick | None = None
    minutes: Pick | None = None
    units: Pick | None = None
    item: Pick | None = None
    detail: Pick | None = None
    cancel_fee: Pick | None = None
    final: Pick | None = None
    tags: dict[Id, Pick] = Field(default_factory=dict)
    attributes: dict[Id, Pick] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if bool(self.price) == bool(self.price_minor):
            raise ValueError("give either price or price_minor")
        if bool(self.end) + bool(self.minutes) != bool(self.start):
            raise ValueError("start goes with either end or minutes")
        return self


class Search(Call):
    may_use = ("item", "quantity", "earliest", "latest", "first_day", "last_day", "day", "page")

    offers: Pick = "@"
    offer: OfferFields
    next: Pick | None = None
    first_page: int | None = None
    days_ahead: int = Field(default=30, ge=1, le=366)


class Write(Call):
    declined: Conditions = REFUSALS
    reason: Pick | None = None


class Book(Write):
    may_use = (*_TERMS, "confirmation", "details.NAME")

    confirmation: Pick | None = None
    idempotent: bool = False


class Hold(Write):
    may_use = (*_TERMS, "until")


class Cancel(Write):
    may_use: ClassVar[tuple[str, ...]] = (*_TERMS, "confirmation")

    missing: Conditions = ()


class Release(Cancel):
    may_use = ("ref", "confirmation")


class Find(Call):
    may_use = ("ref", "confirmation")

    booking: Pick = "@"
    ref: Pick | None = None
    confirmation: Pick | None = None
    confirmed: Pick | None = None
    cancelled: Pick | None = None
    held: Pick | None = None
    offer: Pick | None = None
    """What was booked, in the form of a search's entry."""
    quantity: Pick | None = None
    start: Pick | None = None
    end: Pick | None = None
    missing: Conditions = ()


class Mapping(ConnectorSettings):
    token: SecretStr | None = None
    token_header: HeaderName | None = None
    token_prefix: str | None = Field(default=None, pattern=r"^[!-~]*$")
    username: str | None = Field(default=None, pattern=r"^[^:]*$")
    password: SecretStr | None = None
    headers: Headers = Field(default_factory=dict)
    timezone: Zone
    currency: Currency | None = None
    timeout_seconds: float = Field(default=10, gt=0, le=60)
    lag_seconds: float = Field(default=30, ge=0, le=3600)
    search: Search
    book: Book
    find: Find | None = None
    cancel: Cancel | None = None
    hold: Hold | None = None
    release: Release | None = None

    def calls(self) -> Iterator[tuple[str, Call]]:
        return ((key, value) for key, value in self if isinstance(value, Call))

    @property
    def finds_by_ref(self) -> bool:
        return bool(self.find and "ref" in self.find.uses)

    @property
    def is_idempotent(self) -> bool:
        keys = [
            value for name, value in self.book.headers.items() if name.lower().endswith("idempotency-key")
        ]
        return self.book.idempotent or "ref" in names_in(keys)

    @property
    def guarantee(self) -> Guarantee:
        if self.hold:
            return "held"
        return "unheld" if self.finds_by_ref or self.is_idempotent else "at_most_once"

    @property
    def details(self) -> DetailsSchema | None:
        asked = [found for name in sorted(self.book.uses) if (found := _DETAIL.fullmatch(name))]
        required = [each[1] for each in asked if not each[2]]
        optional = tuple(each[1] for each in asked if each[1] not in required)
        return DetailsSchema.of(*required, optional=optional) if asked else None

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        for is_wrong, why in self._mistakes():
            if is_wrong:
                raise ValueError(why)
        return self

    def _mistakes(self) -> Iterator[tuple[object, str]]:
        book, find, hold = self.book, self.find, self.hold
        yield (self.username is None) != (self.password is None), "username: goes with password_env"
        yield self.token and self.password, "token_env: give either this or password_env"
        for key, headers in (("", self.headers), *((f"{key}.", each.headers) for key, each in self.calls())):
            is_secret = "authorization" in map(str.lower, headers)
            yield is_secret, f"{key}headers: a secret is named, never written; use token_env"
        yield not (self.currency or self.search.offer.currency), 'currency: give one, such as "EUR"'
        yield (
            "page" in self.search.uses and not self.search.next,
            "search.next: say how to find the next {page}",
        )
        yield bool(hold) != bool(self.release), "hold: give both [hold] and [release], or neither"
        yield book.idempotent and "ref" not in book.uses, "book.idempotent: the call must send {ref}"
        if find:
            yield len(find.uses) != 1, "find: the call must use either {ref} or {confirmation}"
            is_counted = "quantity" in (hold or book).uses
            yield find.offer and is_counted and not find.quantity, "find.quantity: say how many were booked"
        if self.finds_by_ref:
            sent = "ref" in (hold or book).uses
            yield not sent, f"{'hold' if hold else 'book'}: the call must send {{ref}}, for [find] to find it"
            needs_code = any("confirmation" in each.uses for _, each in self.calls())
            yield needs_code and find and not find.confirmation, "find.confirmation: say where the code is"
        else:
            yield hold, "hold: needs a [find] that looks up by {ref}"
            yield not book.confirmation, "book.confirmation: say where the code is in the reply"
        yield hold and find and not find.held, "find.held: say how to tell a hold from a booking"
        yield not hold and "confirmation" in book.uses, "book: {confirmation} is known only after a [hold]"
        for key, each in (("cancel", self.cancel), ("release", self.release), ("book", hold and book)):
            yield (
                each and not each.uses & {"ref", "confirmation"},
                f"{key}: the call must send {{ref}} or {{confirmation}}",
            )
