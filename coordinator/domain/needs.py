"""Decisions about needs and details. Anyone may edit them, since nothing comes of it without an approval."""

from collections.abc import Callable, Mapping, Sequence
from datetime import timedelta

from coordinator.domain.approving import commit_unsettled, outcome_unknown
from coordinator.domain.events.needs import DetailsSet, NeedRemoved, NeedSet
from coordinator.domain.events.proposing import ProposalDiscarded
from coordinator.domain.plan import Plan
from coordinator.domain.reservation import Reservation
from coordinator.domain.scenario import MAX_NEEDS, Need
from coordinator.domain.unknown_terms import is_stand_in
from coordinator.domain.workspace import PinnedProvider, Workspace
from shared.journal.events import Event
from shared.protocol.messages import MAX_DETAILS
from shared.protocol.offers import Offer, Query
from shared.refusal import Refusal

OnSale = Mapping[Query, Sequence[Offer]]
"""What a need's providers answered to each query."""
Describe = Callable[[Need], str]


def cannot_edit(state: Workspace, need: str) -> Refusal | None:
    locked = Refusal("locked", f"The need {need!r} is locked.", "Only the person can unlock it, on the page.")
    if any(each.need in state.scenario.family(need) for each in state.doubts):
        return outcome_unknown(state)
    is_locked = any(part in state.locks for part in state.scenario.family(need))
    return commit_unsettled(state) or (locked if is_locked else None)


def reservations_of(state: Workspace, need: str) -> list[Reservation]:
    family = state.scenario.family(need)
    return [each for each in state.reservations.values() if each.need in family]


def in_the_way(state: Workspace, plan: Plan) -> list[Reservation]:
    """Bookings that the plan replaces by another offer, when more of the same may be wanting only because
    they still hold their part of its stock."""

    def is_wanted_in_greater_number(booking: Reservation) -> bool:
        need, offer = state.scenario.find(booking.need), booking.offer
        if need is None or booking.query is None or offer.provider not in need.providers:
            return False
        is_listed = any(
            each.terms.key == offer.key and each.available >= each.terms.quantity
            for each in state.listings.get(need.id, ())
        )
        is_the_same = booking.query == need.query.model_copy(update={"quantity": booking.query.quantity})
        return is_the_same and offer.quantity < need.query.quantity and not is_listed

    replaced = {step.need for step in plan.confirms}
    return [each for each in state.surplus if each.need in replaced and is_wanted_in_greater_number(each)]


def set_need(
    state: Workspace, need: Need, parties: Sequence[PinnedProvider], on_sale: OnSale, describe: Describe
) -> list[Event]:
    old = state.scenario.find(need.id)
    if old == need:
        return []
    if refusal := cannot_edit(state, need.id):
        raise refusal
    is_known = any(each.id == need.id for each in (*state.scenario.needs, *state.scenario.removed))
    if not is_known and len(state.scenario.needs) + len(state.scenario.removed) >= MAX_NEEDS:
        message = f"A workspace has at most {MAX_NEEDS} needs, counting those that were removed."
        raise Refusal("too_many_needs", message, "Change one that it has, or open another workspace.")
    is_same = old is not None and old.asks_the_same_as(need)
    ours = reservations_of(state, need.id)
    fitting = list(filter(state.fits, ours)) if is_same else _fitting(ours, need, on_sale)
    outgrown = [each for each in ours if each not in fitting]
    fix = "To keep it and book more beside it, set `split` on the need. Or else add another need."
    _require_cancellable(state, outgrown, fix)
    changed = NeedSet(
        need=need,
        text=describe(need),
        before=describe(old) if old else None,
        parties=tuple(each for each in parties if each.name not in state.providers),
        outgrown=tuple(each.number for each in outgrown),
    )
    return [changed] if is_same else [*_overtaken(state), changed]


def remove_need(state: Workspace, need_id: str, describe: Describe) -> list[Event]:
    need = state.scenario.find(need_id)
    if need is None:
        return []
    if need.part_of:
        fix = f"Change or remove {need.part_of!r} itself."
        raise Refusal("invalid_input", f"{need_id!r} is only a part of {need.part_of!r}.", fix)
    if refusal := cannot_edit(state, need_id):
        raise refusal
    if len(state.scenario.asked) == 1:
        fix = "Add the next one first, or propose an undo to cancel what is booked."
        raise Refusal("last_need", f"{need.label} is the only need.", fix)
    if waiting := [each.id for each in state.scenario.needs if need_id in each.after]:
        message = f"{state.label(waiting[0])} is to be booked after {need.label}."
        raise Refusal("still_needed", message, f"Take {need_id} out of the `after` of {waiting[0]} first.")
    _require_cancellable(state, reservations_of(state, need_id), "Leave the need in the plan.")
    return [*_overtaken(state), NeedRemoved(need=need_id, text=describe(need))]


def set_details(state: Workspace, details: Mapping[str, str]) -> list[Event]:
    known = state.scenario.details
    changed = {name: value for name, value in details.items() if known.get(name, "") != value}
    if not changed:
        return []
    if refusal := commit_unsettled(state):
        raise refusal
    if sum(map(bool, (known | changed).values())) > MAX_DETAILS:
        message = f"A workspace keeps at most {MAX_DETAILS} details."
        raise Refusal("invalid_input", message, "Empty one to remove it, or give some with their needs.")
    return [DetailsSet(details=changed)]


def _fitting(ours: Sequence[Reservation], need: Need, on_sale: OnSale) -> list[Reservation]:
    """Where a split need has more than it now asks for, those that cost most to give up stay."""
    parts = [part.id for part in need.with_parts()]
    found = [each for each in ours if each.need in parts and _still_fits(each, need, on_sale)]
    if not need.split:
        return [each for each in found if each.offer.quantity == need.query.quantity]
    kept, room = [], need.query.quantity
    for each in sorted(found, key=lambda e: (not e.offer.final, e.need != need.id, -e.offer.cancel_fee)):
        if each.is_booked and each.offer.quantity <= room:
            kept.append(each)
            room -= each.offer.quantity
    return kept


def _still_fits(reservation: Reservation, need: Need, on_sale: OnSale) -> bool:
    """Only the provider knows an offer's item, or what stay two dates ask for, so its word comes first."""
    offer, was, query = reservation.offer, reservation.query, need.query
    if offer.provider not in need.providers:
        return offer in need.offers
    if was == query or _is_among(offer, on_sale.get(query, ())):
        return True
    if was is None or _is_among(offer, on_sale.get(was, ())):
        return False
    # It is listed for neither, as when this booking took the last one.
    too_early = query.earliest and offer.start and offer.start < query.earliest
    too_late = query.latest and offer.end and offer.end > query.latest
    lengths = [_nights(each) for each in on_sale.get(query, ())]
    too_short = lengths and _nights(offer) < min(lengths)
    return query.item in (None, was.item) and not (too_early or too_late or too_short)


def _nights(offer: Offer) -> int:
    return round((offer.end - offer.start) / timedelta(days=1)) if offer.start and offer.end else 0


def _is_among(offer: Offer, offers: Sequence[Offer]) -> bool:
    return any((each.key, each.start, each.end) == (offer.key, offer.start, offer.end) for each in offers)


def _require_cancellable(state: Workspace, unwanted: Sequence[Reservation], fix: str) -> None:
    for each in unwanted:
        if each.is_booked and state.cancellation(each.offer).final:
            where = " from here" if is_stand_in(each.offer) else ""
            booked = f"{state.label(each.need)} is booked as “{each.offer.title}”"
            message = f"{booked}, which cannot be cancelled{where}."
            raise Refusal("final_booking", message, fix)


def _overtaken(state: Workspace) -> list[Event]:
    """They answer a request that no longer stands."""
    return [ProposalDiscarded(proposal=name) for name in state.proposals]
