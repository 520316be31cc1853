"""The wire protocol between the coordinator and a provider: inputs, answers and signed claims."""

from datetime import datetime
from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, model_validator

from shared.models import Count, Id, Label, Model, Text
from shared.protocol.offers import MAX_QUANTITY, Listing, Offer, Query, Resource
from shared.protocol.signing import Claims, Token
from shared.times import Instant

MANIFEST_PATH = "/.well-known/planpact.json"
HOLD_SECONDS = 15 * 60
MAX_SKEW_SECONDS = 30
MAX_PAGE = 200
MAX_NONCE = 64
MAX_DETAILS = 20
MAX_REPLY_BYTES = 2**20

RefStatus = Literal["none", "held", "pending", "confirmed", "expired", "released", "cancelled"]
Action = Literal["confirm", "cancel"]
Guarantee = Literal["held", "unheld", "at_most_once", "by_hand"]
"""What a provider can promise of a booking, strongest first."""
Ref = Annotated[
    str,
    Field(pattern=r"^[A-Za-z0-9_-]{16,64}$", description="Unguessable key of one reservation."),
]

Epoch = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,64}$")]
"""A provider whose record of fences can be restored draws a new one whenever it starts."""

FAULTS = {
    "slot-lost": "The hold lapses and another customer takes the slot.",
    "hold-expired": "The hold lapses; the slot stays free.",
    "price-changed": "The hold lapses and the price goes up.",
    "rejected": "The provider declines the booking.",
    "error": "The provider answers 500 before doing the work.",
    "reply-lost": "The work is done but no answer comes back.",
    "late": "The request lands after the caller has given up.",
    "slow": "The answer takes a few seconds.",
    "rate-limited": "The provider answers 429 and asks the caller to wait.",
    "down": "The provider stops answering for a while.",
    "garbled": "The work is done but the answer is nonsense.",
    "cancel-fails": "The provider declines the next cancellation.",
    "provider-cancels": "The provider withdraws its latest booking, at once.",
    "provider-moves": "The provider moves its latest booking to the next day, at once.",
}
AT_ONCE = frozenset({"provider-cancels", "provider-moves"})
"""These faults strike a confirmed booking. The others wait for a call."""

# Capabilities: what a manifest may declare. A provider is sent nothing that it has not declared.
DETAILS = "details"
"""confirm_hold takes the `details` that the manifest asks for."""
KEY_AUDIENCE = "key-audience"
"""A mandate's audience names the provider's key too."""
CANCEL_TERMS = "cancel-terms"
"""cancel_booking takes the booking's `terms`, for a provider that has lost its own copy."""
RELEASE_MANDATED = "release-mandated"
"""release_hold is told if the ref may have been booked, for a provider that cannot look that up."""


Details = Annotated[dict[Id, Text], Field(max_length=MAX_DETAILS)]
"""Who a booking is for: `name`, `email`, `phone`, `address`, and whatever else a provider asks."""


def _is_absent(value: object) -> bool:
    """What protocol 1 lacks is left out while unused, since its speakers refuse unknown fields."""
    return not value


class DetailField(Model):
    type: Literal["string"] = "string"
    title: Label = ""
    format: Literal["email"] | None = Field(default=None, exclude_if=_is_absent)


class DetailsSchema(Model):
    """The details that a provider asks for, as a small JSON Schema."""

    type: Literal["object"] = "object"
    properties: dict[Id, DetailField] = Field(max_length=20)
    required: tuple[Id, ...] = Field(default=(), max_length=20)

    @model_validator(mode="after")
    def _requires_only_what_it_asks(self) -> Self:
        if unknown := set(self.required) - set(self.properties):
            raise ValueError(f"required names {', '.join(sorted(unknown))}, which properties lacks")
        return self

    @classmethod
    def of(cls, *required: str, optional: tuple[str, ...] = ()) -> Self:
        """Fields by name alone, such as `DetailsSchema.of("name", optional=("phone",))`."""
        properties = {
            name: DetailField(
                title=name.replace("_", " ").capitalize(), format="email" if name == "email" else None
            )
            for name in (*required, *optional)
        }
        return cls(properties=properties, required=required)


class Manifest(Model):
    """Served by every site at MANIFEST_PATH."""

    protocol: Literal[1, 2] = 1
    name: Id
    title: Label
    key: str = Field(max_length=43, description="Ed25519 public key, as a JWK's `x`.")
    capabilities: tuple[Id, ...] = Field(
        default=(), max_length=20, exclude_if=_is_absent, description="Additions to protocol 1 that it takes."
    )
    details: DetailsSchema | None = Field(
        default=None, exclude_if=_is_absent, description="With the capability `details`."
    )
    guarantee: Guarantee = Field(
        default="held",
        exclude_if=lambda value: value == "held",
        description="Where it cannot both hold an offer and book it exactly once.",
    )
    watched: bool = Field(
        default=True,
        exclude_if=bool,
        description="False where get_status can only repeat that a booking was once made.",
    )


class Request(Model):
    nonce: str | None = Field(
        default=None, max_length=MAX_NONCE, description="Send one to get a signed answer."
    )


class SearchOffers(Request):
    query: Query = Field(default=Query(), description="What to look for.")
    offset: int = Field(default=0, ge=0, le=10**6, description="From `next_offset` of the page before.")
    limit: int = Field(default=3, ge=1, le=MAX_PAGE, description="Offers on this page.")
    holding: tuple[Ref, ...] = Field(
        default=(), max_length=1000, description="What these refs hold counts as free."
    )


class ByRef(Request):
    ref: Ref


class HoldOffer(ByRef):
    offer: Id = Field(description="An offer's id from search_offers.")
    quantity: int = Field(default=1, ge=1, le=MAX_QUANTITY, description="Units to hold.")


class WithMandate(ByRef):
    mandate: Token = Field(description="The coordinator's signed statement that a person approved this.")


class ReleaseHold(ByRef):
    mandated: bool = Field(default=False, description="A mandate has gone out for this ref.")
    epoch: Epoch | None = Field(
        default=None, description="The latest mandate's, or one signed with `pending`."
    )


class ConfirmHold(WithMandate):
    details: Details = Field(default={}, description="Who it is for. The mandate holds their digest.")


class CancelBooking(WithMandate):
    terms: Offer | None = Field(default=None, description="The booking's terms. The mandate has their hash.")


class OfferPage(Model):
    """`data` of search_offers."""

    offers: tuple[Listing, ...] = Field(max_length=MAX_PAGE)
    next_offset: int | None = None


class Facts(Model):
    """`data` of get_facts."""

    resources: tuple[Resource, ...] = Field(max_length=1000)


def audience(name: str, key: str) -> str:
    """With KEY_AUDIENCE. No name has this form, so a provider that expects its bare name refuses it too."""
    return f"{name}#{key}"


class Mandate(Claims):
    """The coordinator's statement that one step was approved."""

    typ: ClassVar[str] = "planpact-mandate"

    approval: str
    fingerprint: str
    action: Action
    audience: str = Field(description="The provider's name, or `name#key` with `key-audience`.")
    sandbox: str | None
    ref: str
    terms_hash: str
    fee: Count = Field(description="The most that a cancellation may cost. 0 to confirm.")
    expires_at: Instant
    details: str | None = Field(
        default=None, exclude_if=_is_absent, description="Digest of the details, if any are sent."
    )
    epoch: Epoch | None = Field(
        default=None, exclude_if=_is_absent, description="To confirm: the provider's, if it has signed one."
    )


class Answer(Claims):
    """A provider's statement about one request, in the envelope's `signature`. Refusals carry one too."""

    typ: ClassVar[str] = "planpact-answer"

    provider: str
    sandbox: str | None
    tool: str
    nonce: str
    request: str = Field(description="Digest of the arguments as sent, so a relay cannot alter them.")
    at: Instant = Field(description="The provider's time, read in the transaction that found `status`.")
    refusal: Id | None = Field(default=None, description="The envelope's error code.")
    reason: Label | None = Field(default=None, description="The refusal in words, for the person to read.")
    data: str | None = Field(default=None, description="Digest of `data`, from the tools that take no ref.")
    ref: str | None = None
    status: RefStatus | None = Field(default=None, description="Of the ref, after this call.")
    terms_hash: str | None = None
    held_until: Instant | None = None
    fee: Count | None = Field(default=None, description="What the cancellation cost.")
    confirmation: Label | None = Field(
        default=None, exclude_if=_is_absent, description="The provider's own code for the booking."
    )
    epoch: Epoch | None = Field(
        default=None,
        exclude_if=_is_absent,
        description="With `held` or `pending`: the provider's present one.",
    )

    def excess_skew(self, sent: datetime, received: datetime) -> int:
        """Seconds that its clock is certainly ahead of the caller's, or 0 if that is within the bound."""
        seconds = (self.at - min(max(self.at, sent), received)).total_seconds()
        return round(seconds) if abs(seconds) > MAX_SKEW_SECONDS else 0


class Nudge(Model):
    """Posted to the coordinator's /nudge. Only a hint: the signed look-up decides."""

    provider: Id
    ref: Ref


class Ticket(Claims):
    """The coordinator lets the bearer in: to a site's controls, or to its list of bookings."""

    typ: ClassVar[str] = "planpact-ticket"

    purpose: Literal["control", "list"]
    audience: str
    expires_at: Instant
