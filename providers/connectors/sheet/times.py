"""When a quote is for: a date with times of day, or a start and an end in full."""

import re
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from shared.models import Json
from shared.sheets import Cell, Row
from shared.written.mistakes import Mistake
from shared.written.moments import read_moment, write_clock

_RANGE = re.compile(r"(\d\d?:\d\d)\s*(?:[-–]|to)\s*(\d\d?:\d\d)")
_DAY = timedelta(days=1)


def times_of(row: Row, zone: str | None) -> Json:
    """Empty for a quote with no date. A date with no time is the whole of that day."""
    day, start, end = row["date"], row["start"], row["end"]
    if not (day or start or end):
        return {}
    for cell in (day, start, end):
        if re.match(r"[+-]\d+d", cell.text):  # It would move each time that the sheet is read.
            raise cell.mistake("counts from today", 'Write the date as in "2027-03-05".')
    if zone is None:
        fix = 'Add a column "Timezone", or connect it with --timezone, as in Europe/Berlin.'
        raise (day or start or end).mistake("does not say its time zone", fix)
    if not end and (both := _RANGE.fullmatch(start.text)):
        start, end = replace(start, written=both[1]), replace(start, written=both[2])
    if _clock(start) and not day:
        raise (day if day.heading else start).mistake("has no date", "Give the day as well as the time.")
    if not (day or start):
        raise end.mistake("is an end with no start", "Give the start too.")
    begins = _on(day.day(date.min), start, zone) if day and start else _full(start or day, zone)
    if clock := _clock(end):
        local = begins.astimezone(ZoneInfo(zone))
        ends = _on(local.date() + _DAY * (clock < local.time()), end, zone)
    else:
        ends = _full(end or start or day, zone, is_end=True) if end or not (day and start) else begins
    if ends < begins:
        raise end.mistake("is before the start", "Correct one of the two.")
    return {"start": begins, "end": ends, "zone": zone}


def _clock(cell: Cell) -> time | None:
    try:
        return cell.clock()
    except Mistake:
        return None


def _on(day: date, clock: Cell, zone: str) -> datetime:
    with clock.blamed():
        return read_moment(f"{day} {write_clock(clock.clock())}", zone, day)


def _full(cell: Cell, zone: str, *, is_end: bool = False) -> datetime:
    first, last = (cell.moment(zone, date.min, at) for at in (time.min, time(23, 59, 59)))
    return last + timedelta(seconds=1) if is_end and first != last else first
