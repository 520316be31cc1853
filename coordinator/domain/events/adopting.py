"""Events about refs that were used in entries which the journal has lost."""

from dataclasses import replace

from coordinator.domain.events.proposing import close_proposal
from coordinator.domain.reservation import Reservation
from coordinator.domain.unknown_terms import stand_in
from coordinator.domain.workspace import Intent, Workspace
from shared.journal.events import Change, Event, Stamp
from shared.protocol.offers import Offer

LOST_APPROVAL = "lost"


class RefSkipped(Event):
    """The provider has closed a ref that the journal had not used yet. It booked nothing."""

    need: str
    provider: str

    def apply(self, state: Workspace, stamp: Stamp) -> None:
        state.use_ref(self.need, self.provider)

    def describe(self) -> Change:
        return Change(f"Found a closed hold at {self.provider} that this journal had no record of")


class BookingAdopted(Event):
    """The provider has a booking with no mandate in the journal. Its signed answer is the next entry."""

    ref: str
    need: str
    provider: str
    terms_hash: str
    offer: Offer | None
    """None if neither the provider nor the journal has the terms behind the hash."""
    is_cancelled: bool = False

    def apply(self, state: Workspace, stamp: Stamp) -> None:
        known = state.reservations.get(self.ref) or state.past_reservations.pop(self.ref, None)
        if known is None:
            state.use_ref(self.need, self.provider)
        need = state.scenario.find(self.need)
        offer = self.offer or stand_in(self.provider, state.scenario.currency)
        state.reservations[self.ref] = Reservation(
            self.ref,
            self.need,
            offer,
            self.terms_hash,
            known.number if known else stamp.seq,
            status="cancelling" if self.is_cancelled else "unknown",
            approval=LOST_APPROVAL,
            approved_fee=offer.cancel_fee,
            is_adopted=True,
            query=need.query if need else None,
        )
        state.adopted[self.ref] = stamp.seq
        if run := state.run:  # It is no step of the plan that the journal was left with.
            others = tuple(ref for ref in run.refs.get(self.need, ()) if ref != self.ref)
            state.run = replace(run, refs={**run.refs, self.need: others})
        if need and not self.is_cancelled:
            state.intents[self.need] = Intent(offer)
            state.impasse = None
            # They were made without knowing of it, so committing one would cancel it or book beside it.
            for name in list(state.proposals):
                close_proposal(state, name, "discarded")

    def describe(self) -> Change:
        what = f"“{self.offer.title}”" if self.offer else "a booking"
        return Change(f"Adopted {what}, which was found at {self.provider} but missing from this journal")
