"""The task sheet: a plain one, or Jira's CSV export."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from fractions import Fraction
from math import ceil

from coordinator.project_sheets.team import Person, day_in, id_for, is_total, plain, points_in, skill_id
from shared.project import MAX_TASKS, MAX_WEEKS, TaskSheet
from shared.sheets import Cell, Column, Row, Sheet, read_sheet
from shared.words import listed
from shared.workdays import WEEK, later
from shared.written.mistakes import Mistake, quoted

_POINTS = ("story points", "custom field (story points)", "custom field (story point estimate)", "estimate")
_END = ("end date", "due date", "due", "finish", "custom field (target end)")
COLUMNS = (
    Column("task", ("summary", "title", "name"), required=True),
    Column("owner", ("assignee", "assigned to"), required=True),
    Column("points", (*_POINTS, "story point estimate"), required=True, repeats=True),
    Column("skill", ("skills",)),
    Column("start", ("start date", "custom field (start date)", "custom field (target start)"), repeats=True),
    Column("end", _END, required=True, repeats=True),
    Column("follows", ("after", "depends on", "blocked by", "predecessors")),
    Column("needed", ("launch needs it", "needed for launch", "critical", "required", "launch")),
    Column("id", ("key",)),
    Column("issue key"),
    Column("issue type"),
    Column("status category", ("status",)),
    Column("resolution"),
    Column("labels", ("components", "component/s"), repeats=True),
    # Jira heads a column with each kind of link, so the note in brackets must match too.
    Column("inward issue link (blocks)", repeats=True),
    Column("outward issue link (blocks)", repeats=True),
)
_OVER = ("done", "closed", "resolved", "cancelled", "canceled")


@dataclass(frozen=True)
class Task:
    id: str
    title: str
    owner: str
    points: Fraction
    skill: str | None
    start: date
    end: date
    needed: bool
    place: int
    row: Row


def read_tasks(
    raw: bytes, team: Mapping[str, Person], today: date, can_hire: bool
) -> tuple[list[Task], Sheet, TaskSheet]:
    sheet = read_sheet(raw, COLUMNS)
    if not (sheet.headings["start"] or sheet.headings["issue key"]):
        raise Mistake('there is no column "start"', 'Head one with "start" or "start date".')
    held = {skill for person in team.values() for skill in person.skills}
    tasks: list[Task] = []
    left_out, taken = {}, {"funding"}
    for place, row in enumerate(sheet.rows):
        if why := _why_left_out(row):
            left_out[str(place)] = why
            continue
        if len(tasks) == MAX_TASKS:
            raise Mistake(f"there are more than {MAX_TASKS} open tasks", "Keep only those of this launch.")
        title, owner, points = (
            row["task"].required(),
            _owner(row["owner"], team),
            points_in(_first(row, "points")),
        )
        start, end = _dates(row, today, points, owner)
        taken.add(key := id_for((row["issue key"] or row["id"]).text or title, "task", taken))
        needed = row["needed"].flag() if row["needed"] else True
        skill = _skill(row, held, can_hire)
        tasks.append(Task(key, title[:200], owner.id, points, skill, start, end, needed, place, row))
    if not tasks:
        raise Mistake("the sheet has no open task with an owner, points and an end", "Give it at least one.")
    first, last = min(tasks, key=lambda each: each.start), max(tasks, key=lambda each: each.end)
    if (last.end - first.start).days > 7 * MAX_WEEKS:
        cause = f"is more than {MAX_WEEKS} weeks after the start in row {first.row.number}"
        raise _first(last.row, "end").mistake(cause, "Check both years.")
    return tasks, sheet, _as_it_came(sheet, left_out)


def _first(row: Row, name: str) -> Cell:
    """Jira has a column for each field that could hold it, and fills one."""
    return next(iter(row.all(name)), row[name])


def _why_left_out(row: Row) -> str | None:
    """A backlog is full of issues that nobody has planned. In a plain sheet a gap is a mistake."""
    if row["status category"].text.casefold() in _OVER or row["resolution"].text.casefold() not in (
        "",
        "unresolved",
    ):
        return "done"
    if not row["issue key"]:
        return "a total" if is_total(row["task"], row["owner"]) else None
    if row["issue type"].text.casefold() == "epic":
        return "an epic"
    gaps = {"owner": "unassigned", "points": "not estimated", "end": "with no due date"}
    return next((why for name, why in gaps.items() if not _first(row, name)), None)


def _owner(cell: Cell, team: Mapping[str, Person]) -> Person:
    if found := team.get(plain(cell.required())):
        return found
    names = listed([quoted(each.name) for each in team.values()], style="or")
    raise cell.mistake(f"{quoted(cell.text)} is not on the team sheet", f"Add them there, or use {names}.")


def _dates(row: Row, today: date, points: Fraction, owner: Person) -> tuple[date, date]:
    end = day_in(_first(row, "end"), today)
    if row["issue key"] and not row.all("start"):
        days = ceil(WEEK * points / owner.capacity) if owner.capacity else 1
        return later(end, 1 - min(max(days, 1), WEEK * MAX_WEEKS)), end
    if (start := day_in(_first(row, "start"), today)) > end:
        raise _first(row, "end").mistake(f"is before the start, {start}", "Correct one of the two.")
    return start, end


def _skill(row: Row, held: set[str], can_hire: bool) -> str | None:
    if not (cell := row["skill"]):
        labels = (skill_id(word) for label in row.all("labels") for word in label.words())
        return next((label for label in labels if label in held), None)
    if cell.words()[1:]:
        raise cell.mistake("names several skills", "Name the one that the task needs most.")
    if (skill := skill_id(cell.text)) not in held and not can_hire:
        fix = f"Add it to someone, or give a contractor rate. The team has: {listed(sorted(held)) or 'none'}."
        raise cell.mistake(f"nobody on the team has the skill {quoted(cell.text)}", fix)
    return skill or None


def _as_it_came(sheet: Sheet, left_out: dict[str, str]) -> TaskSheet:
    known = (cell for cells in sheet.headings.values() for cell in cells)
    headings = sorted([*known, *sheet.others], key=lambda cell: cell.column)

    def value(cell: Cell) -> str | int | float:
        if cell.typed is None:
            return cell.written
        return int(cell.typed) if cell.typed.is_integer() else cell.typed

    return TaskSheet(
        headings=tuple(cell.written for cell in headings),
        rows=tuple(tuple(value(row.under(heading)) for heading in headings) for row in sheet.rows),
        columns={
            name: headings.index(cells[0])
            for name in ("owner", "start", "end")
            if (cells := sheet.headings[name])
        },
        left_out=left_out,
    )
