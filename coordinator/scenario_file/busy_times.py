"""Days of the week, spans of time and calendars, as people write them."""

import re
from collections.abc import Sequence
from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

from coordinator.domain.rules.daily import WEEKDAYS
from coordinator.scenario_file.setting import Setting, interpret
from shared.connector_file import NAME
from shared.models import Json
from shared.spans import MAX_SPANS, BusyTimes, Span
from shared.written.mistakes import Mistake, build, inside, quoted
from shared.written.moments import read_clock, write_clock, write_moment

CALENDAR_DAYS = 731
_TO = re.compile(r"\s(?:to|until|[-–])\s|–|(?<=:\d\d)[-/](?=\d\d?:\d\d$)|/(?=\d{4}-)")


def is_calendar_file(written: object) -> bool:
    return isinstance(written, str) and written.lower().endswith(".ics") and "\n" not in written


def read_calendar(setting: Setting, written: object) -> BusyTimes | str:
    """A connected calendar's name stays as it is, for the server to look up."""
    if isinstance(written, str) and re.fullmatch(NAME, written):
        return written
    from shared.busy_calendar import UnreadableCalendar, read_busy_times  # Slow to load, and seldom needed.

    if is_calendar_file(written):
        fix = (
            "Give the calendar's text, or choose the file in the rule's form. Only the terminal reads a path."
        )
        raise Mistake(f"{quoted(written)} is a path or an address, not a calendar", fix)
    since = datetime.combine(setting.today, time.min, ZoneInfo(setting.zone))
    try:
        return read_busy_times(
            str(written), setting.zone, Span(start=since, end=since + timedelta(CALENDAR_DAYS))
        )
    except ValueError as error:
        cause = str(error) if isinstance(error, UnreadableCalendar) else "it would reach past the year 2999"
        raise Mistake(cause, "Export the calendar again as .ics, or list its spans.") from None


def write_calendar(setting: Setting, busy: BusyTimes | str) -> str:
    from shared.busy_calendar import write_busy_times

    return busy if isinstance(busy, str) else write_busy_times(busy)


def read_spans(setting: Setting, written: object) -> list[Span]:
    listed = written.splitlines() if isinstance(written, str) else written
    listed = listed if isinstance(listed, list) else [listed]
    if len(listed) > MAX_SPANS:
        raise Mistake(f"has more than {MAX_SPANS:,} spans", "Give only those near the plan.")
    spans = []
    for number, each in enumerate(listed, 1):
        with inside(f"#{number}"):
            spans += [_span(setting, _ends(each))] if str(each).strip() else []
    return spans


def write_spans(setting: Setting, spans: Sequence[Span]) -> list[Json]:
    return [{name: write_moment(moment, setting.zone) for name, moment in span} for span in spans]


def _ends(written: object) -> Json:
    """A table, a pair, "A to B", or a date alone for the whole of that day."""
    if isinstance(written, dict):
        names = {"from": "start", "to": "end", "until": "end"}
        return {names.get(name) or name: value for name, value in written.items() if value not in (None, "")}
    ends = written if isinstance(written, list) else _TO.split(str(written)[:200].strip())
    if not 1 <= len(ends) <= 2:
        raise Mistake(
            f"{quoted(written)} is not a span", 'Write it as in {start = "+2d 09:00", end = "+2d 11:00"}.'
        )
    return {"start": ends[0], "end": ends[-1]}


def _span(setting: Setting, ends: Json) -> Span:
    def end(written: object) -> datetime:
        try:
            clock = read_clock(written)
        except Mistake:
            return setting.end_of(written)
        # A time alone is the next time that the clock shows it.
        start = setting.earliest(ends["start"]).astimezone(ZoneInfo(setting.zone))
        return setting.moment(f"{start.date() + timedelta(clock < start.time())} {write_clock(clock)}")

    if "start" not in ends:
        raise Mistake("is missing", "Give each span a start and an end.", "start")
    return build(Span, interpret(ends, start=setting.earliest, end=end))


def read_weekdays(setting: Setting, written: object) -> list[str]:
    """Names and their beginnings, ranges such as "mon-fri", "weekdays" and "weekend"."""
    text = " ".join(map(str, written)) if isinstance(written, list) else str(written)
    text = re.sub(r"weekends?", "sat-sun", re.sub(r"weekdays?", "mon-fri", text[:500].lower()))
    days: list[str] = []
    for part in re.sub(r" ?[-–] ?| to ", "-", " ".join(re.sub(r",|\band\b", " ", text).split())).split():
        first, last = _weekday(part.partition("-")[0]), _weekday(part.rpartition("-")[2])
        days += [WEEKDAYS[(first + step) % 7] for step in range((last - first) % 7 + 1)]
    return days


def _weekday(word: str) -> int:
    names = ("mondays", "tuesdays", "wednesdays", "thursdays", "fridays", "saturdays", "sundays")
    for number, name in enumerate(names):
        if len(word.rstrip(".")) > 1 and name.startswith(word.rstrip(".")):
            return number
    raise Mistake(f"{quoted(word)} is not a day of the week", f"Use {', '.join(WEEKDAYS)}.")
