"""What a receipt says at a glance. It holds no ref and no mandate, so an agent may read it."""

from typing import Literal

from coordinator.domain.events.recording import Outcome
from shared.journal.approvals import Ending, How
from shared.journal.entries import Actor
from shared.models import Model
from shared.protocol.messages import Action
from shared.times import Instant, Zone, format_span

SetbackKind = Literal["refused", "terms_changed", "unanswered", "by_hand", "released", "withdrawn", "changed"]


class Item(Model):
    """One line of the itinerary."""

    need: str
    label: str
    status: Literal[
        "booked",
        "cancelling",
        "surplus",
        "cancelled",
        "unknown",
        "standing",
        "withdrawn",
        "changed",
        "awaited",
    ]
    """`surplus` was replaced but is not cancelled yet; `standing` is how things are with no booking."""
    provider: str
    offer: str
    title: str
    detail: str
    quantity: int
    start: Instant | None
    end: Instant | None
    zone: Zone
    end_zone: Zone | None
    price: int
    final: bool
    cancel_fee: int
    """This and `final` are as of the receipt's last entry."""
    rises_at: Instant | None = None
    """When cancelling next costs more, or stops being possible."""
    on_word: bool = False
    """Its status is the person's word, which its provider has not signed."""
    by_hand: bool = False
    """The person books and cancels it themselves, so all that is known of it is their word."""
    terms_unknown: bool = False
    """It was adopted without its terms. `price`, `final` and `cancel_fee` say nothing, and totals lack it."""
    fee_paid: int
    number: int | None
    """The entry that planned its reservation."""
    approval: int | None
    """The number of the approval that it was booked under."""
    confirmation: str | None = None
    adopted: bool
    """It was found at the provider after the journal had lost the entries that led to it."""

    @property
    def when(self) -> str:
        return format_span(self.start, self.end, self.zone, self.end_zone) if self.start and self.end else ""


class Gap(Model):
    """A required need that has no booking."""

    need: str
    label: str
    by_choice: bool


class Unfinished(Model):
    """A booking that stands, although the person approved changing or cancelling it."""

    need: str
    label: str
    number: int
    """The booking's."""


class Totals(Model):
    currency: str
    already_spent: int
    bookings: int
    fees: int
    refunds: int
    total: int


class Decision(Model):
    """One request for approval, and what came of it."""

    number: int
    proposal: str
    fingerprint: str
    total: int
    steps: int
    asked_by: Actor
    asker: str | None = None
    """The person who asked, or whose `agent` did. Format 1 names nobody."""
    agent: str | None = None
    approvers: tuple[str, ...] = ()
    how: How | None = None
    granted_at: Instant | None = None
    committed_by: Actor | None = None
    outcome: Literal["open", "granted", "committing", "committed", "partial"] | Ending = "open"
    reason: str = ""
    all_or_nothing: bool = False
    rolled_back: bool = False


class Recovery(Model):
    """The signed answer with which the step that had gone wrong came right."""

    entry: int
    at: Instant
    title: str
    approval: int


class Setback(Model):
    entry: int
    at: Instant
    need: str
    label: str
    provider: str
    title: str
    price: int
    action: Action
    approval: int
    kind: SetbackKind
    causes: tuple[str, ...]
    """In the words that the journal recorded at the time."""
    new_price: int | None = None
    """What the provider asked in place of `price`."""
    recovery: Recovery | None = None
    settled_by_hand: bool = False
    accepted: bool = False
    """The person chose to keep things as this left them."""


class Settlement(Model):
    """The person's word: on an unknown step, or on one that they carried out themselves."""

    entry: int
    at: Instant
    need: str
    label: str
    provider: str
    title: str
    booked: bool
    reason: str
    how: How
    provider_says_booked: bool | None = None
    """What its provider has signed since, if anything."""
    recorded: Outcome | None = None
    """Set for a step by hand, about which no provider is asked."""
    confirmation: str = ""


class Provider(Model):
    title: str
    simulated: bool


class Facts(Model):
    """Verification derives these again from the entries, so they hold no wording that code generates."""

    workspace: str
    title: str
    timezone: Zone
    as_of: Instant
    providers: dict[str, Provider]
    itinerary: tuple[Item, ...]
    gaps: tuple[Gap, ...]
    troubles: tuple[Unfinished, ...]
    totals: Totals
    approvals: tuple[Decision, ...]
    setbacks: tuple[Setback, ...]
    settlements: tuple[Settlement, ...]
    private_until: Instant | None
    """Until then the entries name a live hold or mandate, which whoever reads them could use."""


class Line(Model):
    entry: int
    at: Instant
    actor: Actor
    person: str | None = None
    agent: str | None = None
    text: str


class Summary(Facts):
    """The signature alone covers the wording, which a later release is free to change."""

    headline: str
    timeline: tuple[Line, ...]
