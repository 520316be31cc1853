"""Takes in a booking that a provider has and the journal lacks, as after a restore from an older copy."""

from coordinator.domain.events.adopting import BookingAdopted
from coordinator.domain.events.answers import ProviderAnswered
from coordinator.domain.workspace import Workspace
from shared.journal.approvals import ApprovalEnded
from shared.journal.events import Event
from shared.protocol.offers import Offer


def shows_lost_booking(state: Workspace, answered: ProviderAnswered) -> bool:
    """A provider books only on a mandate, and a mandate is journalled before it is sent."""
    known = state.reservations.get(answered.ref) or state.past_reservations.get(answered.ref)
    return answered.finding.status in ("confirmed", "cancelled") and not (known and known.approval)


def adoption(state: Workspace, need: str, answered: ProviderAnswered, told: Offer | None) -> list[Event]:
    """`told` is what the provider says the terms are. Only the hash that it signed is believed."""
    known, found = state.reservations.get(answered.ref), answered.finding
    terms_hash = found.terms_hash or (known.terms_hash if known else "")
    candidates = [told, known.offer if known else None, *(e.terms for e in state.listings.get(need, ()))]
    fitting = (
        offer
        for offer in candidates
        if offer and (offer.provider, offer.currency) == (answered.provider, state.scenario.currency)
    )
    adopted = BookingAdopted(
        ref=answered.ref,
        need=need,
        provider=answered.provider,
        terms_hash=terms_hash,
        offer=next((offer for offer in fitting if offer.terms_hash() == terms_hash), None),
        is_cancelled=found.status == "cancelled",
    )
    return [adopted, answered.model_copy(update={"other_terms": None})]


def end_outdated_approval(state: Workspace) -> list[Event]:
    """A booking that the journal had lost, even one since cancelled, may have used this approval up."""
    run, authority = state.run, state.authority
    for ref, seq in state.adopted.items():
        if run and authority and seq > run.opened:
            reason = f"{state.label(state.reservation(ref).need)} was found to have been booked already."
            return [ApprovalEnded(approval=authority.id, ending="void", reason=reason)]
    return []
