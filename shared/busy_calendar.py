"""Reads when somebody is busy from iCalendar text. Only the times are kept, never what the events are."""

from collections.abc import Iterator
from datetime import UTC, date, datetime, time
from math import prod
from typing import Any
from zoneinfo import ZoneInfo

import recurring_ical_events
from dateutil.rrule import rrulestr
from icalendar import Calendar, Component, FreeBusy, vRecur

from shared.spans import MAX_SPANS, BusyTimes, Span, merged

MAX_BYTES = 5_000_000
MAX_REPEATS = 500_000
"""Of all recurring events together, each counted from its first day."""

_DAYS_PER_PERIOD = {"YEARLY": 365, "MONTHLY": 28, "WEEKLY": 7, "DAILY": 1, "HOURLY": 1 / 24}
_TIME_FIELDS = ("DTSTART", "DTEND", "DURATION", "RRULE", "RDATE", "EXDATE", "RECURRENCE-ID", "FREEBUSY")
# The weekdays of the calendar come round in 28 years, and dateutil gives up only in the year 9999.
_LAST_CYCLE = 9972


class UnreadableCalendar(ValueError):
    pass


def read_busy_times(text: str, zone: str, wanted: Span) -> BusyTimes:
    """All-day and floating events are local to `zone`. Transparent and cancelled ones leave the time free.

    Less than `wanted` is known if a free/busy report covers less, or there are more than `MAX_SPANS`.
    """
    raw = text.strip().removeprefix("\ufeff").encode(errors="replace")
    if len(raw) > MAX_BYTES:
        raise UnreadableCalendar(f"it is larger than {MAX_BYTES // 10**6} MB")
    if not raw.upper().startswith(b"BEGIN:VCALENDAR"):
        raise UnreadableCalendar("it does not start with BEGIN:VCALENDAR")
    if not raw.upper().endswith(b"END:VCALENDAR"):
        raise UnreadableCalendar("it is cut short: END:VCALENDAR is missing")
    try:
        # Given text and not bytes, icalendar would open a file of that name.
        return _busy_times(Calendar.from_ical(_unfolded(raw), multiple=True), ZoneInfo(zone), wanted)
    except UnreadableCalendar:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        raise UnreadableCalendar(f"it is not valid iCalendar: {str(error)[:120]}") from None


def write_busy_times(busy: BusyTimes) -> str:
    """A free/busy report, which `read_busy_times` reads back."""
    report, calendar = FreeBusy(), Calendar(version="2.0", prodid="-//Planpact//Busy times//EN")
    report.add("uid", "busy-times")
    for name, moment in (
        ("dtstamp", busy.known.start),
        ("dtstart", busy.known.start),
        ("dtend", busy.known.end),
    ):
        report.add(name, moment)
    for span in busy.spans:
        report.add("freebusy", (span.start, span.end))
    calendar.add_component(report)
    return bytes(calendar.to_ical()).decode()


def _unfolded(raw: bytes) -> bytes:
    """With standard line ends, and no spaces before them, which icalendar would take for part of a date."""
    lines = b"\n".join(raw.splitlines()).replace(b"\n ", b"").replace(b"\n\t", b"").split(b"\n")
    return b"\r\n".join(line.rstrip() for line in lines)


def _busy_times(calendars: list[Calendar], zone: ZoneInfo, wanted: Span) -> BusyTimes:
    if not calendars:
        raise UnreadableCalendar("it holds no whole calendar")
    reports = [each for calendar in calendars for each in calendar.walk("VFREEBUSY")]
    events = [each for calendar in calendars for each in calendar.walk("VEVENT")]
    repeats = 0.0
    for component in (*events, *reports):
        _require_sound(component)
        repeats += sum(
            _repeats(rule, component.decoded("DTSTART"), wanted) for rule in _all(component, "RRULE")
        )
        if repeats > MAX_REPEATS:
            raise UnreadableCalendar(f"its events repeat more than {MAX_REPEATS:,} times")
    since = max(
        [wanted.start, *(_instant(each.decoded("DTSTART"), zone) for each in reports if "DTSTART" in each)]
    )
    until = min([wanted.end, *(_instant(each.decoded("DTEND"), zone) for each in reports if "DTEND" in each)])
    if until <= since:
        raise UnreadableCalendar("its free/busy report covers none of the days ahead")
    found = [times for calendar in calendars for times in _events(calendar, zone, since, until)]
    found += [times for report in reports for times in _periods(report)]
    clipped = ((max(_instant(start, zone), since), min(_instant(end, zone), until)) for start, end in found)
    spans = merged(Span(start=start, end=end) for start, end in clipped if start < end)
    if len(spans) > MAX_SPANS:
        spans, until = spans[:MAX_SPANS], spans[MAX_SPANS].start
    return BusyTimes(known=Span(start=since, end=until), spans=spans)


def _events(
    calendar: Calendar, zone: ZoneInfo, since: datetime, until: datetime
) -> Iterator[tuple[date, date]]:
    for event in recurring_ical_events.of(calendar).between(since.astimezone(zone), until.astimezone(zone)):
        if (
            str(event.get("TRANSP")).upper() != "TRANSPARENT"
            and str(event.get("STATUS")).upper() != "CANCELLED"
        ):
            yield event.decoded("DTSTART"), event.decoded("DTEND")


def _periods(report: Component) -> Iterator[tuple[date, date]]:
    for period in _all(report, "FREEBUSY"):
        if period.params.get("FBTYPE", "BUSY").upper() != "FREE":
            yield period.start, period.end


def _require_sound(component: Component) -> None:
    """icalendar passes over what it cannot read, which would make a busy time look free."""
    name = f"the event {str(component.get('SUMMARY') or component.get('UID') or '')[:40]!r}"
    for field, cause in component.errors:
        if field is None or field.upper() in _TIME_FIELDS:
            raise UnreadableCalendar(f"{name} has a faulty {field or 'line'}: {cause[:80]}")
    if component.name == "VEVENT" and "DTSTART" not in component:
        raise UnreadableCalendar(f"{name} has no DTSTART")
    for value in (*_all(component, "DTSTART"), *_all(component, "DTEND")):
        if (zone := value.params.get("TZID")) and isinstance(value.dt, datetime) and value.dt.tzinfo is None:
            raise UnreadableCalendar(f"{name} is in the unknown time zone {zone[:60]!r}")


def _repeats(rule: vRecur, start: date, wanted: Span) -> float:
    """Roughly how many dates the expansion will try. Refuses a rule over which it would never finish."""
    frequency = str(rule["FREQ"][0]).upper()
    if frequency not in _DAYS_PER_PERIOD or int(rule.get("INTERVAL", [1])[0]) < 1:
        raise UnreadableCalendar("an event repeats more often than hourly")
    each_day = prod(len(rule.get(part, [0])) for part in ("BYHOUR", "BYMINUTE", "BYSECOND"))
    ends = [wanted.end, *rule.get("UNTIL", ())]
    days = max(min(end.toordinal() for end in ends) - start.toordinal(), 1)
    if rule.keys() & {"BYMONTHDAY", "BYYEARDAY", "BYWEEKNO", "BYSETPOS"}:
        endless = vRecur(
            {part: value for part, value in rule.items() if part not in ("UNTIL", "COUNT", "INTERVAL")}
        )
        first = datetime.combine(date(_LAST_CYCLE, start.month, start.day), time.min)
        text = endless.to_ical().decode()  # type: ignore[no-untyped-call]
        if next(iter(rrulestr(text, dtstart=first)), None) is None:
            raise UnreadableCalendar("an event repeats on a day that does not exist")
    picks_days = any(part.startswith("BY") for part in rule)
    return days * each_day / min(_DAYS_PER_PERIOD[frequency], 1 if picks_days else 365)


def _all(component: Component, field: str) -> list[Any]:
    found = component.get(field, [])
    return found if isinstance(found, list) else [found]


def _instant(when: date, zone: ZoneInfo) -> datetime:
    moment = when if isinstance(when, datetime) else datetime.combine(when, time.min)
    return moment.replace(tzinfo=moment.tzinfo or zone).astimezone(UTC)
