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
"""Of all recurring events together. One in the wanted stretch counts ten times more than one before it."""

_DAYS_PER_PERIOD = {"YEARLY": 365, "MONTHLY": 28, "WEEKLY": 7, "DAILY": 1, "HOURLY": 1 / 24}
_TIME_FIELDS = ("DTSTART", "DTEND", "DURATION", "RRULE", "RDATE", "EXDATE", "RECURRENCE-ID", "FREEBUSY")
_CYCLE_YEARS = 400
_COST_INSIDE = 10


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
    """Without the spaces after a date, and the empty RRULE of some exporters, which icalendar refuses."""
    lines = b"\n".join(raw.splitlines()).replace(b"\n ", b"").replace(b"\n\t", b"").split(b"\n")
    return b"\r\n".join(line.rstrip() for line in lines if line.rstrip().upper() != b"RRULE:")


def _busy_times(calendars: list[Calendar], zone: ZoneInfo, wanted: Span) -> BusyTimes:
    if not calendars:
        raise UnreadableCalendar("it holds no whole calendar")
    reports = [each for calendar in calendars for each in calendar.walk("VFREEBUSY")]
    events = [each for calendar in calendars for each in calendar.walk("VEVENT")]
    changes = (each for calendar in calendars for tz in calendar.walk("VTIMEZONE") for each in tz.walk())
    if not all(_is_once_a_year(rule) for each in changes for rule in _all(each, "RRULE")):
        raise UnreadableCalendar("one of its time zones changes more often than yearly")
    repeats = 0.0
    for component in (*events, *reports):
        _require_sound(component)
        repeats += sum(
            _repeats(rule, component.decoded("DTSTART"), wanted) for rule in _all(component, "RRULE")
        )
        if repeats > MAX_REPEATS:
            raise UnreadableCalendar("its events repeat too often to be read")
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
    """The work of expanding it: each date tried since its first, and more for those in the wanted stretch."""
    period = _DAYS_PER_PERIOD.get(str(rule["FREQ"][0]).upper())
    if period is None or int(rule.get("INTERVAL", [1])[0]) < 1:
        raise UnreadableCalendar("an event repeats more often than hourly")
    _require_a_date(rule, start)
    days = max(len(rule.get(part, [0])) for part in ("BYDAY", "BYMONTHDAY", "BYYEARDAY"))
    times = prod(len(rule.get(part, [0])) for part in ("BYHOUR", "BYMINUTE", "BYSECOND"))
    each_day = times * max(1 / period, min(days / 7, 1) if any(part.startswith("BY") for part in rule) else 0)
    last = min(end.toordinal() for end in (wanted.end, *rule.get("UNTIL", ())))
    before, inside = (max(last - first.toordinal(), 0) * each_day for first in (start, wanted.start))
    most = int(rule.get("COUNT", [0])[0]) or before
    return min(before, abs(most)) + _COST_INSIDE * min(before, inside, abs(most))


def _require_a_date(rule: vRecur, start: date) -> None:
    """dateutil looks for one until the year 9999, so the rule is tried first in the calendar's last cycle."""
    endless = vRecur({part: value for part, value in rule.items() if part not in ("UNTIL", "COUNT")})
    text = endless.to_ical().decode()  # type: ignore[no-untyped-call]
    year = start.year + max(9950 - start.year, 0) // _CYCLE_YEARS * _CYCLE_YEARS
    first = datetime.combine(start, start.time() if isinstance(start, datetime) else time.min).replace(
        year=year
    )
    if next(iter(rrulestr(text, dtstart=first)), None) is None:
        raise UnreadableCalendar("an event repeats on a day that does not exist")


def _is_once_a_year(rule: vRecur) -> bool:
    times = (len(rule.get(part, ())) for part in ("BYMONTH", "BYHOUR", "BYMINUTE", "BYSECOND"))
    return rule["FREQ"] == ["YEARLY"] and max(times) <= 1


def _all(component: Component, field: str) -> list[Any]:
    found = component.get(field, [])
    return found if isinstance(found, list) else [found]


def _instant(when: date, zone: ZoneInfo) -> datetime:
    moment = when if isinstance(when, datetime) else datetime.combine(when, time.min)
    return moment.replace(tzinfo=moment.tzinfo or zone).astimezone(UTC)
