"""A personnel file, and the facts about it that a plan may rely on."""

from datetime import date
from typing import Literal, get_args

from shared.journal.entries import Actor
from shared.models import Id, Json, Label, Model, Text
from shared.protocol.offers import Resource
from shared.workdays import Days

Office = Literal["Berlin", "Lisbon", "London", "Nairobi", "Remote"]
Level = Literal["Junior", "Mid-level", "Senior", "Staff", "Principal"]
LEVELS: tuple[Level, ...] = get_args(Level)
PaperKind = Literal["review", "plan", "resolution", "promotion", "relocation", "absence", "termination"]

FULL_CAPACITY = 100
MOVING_POINTS = 10  # A move takes two working days.


class Paper(Model):
    """What a write leaves in the file."""

    kind: PaperKind
    heading: Label
    text: str = ""
    on: date
    by: Actor
    version: int


class Employee(Model):
    id: Id
    name: Label
    role: Label
    level: Level
    office: Office
    manager: Id | None = None
    skills: tuple[Id, ...] = ()
    """Only the launch team's are on record."""
    absent: bool = False
    away: tuple[Days, ...] = ()
    points_a_week: int | None = None
    """Of someone on an imported team."""
    moved_on: date | None = None
    promoted_on: date | None = None
    left_on: date | None = None
    plan: Text | None = None
    """The goal of the open improvement plan."""
    papers: tuple[Paper, ...] = ()

    @property
    def capacity(self) -> int:
        if self.points_a_week is not None:
            return self.points_a_week
        return FULL_CAPACITY - (MOVING_POINTS if self.moved_on else 0)

    @property
    def next_level(self) -> Level | None:
        return next(iter(LEVELS[LEVELS.index(self.level) + 1 :]), None)

    @property
    def status(self) -> str:
        return "former" if self.left_on else "absent" if self.absent else "present"

    def promoted_in_quarter_of(self, day: date) -> bool:
        return self.promoted_on is not None and _quarter(self.promoted_on) == _quarter(day)

    def marked(self, absent: bool, days: Days | None) -> Json:
        """The fields that marking them so would set. Without days it speaks for all time."""
        if days is None:
            return {"absent": absent, "away": ()}
        rest = [part for each in ([Days()] if self.absent else self.away) for part in each.without(days)]
        away = sorted([*rest, days] if absent else rest, key=lambda each: each.first)
        return {} if absent and self.absent else {"absent": False, "away": tuple(away)}

    def as_resource(self) -> Resource:
        """Someone who left stays listed, as absent, so that a plan can tell whose work needs a new home."""
        return Resource(
            id=self.id,
            label=f"{self.name} (left)" if self.left_on else self.name,
            capacity=self.capacity,
            skills=self.skills,
            absent=self.status != "present",
            away=self.away,
            weekly=self.points_a_week is not None,
        )


def _quarter(day: date) -> tuple[int, int]:
    return day.year, (day.month - 1) // 3
