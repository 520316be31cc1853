"""One ref's life at one provider, and how each signed answer or silence moves it."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from pydantic import Field

from coordinator.domain.status import Status
from shared.frozen import replace
from shared.models import Model
from shared.protocol.messages import MAX_SKEW_SECONDS, RefStatus
from shared.protocol.offers import Offer, Query

Route = Literal["http", "webmcp"]

NEXT_CALL: dict[Status, str] = {
    "holding": "hold_offer",
    "confirming": "confirm_hold",
    "unknown": "get_status",
    "releasing": "release_hold",
    "cancelling": "cancel_booking",
}
# These say nothing against the offer, so the same terms are worth another try.
_PASSING = frozenset(
    {"hold_expired", "no_hold", "fenced", "mandate_expired", "no_answer", "not_needed", "restarted"}
)
MAX_RENEWALS = 3
_PENDING = "The provider is still working on it."
FELL_THROUGH = "fell_through"
_DISOWNED = "The provider no longer knows of this booking."
_NO_BOOKING = ("none", "held", "expired")


class Failure(Model):
    code: str
    message: str

    @property
    def may_pass(self) -> bool:
        return self.code in _PASSING


class Finding(Model):
    """What a provider signed about a ref."""

    tool: str
    status: RefStatus
    at: datetime
    refusal: Failure | None = None
    terms_hash: str | None = None
    held_until: datetime | None = None
    fee: int | None = None
    confirmation: str | None = None
    epoch: str | None = Field(default=None, exclude_if=lambda value: value is None)


@dataclass(frozen=True)
class Reservation:
    ref: str
    need: str
    offer: Offer
    terms_hash: str
    number: int
    """The version at which it was planned: a name for it that is safe to show."""
    status: Status = "holding"
    held_until: datetime | None = None
    approval: str | None = None
    """The approval behind the latest mandate. None means that nothing can have booked this ref."""
    mandate: str | None = None
    mandate_expires: datetime | None = None
    mandates: int = 0
    epoch: str | None = None
    """Its provider's, which a mandate to confirm must name."""
    renewals: int = 0
    failure: Failure | None = None
    doubt: str | None = None
    """Why the outcome is not known, while it is not."""
    silences: int = 0
    calls: int = 0
    route: Route | None = None
    fee: int = 0
    query: Query | None = None
    """What its need asked for when it was made."""
    details: tuple[tuple[str, str], ...] = ()
    """Those that its mandate to book covers."""
    confirmation: str | None = None
    """The provider's own code for the booking."""
    approved_fee: int = 0
    """The most that its latest mandate lets a cancel cost."""
    confirmed_at: datetime | None = None
    """By the provider's clock, when it first signed the present terms as booked."""
    heard_at: datetime | None = None
    """When the journal last recorded a signed answer."""
    on_word: Status | None = None
    """While its status is only the person's word: the status that its provider has yet to settle."""
    disowned_as: Status | None = None
    """The status that it had when its provider signed that it has no such booking. The fence settles it."""
    is_adopted: bool = False
    """Its booking was found at the provider, and the entries that led to it are lost."""
    by_hand: bool = False
    """The person books and cancels it, so no call is ever made about it."""

    @property
    def is_booked(self) -> bool:
        return self.status in ("booked", "cancelling")

    @property
    def is_closed(self) -> bool:
        return self.status in ("released", "cancelled")

    @property
    def is_unsettled(self) -> bool:
        """A mandate has gone out, and nobody has said for sure what came of it."""
        return self.approval is not None and self.status in NEXT_CALL

    @property
    def needs_renewal(self) -> bool:
        """Its provider has restarted, and wants to hear that the booking is still wanted."""
        return self.status == "confirming" and self.failure is not None and self.failure.code == "restarted"

    @property
    def is_withdrawn(self) -> bool:
        code = self.failure and self.failure.code
        return self.status == "cancelled" and code in ("withdrawn", FELL_THROUGH)

    def after_word(self, booked: bool, reason: str) -> "Reservation":
        failure = Failure(code="settled_by_hand", message=f"The person settled it by hand: {reason}")
        if self.status != "cancelling":
            after = self._settled("booked", None) if booked else self._settled("released", failure)
            return replace(after, on_word="releasing", disowned_as=self.disowned_as)
        after = self._settled("booked", failure)
        return replace(
            after if booked else self._settled("cancelled", None, self.approved_fee), on_word="cancelling"
        )

    def after_finding(self, found: Finding, terms: Offer | None = None) -> "Reservation":
        """`terms` are those that the answer signs, if they came with it."""
        after = self._against_word(found) if self.on_word else self._moved(found)
        return after._on_terms(found, terms) if after.is_booked and found.status == "confirmed" else after

    def after_skew(self, provider: str, seconds: int) -> "Reservation":
        """A clock this far out cannot judge a mandate's expiry, so nothing is booked by it."""
        side = "ahead of" if seconds > 0 else "behind"
        message = (
            f"The clock of {provider} is {abs(seconds):,} s {side} Planpact's, "
            f"and at most {MAX_SKEW_SECONDS} s is allowed. Set both by NTP."
        )
        failure = Failure(code="clock_skew", message=message)
        if self.status == "held":
            return replace(self, status="releasing", failure=failure)
        return (
            replace(self, failure=failure)
            if self.failure and self.failure.code == "mandate_expired"
            else self
        )

    def _against_word(self, found: Finding) -> "Reservation":
        """The provider's word replaces the person's as soon as it is sure."""
        assert self.on_word
        signed = replace(self, status=self.on_word, on_word=None, fee=0)._moved(found)
        if signed.is_unsettled:
            return replace(self, on_word=signed.status, disowned_as=signed.disowned_as, epoch=signed.epoch)
        if signed.is_withdrawn:
            return signed
        if signed.is_booked == self.is_booked:
            return replace(signed, failure=self.failure)
        message = "The provider has signed the opposite of what was settled by hand."
        return replace(signed, failure=Failure(code="contradicted", message=message))

    def _on_terms(self, found: Finding, terms: Offer | None) -> "Reservation":
        if self.confirmed_at and found.at < self.confirmed_at:
            return self
        signed, offer = found.terms_hash or self.terms_hash, terms or self.offer
        if self.confirmed_at and (signed, offer) == (self.terms_hash, self.offer):
            return self
        code = found.confirmation or self.confirmation
        return replace(self, offer=offer, terms_hash=signed, confirmed_at=found.at, confirmation=code)

    def _moved(self, found: Finding) -> "Reservation":
        """Answers arrive late, twice and out of order, so only final statuses count out of turn."""
        if self.status == "cancelled":
            return self
        if found.status == "cancelled" or (
            found.status == "released" and (self.is_booked or self.disowned_as)
        ):
            return self._after_end(found)
        if self.status == "cancelling":
            return self._after_cancel_attempt(found)
        if self.status == "booked":
            is_news = self.confirmed_at is not None and found.at >= self.confirmed_at
            return (
                self._disowned()
                if found.status in _NO_BOOKING and is_news and found.tool == "get_status"
                else self
            )
        if found.status == "confirmed":
            return self._settled("booked", None)
        if found.status == "released":
            fenced = Failure(code="fenced", message="The provider has closed this reservation.")
            return self._settled("released", self.failure or found.refusal or fenced)
        if self.status == found.status == "held":
            return replace(self, epoch=found.epoch or self.epoch)
        if found.tool != NEXT_CALL.get(self.status):
            return self
        if renewing := self._after_restart(found):
            return renewing
        if self.status == "holding" and found.status == "held" and not found.refusal:
            return self._after_hold(found)
        # Not booked so far, but an earlier copy of the request may still land: only the fence settles it.
        doubt = _PENDING if found.status == "pending" else None
        unfinished = Failure(code="no_answer", message="The provider did not finish the request.")
        failure = found.refusal or self.failure or unfinished
        epoch = found.epoch if doubt and found.epoch else self.epoch
        return replace(self, status="releasing", failure=failure, doubt=doubt, epoch=epoch)

    def after_silence(self, tool: str, cause: str) -> "Reservation":
        awaited = tool == NEXT_CALL.get(self.status) or (self.status, tool) == ("cancelling", "get_status")
        # A provider may be down for hours; the third silence in a row would tell the journal nothing new.
        if not awaited or self.silences >= 2:
            return self
        doubting = replace(self, doubt=cause, silences=self.silences + 1)
        if self.status not in ("holding", "confirming"):
            return doubting
        status: Status = "unknown" if self.status == "confirming" else "releasing"
        return replace(doubting, status=status, failure=Failure(code="no_answer", message=cause))

    def _after_hold(self, found: Finding) -> "Reservation":
        if found.terms_hash != self.terms_hash or found.held_until is None:
            changed = Failure(code="terms_changed", message="The provider now offers it on other terms.")
            return replace(self, status="releasing", failure=changed)
        return replace(self, status="held", held_until=found.held_until, epoch=found.epoch)

    def _after_restart(self, found: Finding) -> "Reservation | None":
        is_asked = found.status == "held" and found.refusal and found.refusal.code == "restarted"
        if self.status != "confirming" or not is_asked or self.needs_renewal or self.renewals >= MAX_RENEWALS:
            return None
        if found.epoch == self.epoch:  # It refuses a copy of the mandate before.
            return self
        return replace(self, epoch=found.epoch, failure=found.refusal, renewals=self.renewals + 1)

    def _after_cancel_attempt(self, found: Finding) -> "Reservation":
        assert self.mandate_expires
        if found.status == "confirmed" and found.at >= self.mandate_expires:
            unanswered = Failure(code="no_answer", message="The cancellation did not reach the provider.")
            return self._settled("booked", self.failure or found.refusal or unanswered)
        if found.at >= self.mandate_expires:
            return replace(self, doubt=_PENDING) if found.status == "pending" else self._disowned()
        if found.tool == "cancel_booking" and found.refusal and found.status != "pending":
            return replace(self, failure=found.refusal, doubt=None)
        return self

    def _disowned(self) -> "Reservation":
        """Its records may only be catching up, so the booking is unknown until the fence is signed."""
        return replace(self, status="releasing", doubt=_DISOWNED, disowned_as=self.status)

    def _after_end(self, found: Finding) -> "Reservation":
        """A provider that has lost its record of our cancel signs no fee, so the approved one is counted."""
        was_booked = found.status == "cancelled" or self.confirmed_at is not None
        if "cancelling" in (self.status, self.disowned_as) and was_booked:
            return self._settled("cancelled", None, self.approved_fee if found.fee is None else found.fee)
        # A fee tells of a cancel that a restore took out of the journal.
        withdrawn = Failure(code="withdrawn", message="The provider has cancelled it.")
        return self._settled("cancelled", withdrawn, min(found.fee or 0, self.offer.fee_at(found.at)))

    def _settled(self, status: Status, failure: Failure | None, fee: int = 0) -> "Reservation":
        return replace(
            self, status=status, failure=failure, doubt=None, silences=0, fee=fee, disowned_as=None
        )
