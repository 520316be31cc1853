"""Bookings as events in a calendar, whose server accepts any overlap and forgets what is deleted.

A ref has one event. It is first a tentative *claim*, and becomes the booking only if nothing else is found in
its slot afterwards: of two rivals, at least one sees the other. An event is never deleted, since a late copy
of the first write would bring it back. It is marked cancelled, and that is the fence.
"""

from collections.abc import Collection as Refs
from datetime import UTC, date, datetime, time, timedelta
from typing import Literal
from zoneinfo import ZoneInfo

from icalendar import Calendar, Event

from providers.connectors.caldav.collection import Collection, NoAnswer, ReadOnly, Stored
from providers.kit import Booking, Declined, Found, Offer
from shared.busy_calendar import UnreadableCalendar, read_busy_times
from shared.canonical import sha256
from shared.spans import BusyTimes, Span
from shared.times import real_clock

Stage = Literal["claim", "declined", "booked", "cancelled"]
_STAGE = "X-PLANPACT-STAGE"
_STATUS = {"claim": "TENTATIVE", "booked": "CONFIRMED", "declined": "CANCELLED", "cancelled": "CANCELLED"}
_MOST_WRITES = 6
# Servers place all-day and floating events in a zone of their own choosing.
_MARGIN = timedelta(days=2)


class Diary:
    def __init__(self, collection: Collection, zone: str) -> None:
        self._collection = collection
        self._zone = zone

    def busy(self, wanted: Span, ignoring: Refs[str] = ()) -> BusyTimes:
        ours = set(map(_name, ignoring))
        found = self._collection.between(wanted.start - _MARGIN, wanted.end + _MARGIN)
        text = "\n".join(each.text for each in found if each.name not in ours)
        try:
            return read_busy_times(text, self._zone, wanted) if text else BusyTimes(known=wanted, spans=())
        except UnreadableCalendar as error:
            raise NoAnswer(f"the calendar cannot be read: {error}") from None

    def find(self, ref: str, terms: Offer | None) -> Found | Booking:
        stored = self._collection.read(_name(ref))
        stage = stored and _stage(stored)
        if not stored or stage != "booked":
            return "cancelled" if stage == "cancelled" else "none"
        event = _event(Calendar.from_ical(stored.text.encode()))
        times = {"start": self._instant(event.start), "end": self._instant(event.end)}
        return Booking(terms=terms and terms.model_copy(update=times))

    def book(self, ref: str, terms: Offer, details: dict[str, str]) -> None:
        assert terms.start and terms.end
        for _ in range(_MOST_WRITES):
            stored = self._collection.read(_name(ref))
            stage = stored and _stage(stored)
            if stage == "booked":
                return
            if stage in ("declined", "cancelled"):
                raise Declined("That time has been taken in the calendar.", "sold_out")
            is_taken = bool(self.busy(Span(start=terms.start, end=terms.end), [ref]).spans)
            to: Stage = "declined" if is_taken else "booked" if stored else "claim"
            calendar = Calendar.from_ical(stored.text.encode()) if stored else _new(ref, terms, details)
            if self._write(ref, calendar, to, stored) and to == "booked":
                return
        raise NoAnswer("the event keeps changing")

    def cancel(self, ref: str, terms: Offer) -> None:
        for _ in range(_MOST_WRITES):
            stored = self._collection.read(_name(ref))
            if stored and _stage(stored) in ("declined", "cancelled"):
                return
            calendar = Calendar.from_ical(stored.text.encode()) if stored else _new(ref, terms, {})
            if self._write(ref, calendar, "cancelled", stored):
                return
        raise NoAnswer("the event keeps changing")

    def _write(self, ref: str, calendar: Calendar, stage: Stage, over: Stored | None) -> bool:
        """What people have added to the event stays."""
        for event in calendar.events:
            is_off = _STATUS[stage] == "CANCELLED"
            changed = {
                "STATUS": _STATUS[stage],
                "TRANSP": "TRANSPARENT" if is_off else "OPAQUE",
                _STAGE: stage,
            }
            # Some calendars show a cancelled event like any other.
            named = {"SUMMARY": f"Cancelled: {event.get('SUMMARY', '')}"} if is_off else {}
            stamped = {"DTSTAMP": real_clock(), "SEQUENCE": event.sequence + 1}
            for name, value in (changed | named | stamped).items():
                event.pop(name, None)
                event.add(name, value)
        try:
            return self._collection.write(_name(ref), calendar.to_ical(), over)
        except ReadOnly:
            raise Declined("The calendar does not let this account write to it.") from None

    def _instant(self, when: date) -> datetime:
        moment = when if isinstance(when, datetime) else datetime.combine(when, time.min)
        return moment.replace(tzinfo=moment.tzinfo or ZoneInfo(self._zone)).astimezone(UTC)


def _name(ref: str) -> str:
    """Whoever reads the calendar must not learn the ref."""
    return f"planpact-{sha256(ref.encode())[-32:]}.ics"


def _event(calendar: Calendar) -> Event:
    return calendar.events[0]


def _stage(stored: Stored) -> Stage:
    """People edit events too, so our own mark counts only while the status agrees with it."""
    event = _event(Calendar.from_ical(stored.text.encode()))
    status, mark = str(event.get("STATUS")).upper(), str(event.get(_STAGE))
    if status == "CANCELLED":
        return "declined" if mark == "declined" else "cancelled"
    return "claim" if (status, mark) == ("TENTATIVE", "claim") else "booked"


def _new(ref: str, terms: Offer, details: dict[str, str]) -> Calendar:
    assert terms.start and terms.end
    event, calendar = Event(), Calendar(version="2.0", prodid="-//Planpact//Bookings//EN")
    event.add("uid", _name(ref).removesuffix(".ics"))
    event.add("dtstart", terms.start.astimezone(UTC))
    event.add("dtend", terms.end.astimezone(UTC))
    event.add("summary", ", ".join(filter(None, map(details.get, ("subject", "name")))) or "Booked")
    event.add("description", "Booked with Planpact.")
    calendar.add_component(event)
    return calendar
