"""Zone-aware instants, the clock, and times as people read them."""

from collections.abc import Callable
from datetime import UTC, date, datetime
from typing import Annotated
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, AwareDatetime

Clock = Callable[[], datetime]


def real_clock() -> datetime:
    return datetime.now(UTC)


def _in_utc(moment: datetime) -> datetime:
    if not 1970 <= moment.year <= 2999:
        raise ValueError("the year must be between 1970 and 2999")
    return moment.astimezone(UTC)


def _known_zone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValueError(f"{name[:60]!r} is not a time zone; use a name such as Asia/Kolkata") from None
    return name


# Kept in UTC, so that equal instants have one spelling and therefore one hash.
Instant = Annotated[AwareDatetime, AfterValidator(_in_utc)]
Zone = Annotated[str, AfterValidator(_known_zone)]


def format_day(day: date, beside: date | None = None) -> str:
    """With its year, if that is not the year of the day that it is read `beside`."""
    year = f" {day.year}" if beside and beside.year != day.year else ""
    return f"{day:%a} {day.day} {day:%b}{year}"


def format_moment(moment: datetime, zone: str, beside: date | None = None) -> str:
    local = moment.astimezone(ZoneInfo(zone))
    if isinstance(beside, datetime):
        beside = beside.astimezone(local.tzinfo)
    return f"{format_day(local, beside)} {local:%H:%M}"


def format_span(
    start: datetime, end: datetime, zone: str, end_zone: str | None = None, beside: date | None = None
) -> str:
    """`Mon 1 Mar 10:00–11:00`; the zones are named when the two ends differ in them."""
    end_zone = end_zone or zone
    first, last = start.astimezone(ZoneInfo(zone)), end.astimezone(ZoneInfo(end_zone))
    opening = format_moment(start, zone, beside)
    if end_zone != zone:
        return f"{opening} {first:%Z} – {format_moment(end, end_zone)} {last:%Z}"
    if first.date() == last.date():
        return f"{opening}–{last:%H:%M}"
    return f"{opening} – {format_moment(end, zone)}"
