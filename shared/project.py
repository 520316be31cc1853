"""A team's own project. The coordinator reads it from two sheets, and seeds the launch sites with it."""

from datetime import date

from pydantic import Field

from shared.models import Count, Id, Label, Model
from shared.protocol.offers import Currency
from shared.workdays import Day, Days

MAX_MEMBERS, MAX_TASKS, MAX_WEEKS = 100, 500, 104
CONTRACTORS = "contractors"


class Member(Model):
    id: Id
    name: Label
    skills: tuple[Id, ...] = Field(max_length=100)
    capacity: Count
    """For a week."""
    days_off: tuple[Days, ...] = ()


class Work(Model):
    id: Id
    title: Label
    owner: Id
    points: Count
    skill: Id | None
    start: Day
    end: Day
    follows: tuple[Id, ...] = ()
    needed: bool = True
    row: int = 0
    """Its place in `TaskSheet.rows`."""


class OwnProject(Model):
    team: tuple[Member, ...] = Field(max_length=MAX_MEMBERS)
    tasks: tuple[Work, ...] = Field(max_length=MAX_TASKS)
    launch: date
    currency: Currency
    parts: int = Field(default=1, ge=1)
    """Loads are whole numbers, so points, capacities and the rate are in this many parts of a point."""
    rate: Count | None = None
    """What a contractor charges, in whole units of the currency."""


class TaskSheet(Model):
    """The sheet as it came, to be given back with the changes."""

    headings: tuple[str, ...]
    rows: tuple[tuple[str | int | float, ...], ...]
    columns: dict[str, int]
    """Where the owner, the start and the end are."""
    left_out: dict[str, str] = Field(default_factory=dict)
    """By a row's place, why it is no part of the plan."""
