"""The launch project as it was planned: tasks, who owns them and when they run."""

import tomllib
from datetime import date
from pathlib import Path
from typing import Literal

from shared.models import Count, Id, Label, Model
from shared.workdays import between, day_of

LAUNCH_DAY = 20


class Task(Model):
    id: Id
    title: Label
    scope: Literal["critical", "optional", "later"]
    """The launch needs it, can go ahead without it, or has nothing to do with it."""
    skill: Id
    points: Count
    owner: Id
    colleagues: tuple[Id, ...]
    """Who could be asked. Whether they have the skill is for the people site to say."""
    first_day: Count
    last_day: Count
    after: Id | None = None
    divisible: bool = False
    """Colleagues can share it, and a contractor can take it or a part of it."""


class Project(Model):
    people: dict[Id, Label]
    tasks: tuple[Task, ...]


def load_project() -> Project:
    text = Path(__file__).with_name("project.toml").read_text(encoding="utf-8")
    return Project.model_validate(tomllib.loads(text))


def working_day(today: date, number: int) -> date:
    return day_of(between(today, date.max)[number])
