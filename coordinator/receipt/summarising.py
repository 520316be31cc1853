"""Derives a receipt's summary from its entries: once to issue it, and again to verify it."""

from datetime import datetime, timedelta

from coordinator.domain.cancellation import next_rise
from coordinator.domain.reservation import Reservation
from coordinator.domain.situation import Situation
from coordinator.domain.status import Status
from coordinator.domain.unknown_terms import is_stand_in
from coordinator.domain.workspace import Workspace
from coordinator.receipt.course import Course
from coordinator.receipt.history import History
from coordinator.receipt.summary import Facts, Gap, Item, Line, Provider, Summary, Totals, Unfinished
from coordinator.receipt.wording import headline
from coordinator.wording.events import in_words
from shared.protocol.messages import HOLD_SECONDS
from shared.protocol.offers import Offer


def summarise(history: History) -> Summary:
    facts = facts_of(history)
    timeline = tuple(
        Line(
            entry=stamp.seq,
            at=stamp.at,
            actor=stamp.actor,
            **stamp.names._asdict(),
            text=in_words(history.state, event),
        )
        for stamp, event, _ in history.records
    )
    return Summary(**dict(facts), headline=headline(facts), timeline=timeline)


def facts_of(history: History) -> Facts:
    state, course, as_of = history.state, Course(history), history.records[-1].stamp.at
    situation = Situation(state)
    settled = {item.need for item in situation.items if item.status not in ("cancelled", "withdrawn")}
    needs = (need for need in state.scenario.needs if not need.optional and need.id not in settled)
    still_booked = ("not_changed", "not_cancelled", "not_taken_back")
    unfinished = (
        each.need for each in situation.troubles if each.kind in still_booked and each.need in state.bookings
    )
    return Facts(
        workspace=state.id,
        title=state.scenario.title,
        timezone=state.scenario.timezone,
        as_of=as_of,
        providers={
            name: Provider(title=provider.title, simulated=provider.sandbox is not None)
            for name, provider in state.providers.items()
        },
        itinerary=_itinerary(situation, course),
        gaps=tuple(
            Gap(need=need.id, label=need.label, by_choice=need.id in situation.left_out) for need in needs
        ),
        troubles=tuple(
            Unfinished(need=need, label=state.label(need), number=state.bookings[need].number)
            for need in unfinished
        ),
        totals=Totals(
            currency=state.scenario.currency, total=situation.money.total, **situation.money._asdict()
        ),
        approvals=tuple(course.decisions.values()),
        setbacks=tuple(course.setbacks),
        settlements=tuple(course.settlements),
        private_until=_private_until(state, as_of),
    )


def _itinerary(situation: Situation, course: Course) -> tuple[Item, ...]:
    state = situation.state

    def item(need: str, offer: Offer, status: Status, reservation: Reservation | None) -> Item:
        terms = {"provider", "title", "detail", "quantity", "start", "end", "end_zone", "price"}
        cancellation = state.cancellation(offer)
        return Item.model_validate(
            {
                **offer.model_dump(include=terms),
                "terms_unknown": is_stand_in(offer),
                "final": cancellation.final and not is_stand_in(offer),
                "cancel_fee": cancellation.fee,
                "rises_at": next_rise(offer, state.moment_at(offer.provider)),
                "on_word": reservation is not None and reservation.on_word is not None,
                "by_hand": reservation is not None and reservation.by_hand,
                "need": need,
                "label": course.labels[need],
                "status": "standing" if status == "as it is" else status,
                "offer": offer.id,
                "zone": offer.zone or state.scenario.timezone,
                "adopted": reservation is not None and reservation.is_adopted,
                "fee_paid": reservation.fee if reservation else 0,
                "confirmation": reservation.confirmation if reservation else None,
                "number": reservation.number if reservation else None,
                "approval": course.booked_under.get(reservation.ref) if reservation else None,
            }
        )

    items = [item(*each) for each in situation.items]
    return tuple(
        sorted(items, key=lambda each: (each.start is None, each.start, each.need, each.number or 0))
    )


def _private_until(state: Workspace, as_of: datetime) -> datetime | None:
    """A confirmed ref gives its reader nothing: releasing it does nothing, and cancelling needs a mandate."""
    live = [each for each in state.reservations.values() if each.status != "booked" and not each.by_hand]
    longest_hold = as_of + timedelta(seconds=HOLD_SECONDS)
    return max((max(e.held_until or longest_hold, e.mandate_expires or as_of) for e in live), default=None)
