"""For each way in which a rule's field is spelt: its schema, and how it is read and written."""

from collections.abc import Callable, Iterable
from datetime import datetime
from typing import Any, NamedTuple

from coordinator.domain.rules.fields import Spelling
from coordinator.scenario_file import busy_times
from coordinator.scenario_file.setting import Setting
from shared.models import Json
from shared.money import major_units
from shared.written.mistakes import Mistake
from shared.written.moments import read_clock, write_clock, write_moment


class Syntax(NamedTuple):
    schema: Json
    read: Callable[[Setting, Any], object] = lambda setting, written: written
    write: Callable[[Setting, Any], object] = lambda setting, value: value


def _figure(setting: Setting, written: object) -> object:
    if isinstance(written, bool):
        raise Mistake("must be a number", "Correct it and try again.")
    return written


def _speed(setting: Setting, written: object) -> object:
    """Nobody travels at 0 km/h, so that can only stand for no speed given."""
    return None if _figure(setting, written) in (0, "0") else written


def _name(setting: Setting, written: object) -> object:
    return written.strip() if isinstance(written, str) else str(written) if type(written) is int else written


def _values(setting: Setting, written: object) -> list[object]:
    return [
        _name(setting, each) for each in (written if isinstance(written, list) else [written]) if each != ""
    ]


def _names(setting: Setting, written: object) -> list[object]:
    """Unlike a tag's value, an id has no comma in it."""
    parts = (each.split(",") if isinstance(each, str) else [each] for each in _values(setting, written))
    return [_name(setting, name) for names in parts for name in names]


def _respect(setting: Setting, written: object) -> object:
    respect = str(written).strip().lower()
    return None if respect == "tag" else respect


def _as_list(setting: Setting, values: Iterable[object]) -> list[object]:
    return list(values)


def _as_moment(setting: Setting, moment: datetime) -> str:
    return write_moment(moment, setting.zone)


_TEXT = {"type": "string"}
_LIST = {"type": "array", "items": _TEXT}
_SPAN = {"type": "object", "properties": {"start": _TEXT, "end": _TEXT}, "required": ["start", "end"]}
_NAME, _NAMES = Syntax(_TEXT, _name), Syntax(_LIST, _names, _as_list)

SYNTAX: dict[Spelling, Syntax] = {
    "money": Syntax(
        {"type": ["string", "number"]},
        Setting.money,
        lambda setting, minor: str(major_units(minor, setting.currency)),
    ),
    "number": Syntax({"type": "integer"}, _figure),
    "decimal": Syntax({"type": "number"}, _figure),
    "speed": Syntax({"type": "number"}, _speed),
    "flag": Syntax({"type": "boolean"}),
    "clock": Syntax(_TEXT, lambda _, written: read_clock(written), lambda _, clock: write_clock(clock)),
    "start": Syntax(_TEXT, Setting.earliest, _as_moment),
    "end": Syntax(_TEXT, Setting.latest, _as_moment),
    "day": Syntax(_TEXT, Setting.day, lambda _, day: day.isoformat()),
    "weekdays": Syntax(_LIST, busy_times.read_weekdays, _as_list),
    "spans": Syntax({"type": "array", "items": _SPAN}, busy_times.read_spans, busy_times.write_spans),
    "calendar": Syntax(_TEXT, busy_times.read_calendar, busy_times.write_calendar),
    "need": _NAME,
    "needs": _NAMES,
    "resources": _NAMES,
    "attribute": _NAME,
    "tag": _NAME,
    "values": Syntax(_LIST, _values, _as_list),
    "respect": Syntax(_TEXT, _respect),
}
