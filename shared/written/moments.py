"""Dates and times as people write them. What could mean two things, or nothing, is refused."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from functools import lru_cache
from zoneinfo import ZoneInfo

from dateutil import parser, tz

from shared.written.mistakes import Mistake, quoted

_CLOCK = (
    r"(?P<hour>\d\d?)(?=:|(?:\.\d\d)?\s?[ap]\.?m)(?:[:.](?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))?)?"
    r"\s?(?:(?P<half>[ap])\.?m\.?)?"
)
_OFFSET = r"(?P<offset>Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)"
_TIME_OF_DAY = re.compile(_CLOCK, re.IGNORECASE)
_MOMENT = re.compile(rf"(?P<day>.+?)(?:T|,?\s(?:at\s)?){_CLOCK}\s?{_OFFSET}?", re.IGNORECASE)
_RELATIVE = re.compile(r"([+-]\d{1,5})d")
_NAMED_TIMES = {
    **dict.fromkeys(("midnight", "12 midnight", "12:00 midnight", "end of day", "end of the day"), time.min),
    **dict.fromkeys(("noon", "12 noon", "12:00 noon", "midday"), time(12)),
}
_YEARS = range(1970, 3000)


def read_clock(written: object) -> time:
    if isinstance(written, time):
        return written
    if named := _NAMED_TIMES.get(_tidy(written).lower()):
        return named
    if parts := _TIME_OF_DAY.fullmatch(_tidy(written)):
        return _clock(parts)
    raise Mistake(f"{quoted(written)} is not a time of day", 'Write it as in "10:00" or "10 AM".')


def read_day(written: object, today: date) -> date:
    text = _tidy(written)
    if relative := _RELATIVE.fullmatch(text):
        readings = {today + timedelta(days=int(relative[1]))}
    else:
        readings = _readings(text)
    if len(readings) > 1:
        spelt = " or ".join(f'"{day}"' for day in sorted(readings))
        raise Mistake(f"{quoted(written)} is ambiguous", f"Write {spelt}, whichever you mean.")
    if not readings:
        fix = 'Write it as in "2027-03-05", or "+7d" for a week from today; a time follows as in "+7d 10:00".'
        raise Mistake(f"{quoted(written)} is not a date", fix)
    [day] = readings
    if day.year not in _YEARS:
        raise Mistake(f"{quoted(written)} is out of range", f"Use a year from {_YEARS[0]} to {_YEARS[-1]}.")
    return day


_day = lru_cache(maxsize=1024)(read_day)  # Many times fall on few days.


def read_moment(written: object, zone: str, today: date, whole_day_at: time | None = None) -> datetime:
    """`whole_day_at` is the time that a bare date stands for, where it has an obvious one."""
    written = _tidy(written)
    parts = _MOMENT.fullmatch(written)
    if parts is None:
        day = read_day(written, today)
        if whole_day_at is None:
            raise Mistake(f"{quoted(written)} has no time of day", f'Add one, as in "{day} 10:00".')
        return datetime.combine(day, whole_day_at, ZoneInfo(zone)).astimezone(UTC)
    wall = datetime.combine(_day(parts["day"], today), clock := _clock(parts))
    if parts["hour"] == "24":
        wall += timedelta(days=1)
    if offset := parts["offset"]:
        try:
            return datetime.fromisoformat(wall.isoformat() + ("Z" if offset.isalpha() else offset))
        except ValueError:
            raise Mistake(f"{quoted(offset)} is not a UTC offset", 'Write it as in "+05:30".') from None
    local = datetime.combine(wall, clock, ZoneInfo(zone))
    if local.utcoffset() == local.replace(fold=1).utcoffset():
        return local.astimezone(UTC)
    if not tz.datetime_exists(local):
        cause = f"{quoted(written)} does not exist in {zone}: the clocks skip it"
        raise Mistake(cause, "Choose a time before or after the clocks change.")
    either = " or ".join(f'"{local.replace(fold=fold).isoformat(timespec="minutes")}"' for fold in (0, 1))
    raise Mistake(f"{quoted(written)} is ambiguous: it occurs twice in {zone}", f"Write {either}.")


def write_clock(clock: time) -> str:
    return clock.isoformat("auto" if clock.second or clock.microsecond else "minutes")


def write_moment(moment: datetime, zone: str) -> str:
    local = moment.astimezone(ZoneInfo(zone))
    if tz.datetime_ambiguous(local):
        return local.isoformat()
    return f"{local.date()}T{write_clock(local.time())}"


def _tidy(written: object) -> str:
    """Native TOML dates print in ISO form, so they take the same path as text."""
    return " ".join(str(written)[:100].split())


def _clock(parts: re.Match[str]) -> time:
    if (clock := _time_of_day(*parts.group("hour", "minute", "second", "half"))) is None:
        raise Mistake(f"{quoted(parts[0])} is not a time of day", "Use a time from 00:00 to 24:00.")
    return clock


@lru_cache(maxsize=2048)
def _time_of_day(hours: str, minute: str | None, second: str | None, half: str | None) -> time | None:
    hour = int(hours)
    if hour == 24 and not half and not float(minute or 0) and not float(second or 0):
        return time.min
    if not half or 1 <= hour <= 12:
        hour = hour % 12 + 12 * (half.lower() == "p") if half else hour
        with suppress(ValueError):
            return time.fromisoformat(f"{hour:02}:{minute or '00'}:{second or '00'}")
    return None


def _readings(text: str) -> set[date]:
    """Every date that the text could mean. It must give the day, the month and all of the year."""
    with suppress(ValueError):
        if year_first := re.fullmatch(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)", text):
            return {date(*map(int, year_first.groups()))}
        if year_last := re.fullmatch(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4})", text):
            one, other, year = map(int, year_last.groups())
            return {date(year, month, day) for month, day in ((one, other), (other, one)) if month <= 12}
        words = re.findall(r"[^\W\d_]+", re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", text))
        names = parser.parserinfo()
        months, weekdays = [w for w in words if names.month(w)], [w for w in words if not names.month(w)]
        if len(months) == 1 and sorted(map(len, re.findall(r"\d+", text))) in ([1, 4], [2, 4]):
            day = parser.parse(text, ignoretz=True).date()
            if all(names.weekday(word) == day.weekday() for word in weekdays):
                return {day}
    return set()
