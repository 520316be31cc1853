"""The itinerary as an iCalendar file."""

from icalendar import Calendar, Event, Timezone

from coordinator.receipt import wording
from coordinator.receipt.summary import Facts, Item
from shared.money import format_money


def calendar_of(facts: Facts) -> bytes:
    """A cancelled booking stays in, marked so: importing the file again then withdraws its event."""
    calendar = Calendar()
    calendar.add("prodid", "-//Planpact//Receipt//EN")
    calendar.add("version", "2.0")
    calendar.add("name", facts.title)
    for item in facts.itinerary:
        if item.start and item.status not in ("standing", "unknown", "awaited"):
            calendar.add_component(_event(facts, item))
    if not calendar.subcomponents:  # RFC 5545 requires a component; this one adds nothing to a diary.
        calendar.add_component(Timezone.from_tzid("UTC"))
    written: bytes = calendar.to_ical()
    return written


def _event(facts: Facts, item: Item) -> Event:
    provider, currency = facts.providers[item.provider], facts.totals.currency
    is_cancelled = item.status in ("cancelled", "withdrawn")
    lines = [
        "A simulation: nothing real is booked." if provider.simulated else "",
        f"{wording.tag(item).label} at {provider.title}, {format_money(item.price, currency)}.",
        f"Confirmation: {item.confirmation}" if item.confirmation else "",
        wording.terms(item, currency),
        item.detail,
    ]
    event = Event()
    event.add("uid", f"{facts.workspace}-{item.number}@planpact")
    event.add("dtstamp", facts.as_of)
    event.add("sequence", int(is_cancelled))
    event.add("status", "CANCELLED" if is_cancelled else "CONFIRMED")
    # Some calendars show a cancelled event like any other.
    event.add("summary", f"{'Cancelled: ' if is_cancelled else ''}{item.label}: {item.title}")
    event.add("description", "\n".join(filter(None, lines)))
    event.add("dtstart", item.start)
    if item.end != item.start:
        event.add("dtend", item.end)
    return event
