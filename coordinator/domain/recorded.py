"""What a workspace's entries have recorded. `workspace.py` works out what follows from it."""

from dataclasses import dataclass, field
from datetime import UTC, datetime, time
from typing import Literal, NamedTuple

from coordinator.domain.cancellation import AT_FIRST, Cancellation, cancellation_at
from coordinator.domain.conditions import Choices
from coordinator.domain.impasse import Impasse
from coordinator.domain.plan import Basis, Plan, Step
from coordinator.domain.reservation import Reservation, Route
from coordinator.domain.rules import AnyRule
from coordinator.domain.scarcity import Scarcity
from coordinator.domain.scenario import Need, Scenario
from coordinator.domain.spending import Endorsement, Limit
from shared.journal.approvals import Approving
from shared.journal.drafts import Draft
from shared.journal.entries import Actor
from shared.journal.events import Stamp
from shared.journal.locks import Locking
from shared.models import Model
from shared.protocol.messages import KEY_AUDIENCE, DetailsSchema, Guarantee, audience
from shared.protocol.offers import Listing, Offer, Resource
from shared.refusal import Refusal

ID_PREFIX = "w-"
AT_ONCE = datetime.fromtimestamp(1, UTC)
ProposalKind = Literal["plan", "repair", "replacement", "undo"]
Surprise = Literal["withdrawn", "changed", "missing", "turned_up", "taken_back", "not_taken_back"]


class PinnedProvider(Model):
    """A provider as this workspace pinned it."""

    name: str
    title: str
    key: str
    sandbox: str | None
    """Set only for a bundled simulation."""
    details: DetailsSchema | None = None
    """What it asks about whom a booking is for."""
    guarantee: Guarantee = "held"
    watched: bool = True
    """Whether its answer to a look-up says that a booking still stands."""
    capabilities: tuple[str, ...] = ()

    @property
    def audience(self) -> str:
        """Whom its mandates name."""
        return audience(self.name, self.key) if KEY_AUDIENCE in self.capabilities else self.name


class AuthoredRule(NamedTuple):
    rule: AnyRule
    by: Actor


class Edit(NamedTuple):
    """The latest change to anything that an approval might cover."""

    seq: int
    by: Actor
    text: str


class Intent(NamedTuple):
    """What the person last decided for a need, by approving a plan or by accepting how things are."""

    offer: Offer | None
    """None for no booking."""
    failure: str | None = None
    """Why its step failed, if it was sent and did."""
    surprise: Surprise | None = None
    """What has befallen it unasked. It is a shortfall until the person decides again."""


@dataclass(frozen=True)
class Proposal:
    id: str
    kind: ProposalKind
    title: str
    by: Actor
    draft: Draft[Choices]
    touched: int
    status: Literal["open", "discarded", "used"] = "open"
    simulated: bool = False

    @property
    def choices(self) -> Choices:
        return self.draft.present


class StepResult(Model):
    progress: Literal["done", "failed", "skipped", "unknown"]
    note: str = ""
    calls: int = 0
    route: Route | None = None


@dataclass(frozen=True)
class Run:
    """A plan from the request for approval to the end of its commit."""

    approval: str
    proposal: str
    plan: Plan
    opened: int
    refs: dict[str, tuple[str, ...]]
    """Each need's reservations for this plan, oldest first."""
    stage: Literal["preparing", "committing", "committed", "partial"] = "preparing"
    finished: int = 0
    results: tuple[StepResult, ...] = ()
    rollback: tuple[Step, ...] | None = None
    """Once a plan that is all or nothing has failed: the cancels of what it had booked."""

    @property
    def steps(self) -> tuple[Step, ...]:
        return self.plan.steps + (self.rollback or ())


@dataclass
class Recorded(Approving, Locking):
    scenario: Scenario = field(init=False)
    providers: dict[str, PinnedProvider] = field(default_factory=dict)
    rules: dict[str, AuthoredRule] = field(default_factory=dict)
    listings: dict[str, tuple[Listing, ...]] = field(default_factory=dict)
    unheard: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """For each need, the competing providers whose offers are missing from `listings`."""
    scarcity: dict[str, Scarcity] = field(default_factory=dict)
    """For each need that nothing is on sale for, why."""
    resources: dict[str, Resource] = field(default_factory=dict)
    proposals: dict[str, Proposal] = field(default_factory=dict)
    """The open ones."""
    past_proposals: dict[str, Proposal] = field(default_factory=dict)
    reservations: dict[str, Reservation] = field(default_factory=dict)
    """Those not yet released or cancelled, oldest first."""
    past_reservations: dict[str, Reservation] = field(default_factory=dict)
    run: Run | None = None
    approved_before: Plan | None = None
    """The last plan that the person approved before `run`."""
    commits: dict[str, Run] = field(default_factory=dict)
    """Finished runs by proposal, oldest first."""
    intents: dict[str, Intent] = field(default_factory=dict)
    impasse: Impasse | None = None
    """What the planner last found, for as long as nothing that it rested on has changed."""
    fees_paid: int = 0
    edit: Edit | None = None
    tour_step: int = 0
    tour_entry: int = 0
    """The entry at which the guided tour last moved."""
    surprises: dict[int, Surprise] = field(default_factory=dict)
    """By the entry that brought it."""
    terms_at: datetime = AT_FIRST
    """The moment as of which real offers' terms are read. An entry moves it whenever that matters."""
    opened_with: Basis = field(init=False)
    request: str | None = None
    """The digest of the plan that it was opened from, if an agent wrote one."""
    limits: dict[str, Limit] = field(default_factory=dict)
    """By request, the spending limit that it is decided under."""
    endorsements: dict[str, Endorsement] = field(default_factory=dict)
    sandbox_key: str = ""
    """Keeps its sandboxes from someone who knows only its id."""
    outgrown: dict[str, tuple[int, ...]] = field(default_factory=dict)
    """By need, the numbers of the reservations that were made for it and no longer answer it."""
    needs_changed: int = 0
    """The version at which a need last asked for something else."""
    opened_at: datetime = AT_ONCE
    listed_at: dict[str, datetime] = field(default_factory=dict)
    """When each need's offers last changed."""
    unread: dict[str, datetime] = field(default_factory=dict)
    """The needs whose offers could not be read again, each with when they last were."""
    refs_used: dict[tuple[str, str], int] = field(default_factory=dict)
    """How many, by need and provider."""
    adopted: dict[str, int] = field(default_factory=dict)
    """The refs whose bookings were found at a provider and not in the journal, each with its entry."""

    def use_ref(self, need: str, provider: str) -> None:
        self.refs_used[need, provider] = self.refs_used.get((need, provider), 0) + 1

    def reservation(self, ref: str) -> Reservation:
        return self.reservations.get(ref) or self.past_reservations[ref]

    def proposal(self, proposal_id: str) -> Proposal:
        return self.proposals.get(proposal_id) or self.past_proposals[proposal_id]

    def open_proposal(self, proposal_id: str) -> Proposal:
        """For a decision, which may find that another caller has closed the proposal meanwhile."""
        if proposal_id not in self.proposals:
            message = f"Proposal {proposal_id} has just been discarded or committed."
            raise Refusal("unknown_target", message, "Look at what is open now.")
        return self.proposals[proposal_id]

    def label(self, need: str) -> str:
        return self.scenario.need(need).label

    def list_offers_of(self, need: Need) -> None:
        """Those that the need itself lists, which no provider has to be asked for."""
        if need.offers:
            self.listings[need.id] = tuple(Listing(terms=offer, available=10**6) for offer in need.offers)

    def fits(self, reservation: Reservation) -> bool:
        return reservation.number not in self.outgrown.get(reservation.need, ())

    def note_edit(self, stamp: Stamp, text: str) -> None:
        self.edit = Edit(stamp.seq, stamp.actor, text)

    def moment_at(self, provider: str) -> datetime:
        """A simulation stays at the start of its scenario's today."""
        if provider in self.providers and self.providers[provider].sandbox:
            return datetime.combine(self.scenario.today, time.min, UTC)
        return self.terms_at

    def is_real(self, offer: Offer) -> bool:
        return offer.provider in self.providers and self.providers[offer.provider].sandbox is None

    def is_by_hand(self, offer: Offer) -> bool:
        return offer.provider in self.providers and self.providers[offer.provider].guarantee == "by_hand"

    def has_started(self, offer: Offer) -> bool:
        return offer.has_started(self.terms_at) and self.is_real(offer)

    def cancellation(self, offer: Offer) -> Cancellation:
        is_timed = offer.cancel_fees or offer.final_from
        return cancellation_at(offer, self.moment_at(offer.provider) if is_timed else AT_FIRST)
