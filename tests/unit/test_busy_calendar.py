"""Busy times from iCalendar text."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from coordinator import planner
from coordinator.domain.checks import check_plan
from coordinator.scenario_file import listed_problem, read_scenario
from coordinator.scenario_file.calendar_files import read_with_calendars
from shared.busy_calendar import UnreadableCalendar, read_busy_times, write_busy_times
from shared.refusal import Refusal
from shared.spans import MAX_SPANS, Span
from tests.support.calendars import calendar
from tests.support.problems import TODAY, choose, ids_of, problem_with, slot

ZONE = "Europe/London"
SPRING = Span(start=datetime(2027, 3, 1, tzinfo=UTC), end=datetime(2027, 4, 10, tzinfo=UTC))
MEETING = "DTSTART:20270302T090000Z DTEND:20270302T100000Z"


def busy(*events):
    spans = read_busy_times(calendar(*events), ZONE, SPRING).spans
    return [" ".join(f"{moment.astimezone(ZoneInfo(ZONE)):%d/%H}" for _, moment in span) for span in spans]


def test_a_series_keeps_its_exceptions_and_its_own_clock():
    weekly = "UID:w DTSTART;TZID=America/New_York:20260105T090000 DURATION:PT1H RRULE:FREQ=WEEKLY"
    assert busy(
        f"{weekly} EXDATE;TZID=America/New_York:20270308T090000",
        "UID:w RECURRENCE-ID;TZID=America/New_York:20270322T090000 DTSTART:20270323T080000Z DURATION:PT2H",
        "UID:w RECURRENCE-ID;TZID=America/New_York:20270405T090000 DTSTART:20270405T130000Z"
        " DURATION:PT1H STATUS:CANCELLED",
    ) == ["01/14 01/15", "15/13 15/14", "23/08 23/10", "29/14 29/15"]


def test_all_day_and_floating_events_are_local():
    assert busy("DTSTART;VALUE=DATE:20270401", "DTSTART:20270405T090000 DTEND:20270405T100000") == [
        "01/00 02/00",
        "05/09 05/10",
    ]


@pytest.mark.parametrize("mark", ["TRANSP:TRANSPARENT", "STATUS:CANCELLED", "status:cancelled"])
def test_transparent_and_cancelled_events_leave_the_time_free(mark):
    assert busy(f"{MEETING} STATUS:TENTATIVE") == ["02/09 02/10"]
    assert busy(f"{MEETING} {mark}") == []


@pytest.mark.parametrize("line_end", ["\n", "\r", " \r\n"])
def test_line_ends_and_folds_do_not_matter(line_end):
    text = calendar(f"{MEETING} RRULE:").replace("\r\n", line_end).replace("0302T09", "03\r\n 02T09")
    assert read_busy_times(text, ZONE, SPRING).spans[0].start == datetime(2027, 3, 2, 9, tzinfo=UTC)


def test_what_is_written_reads_back():
    times = read_busy_times(calendar(f"{MEETING} RRULE:FREQ=DAILY;COUNT=3 SUMMARY:Secret"), ZONE, SPRING)
    longer = Span(start=SPRING.start, end=datetime(2030, 1, 1, tzinfo=UTC))
    assert read_busy_times(write_busy_times(times), ZONE, longer) == times
    assert "Secret" not in times.model_dump_json()


def test_a_crowded_calendar_is_known_for_less_time():
    year = Span(start=SPRING.start, end=datetime(2027, 7, 1, tzinfo=UTC))
    times = read_busy_times(calendar("DTSTART:20270301T000000Z DURATION:PT5M RRULE:FREQ=HOURLY"), ZONE, year)
    assert (len(times.spans), times.known.end) == (MAX_SPANS, datetime(2027, 5, 23, 8, tzinfo=UTC))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (__file__, "does not start with BEGIN:VCALENDAR"),
        (calendar(MEETING)[:-20], "cut short"),
        (calendar("DTSTART:tomorrow"), "DTSTART"),
        (calendar("SUMMARY:Lunch"), "'Lunch' has no DTSTART"),
        (calendar(f"{MEETING} EXDATE:never"), "EXDATE"),
        (calendar("DTSTART;TZID=Mars/Olympus:20270302T090000"), "unknown time zone"),
        (calendar(f"{MEETING} RRULE:FREQ=SECONDLY"), "more often than hourly"),
        (calendar(f"{MEETING} RRULE:FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30"), "does not exist"),
        (calendar("DTSTART:19000101T000000Z RRULE:FREQ=HOURLY"), "repeat too often"),
        (calendar(f"{MEETING} RRULE:FREQ=DAILY;INTERVAL=7;BYDAY=MO"), "does not exist"),
    ],
    ids=lambda value: value[:30],
)
def test_a_calendar_that_cannot_be_read_is_never_taken_for_a_free_one(text, cause):
    with pytest.raises(UnreadableCalendar, match=cause):
        read_busy_times(text, ZONE, SPRING)


def test_an_offer_past_the_end_of_what_was_read_cannot_be_checked():
    offers = [slot("far", 1, "10:00", "11:00", day=800), slot("soon", 9, "10:00", "11:00")]
    problem = problem_with({"visit": offers}, {"kind": "busy", "calendar": calendar(MEETING)})
    assert check_plan(problem, choose(problem, visit="far"))[-1].unknown
    assert ids_of(planner.plan(problem)) == {"visit": "soon"}


def test_a_file_on_disk_brings_the_calendar_beside_it(tmp_path):
    (path := tmp_path / "plan.toml").write_text("""title = "T"
currency = "INR"
timezone = "UTC"
rules = [{id = "work", kind = "busy", calendar = "work.ics"}]
[[needs]]
id = "visit"
offers = [
  {id = "early", price = 1, start = 2027-03-02T09:30:00, end = 2027-03-02T10:30:00},
  {id = "late", price = 2.5, start = 2027-03-02T10:00:00Z, end = 2027-03-02T11:00:00Z},
]""")
    with pytest.raises(Refusal, match=r"rules\[work\].calendar: there is no file"):
        read_with_calendars(path)
    (tmp_path / "work.ics").write_text(calendar(MEETING))
    solution = planner.plan(listed_problem(read_scenario(read_with_calendars(path), path.name, TODAY)))
    assert (ids_of(solution), solution.total) == ({"visit": "late"}, 250)
    with pytest.raises(Refusal, match="is a path or an address"):
        read_scenario(path.read_bytes(), str(path), TODAY)
