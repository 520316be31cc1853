"""The team sheet, and the values that both sheets hold."""

import re
from collections.abc import Collection
from datetime import date, time
from fractions import Fraction
from typing import NamedTuple
from unicodedata import normalize

from shared.project import CONTRACTORS, MAX_MEMBERS
from shared.sheets import Cell, Column, read_sheet
from shared.words import hyphenated, unused_id
from shared.workdays import FIRST_DAY, Days
from shared.written.mistakes import Mistake, quoted

MAX_POINTS, MAX_LISTED = 10_000, 100
COLUMNS = (
    Column("name", ("person", "member", "team member", "full name"), required=True),
    Column("skills", ("skill",), required=True),
    Column("capacity", ("points per week", "points a week", "weekly capacity"), required=True),
    Column("holidays", ("days off", "leave", "away")),
)


class Person(NamedTuple):
    id: str
    name: str
    skills: tuple[str, ...]
    capacity: Fraction
    days_off: tuple[Days, ...]


def read_team(raw: bytes, today: date) -> dict[str, Person]:
    """By `plain` name."""
    team: dict[str, Person] = {}
    rows = [row for row in read_sheet(raw, COLUMNS).rows if not is_total(row["name"], row["skills"])]
    if not 0 < len(rows) <= MAX_MEMBERS:
        raise Mistake(f"the sheet lists {len(rows)} people", f"List from 1 to {MAX_MEMBERS}.")
    for row in rows:
        name = " ".join(row["name"].required().split())
        if plain(name) in team:
            raise row["name"].mistake(f"{quoted(name)} is listed twice", "Give each person one row.")
        key = id_for(name, "person", {CONTRACTORS, "funds", *(each.id for each in team.values())})
        skills = tuple(dict.fromkeys(filter(None, map(skill_id, _listed(row["skills"])))))
        days_off = tuple(_days(row["holidays"], each, today) for each in _listed(row["holidays"]))
        team[plain(name)] = Person(key, name[:200], skills, points_in(row["capacity"]), days_off)
    return team


def is_total(name: Cell, other: Cell) -> bool:
    """The line under a table, which names nobody."""
    return plain(name.written).rstrip(":") in ("total", "totals", "sum") and not other


def plain(name: str) -> str:
    return " ".join(normalize("NFKC", name).casefold().split())


def id_for(name: str, otherwise: str, taken: Collection[str]) -> str:
    """Short enough for an offer's id to hold a task's and a person's."""
    return unused_id(hyphenated(plain(name))[:32] or otherwise, taken)


def skill_id(word: str) -> str:
    """C, C++ and C# stay three skills."""
    return "-".join(re.findall(r"\w[\w+]*", plain(word).replace("#", "sharp")))[:80]


def points_in(cell: Cell) -> Fraction:
    points = Fraction(cell.number())
    if not 0 <= points <= MAX_POINTS or 100 % points.denominator:
        fix = f"Give from 0 to {MAX_POINTS:,}, with at most two decimals."
        raise cell.mistake(f"{quoted(cell.text)} is not a number of points", fix)
    return points


def day_in(cell: Cell, today: date) -> date:
    """Jira gives a time with every date."""
    day = cell.moment("UTC", today, time.min).date()
    if not FIRST_DAY.year < day.year < 2900:
        raise cell.mistake(f"{quoted(cell.text)} is out of range", "Check its year.")
    return day


def _listed(cell: Cell) -> list[str]:
    if len(words := cell.words()) > MAX_LISTED:
        raise cell.mistake(f"lists more than {MAX_LISTED}", "Keep only what the plan needs.")
    return words


def _days(cell: Cell, written: str, today: date) -> Days:
    ends = (Cell(cell.row, cell.column, end, heading=cell.heading) for end in re.split(r" to |\.\.", written))
    days = [day_in(end, today) for end in ends]
    if days[2:] or days[-1] < days[0]:
        raise cell.mistake(f"{quoted(written)} is not a span of days", 'Write "2027-09-06 to 2027-09-10".')
    return Days(first=days[0], last=days[-1])
