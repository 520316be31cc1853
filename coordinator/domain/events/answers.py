"""Events about what a provider answered, or that it did not."""

from typing import Annotated

from pydantic import Field

from coordinator.domain.events.setting import basis_moved
from coordinator.domain.reservation import Failure, Finding, Reservation, Route
from coordinator.domain.surprises import intent_after, notice_of
from coordinator.domain.workspace import Workspace
from shared.frozen import replace
from shared.journal.events import Change, Event, Stamp
from shared.money import format_money
from shared.protocol.offers import Listing, Offer

ByHand = Annotated[bool, Field(exclude_if=lambda value: not value)]
_CALLS = {
    "hold_offer": "hold",
    "confirm_hold": "booking",
    "get_status": "look-up",
    "release_hold": "release",
    "cancel_booking": "cancellation",
}


def put(state: Workspace, stamp: Stamp, event: Event, after: Reservation) -> None:
    before = state.reservation(after.ref)
    state.fees_paid += after.fee - before.fee
    source, target = state.past_reservations, state.reservations
    if after.is_closed:
        source, target = target, source
    source.pop(after.ref, None)
    target[after.ref] = after
    notice = notice_of(state, before, after)
    if notice:
        state.surprises[stamp.seq] = notice.kind
        if intent := intent_after(state, after, notice):
            state.intents[after.need] = intent
    was_left_unknown = before.is_unsettled and not (state.run and state.run.approval == before.approval)
    if notice or (was_left_unknown and not after.is_unsettled):
        basis_moved(state, stamp, event)


class ProviderAnswered(Event):
    ref: str
    provider: str
    finding: Finding
    signature: str
    route: Route
    calls: int
    other_terms: Offer | None = None
    """What the provider has held or booked, where that is not what was asked for."""
    notice: str = ""
    """In words, what this says that nobody asked for."""
    skew: int = 0
    """How many seconds the provider's clock was ahead, if it was further out than is allowed."""

    def apply(self, state: Workspace, stamp: Stamp) -> None:
        before = state.reservation(self.ref)
        after = before.after_finding(self.finding, self.other_terms)
        if self.skew:
            after = after.after_skew(state.providers[self.provider].title, self.skew)
        held = self.other_terms if self.finding.status != "confirmed" else None
        if held:
            after = replace(
                after, failure=Failure(code="terms_changed", message=self._difference(before.offer))
            )
        put(
            state,
            stamp,
            self,
            replace(after, calls=before.calls + self.calls, route=self.route, heard_at=stamp.at),
        )
        refusal = self.finding.refusal
        if held or (refusal and refusal.code in ("sold_out", "unknown_offer")):
            rest = [each for each in state.listings.get(before.need, ()) if each.terms != before.offer]
            new = [Listing(terms=held, available=held.quantity)] if held else []
            state.listings[before.need] = (*rest, *new)

    def _difference(self, asked: Offer) -> str:
        assert self.other_terms
        if self.other_terms.price != asked.price:
            old, new = (format_money(offer.price, offer.currency) for offer in (asked, self.other_terms))
            return f"The price changed from {old} to {new}."
        changed = [name for name, value in asked if getattr(self.other_terms, name) != value]
        return f"These terms changed: {', '.join(changed)}."

    def describe(self) -> Change:
        found, call = self.finding, _CALLS[self.finding.tool]
        if self.notice:
            return Change(self.notice, after=found.status)
        if found.refusal:
            return Change(f"{self.provider} refused the {call}: {found.refusal.message}", after=found.status)
        status = "held on other terms" if self.other_terms else found.status
        return Change(f"{self.provider} answered the {call}: {status}", after=found.status)


class ProviderSilent(Event):
    ref: str
    provider: str
    tool: str
    cause: str
    calls: int

    def apply(self, state: Workspace, stamp: Stamp) -> None:
        before = state.reservation(self.ref)
        put(
            state,
            stamp,
            self,
            replace(before.after_silence(self.tool, self.cause), calls=before.calls + self.calls),
        )

    def describe(self) -> Change:
        text = f"The {_CALLS[self.tool]} at {self.provider} has an unknown outcome. {self.cause}"
        return Change(text, after="unknown")
