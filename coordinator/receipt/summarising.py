"""Derives a receipt's summary from its entries: once to issue it, and again to verify it."""

from datetime import datetime, timedelta

from coordinator.domain.evaluation import standing_choices
from coordinator.domain.reservation import Reservation
from coordinator.domain.workspace import Workspace
from coordinator.receipt.course import Course
from coordinator.receipt.history import History
from coordinator.receipt.summary import Facts, Gap, Item, Line, Provider, Summary, Totals
from coordinator.receipt.wording import headline
from shared.offers import Offer
from shared.protocol import HOLD_SECONDS


def summarise(history: History) -> Summary:
    facts = facts_of(history)
    timeline = tuple(
        Line(entry=stamp.seq, at=stamp.at, actor=stamp.actor, text=event.describe().text)
        for stamp, event, _ in history.records
    )
    return Summary(**dict(facts), headline=headline(facts), timeline=timeline)


def facts_of(history: History) -> Facts:
    state, course, as_of = history.state, Course(history), history.records[-1].stamp.at
    itinerary = _itinerary(state, course)
    # A need that the person undid is no gap, unless a later plan wanted it again.
    wanted = state.last_commit.plan.choices if state.last_commit else {}
    settled = {item.need for item in itinerary if item.status != "cancelled" or item.need not in wanted}
    needs = (need for need in state.scenario.needs if not need.optional and need.id not in settled)
    return Facts(
        workspace=state.id,
        title=state.scenario.title,
        timezone=state.scenario.timezone,
        as_of=as_of,
        providers={
            name: Provider(title=party.title, simulated=party.sandbox is not None)
            for name, party in state.parties.items()
        },
        itinerary=itinerary,
        gaps=tuple(Gap(need=need.id, label=need.label) for need in needs),
        totals=_totals(state, itinerary),
        approvals=tuple(course.decisions.values()),
        setbacks=tuple(course.setbacks),
        private_until=_private_until(state, as_of),
    )


def _itinerary(state: Workspace, course: Course) -> tuple[Item, ...]:
    bookings = state.bookings

    def item(need: str, offer: Offer, status: str, reservation: Reservation | None = None) -> Item:
        terms = {"provider", "title", "detail", "quantity", "start", "end", "end_zone", "price", "final"}
        return Item.model_validate(
            {
                **offer.model_dump(include={*terms, "cancel_fee"}),
                "need": need,
                "label": course.labels[need],
                "status": status,
                "offer": offer.id,
                "zone": offer.zone or state.scenario.timezone,
                "fee_paid": reservation.fee if reservation else 0,
                "number": reservation.number if reservation else None,
                "approval": course.booked_under.get(reservation.ref) if reservation else None,
            }
        )

    def status(each: Reservation) -> str:
        if each.stage == "confirmed":
            return "booked" if bookings[each.need] is each else "surplus"
        return each.stage if each.stage in ("cancelling", "cancelled") else "unknown"

    # Only a mandate can book a ref, and only the fence proves that it did not.
    items = [
        item(each.need, each.offer, status(each), each)
        for each in (*state.past_reservations.values(), *state.reservations.values())
        if each.approval and each.stage != "released"
    ]
    standing = standing_choices(state).items()
    items += [item(need, offer, "standing") for need, offer in standing if need not in bookings]
    return tuple(
        sorted(items, key=lambda each: (each.start is None, each.start, each.need, each.number or 0))
    )


def _totals(state: Workspace, itinerary: tuple[Item, ...]) -> Totals:
    bookings = sum(item.price for item in itinerary if item.status not in ("cancelled", "unknown"))
    spent, fees = state.scenario.already_spent, state.fees_paid
    return Totals(
        currency=state.scenario.currency,
        already_spent=spent,
        bookings=bookings,
        fees=fees,
        total=spent + bookings + fees,
    )


def _private_until(state: Workspace, as_of: datetime) -> datetime | None:
    """A confirmed ref gives its reader nothing: releasing it does nothing, and cancelling needs a mandate."""
    live = [each for each in state.reservations.values() if each.stage != "confirmed"]
    longest_hold = as_of + timedelta(seconds=HOLD_SECONDS)
    return max((max(e.held_until or longest_hold, e.mandate_expires or as_of) for e in live), default=None)
