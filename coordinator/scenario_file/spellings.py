"""For each way in which a rule's field is spelt: its schema, and how it is read and written."""

from collections.abc import Callable
from typing import Any, NamedTuple

from coordinator.domain.rules.fields import Spelling
from coordinator.scenario_file.mistakes import Mistake
from coordinator.scenario_file.moments import read_clock, write_clock, write_moment
from coordinator.scenario_file.setting import Setting
from shared.models import Json
from shared.money import major_units


class Syntax(NamedTuple):
    schema: Json
    read: Callable[[Setting, Any], object] = lambda setting, written: written
    write: Callable[[Setting, Any], object] = lambda setting, value: value


def _whole(setting: Setting, written: object) -> object:
    if isinstance(written, bool):
        raise Mistake("must be a whole number", "Correct it and try again.")
    return written


def _name(setting: Setting, written: object) -> object:
    return str(written) if type(written) is int else written


def _names(setting: Setting, written: object) -> object:
    if written == []:
        raise Mistake("names nothing", "Name some, or leave the field out to mean all of them.")
    return [_name(setting, each) for each in (written if isinstance(written, list) else [written])]


_TEXT = {"type": "string"}
_NAME = Syntax(_TEXT, _name)
_NAMES = Syntax({"type": "array", "items": _TEXT}, _names, lambda setting, names: list(names))

SYNTAX: dict[Spelling, Syntax] = {
    "money": Syntax(
        {"type": ["string", "number"]},
        Setting.money,
        lambda setting, minor: str(major_units(minor, setting.currency)),
    ),
    "number": Syntax({"type": "integer"}, _whole),
    "flag": Syntax({"type": "boolean"}),
    "clock": Syntax(_TEXT, lambda _, written: read_clock(written), lambda _, clock: write_clock(clock)),
    "end": Syntax(_TEXT, Setting.latest, lambda setting, moment: write_moment(moment, setting.zone)),
    "day": Syntax(_TEXT, Setting.day, lambda _, day: day.isoformat()),
    "need": _NAME,
    "needs": _NAMES,
    "resources": _NAMES,
    "attribute": _NAME,
}
