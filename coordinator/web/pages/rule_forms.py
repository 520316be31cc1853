"""The form for each kind of rule. A rule's own class says which fields it has."""

from collections.abc import Collection
from itertools import count
from typing import Literal, NamedTuple

from coordinator.scenario_file import write_rule
from coordinator.scenario_file.rules import KINDS
from coordinator.web.pages.scene import Scene
from shared.models import Json

Control = Literal["text", "number", "flag", "need", "needs", "resources"]

KIND_NAMES = {
    "budget": "Budget",
    "daily_window": "Hours of the day",
    "no_overlap": "No overlap",
    "order": "One before another",
    "deadline": "Deadline",
    "limit": "Limit on an attribute",
    "capacity": "Capacity",
    "skills": "Skills",
    "delivery_date": "Delivery date",
}


class Field(NamedTuple):
    name: str
    label: str
    control: Control
    example: str = ""


_FIELDS = (
    Field("first", "This ends first", "need"),
    Field("then", "Then this starts", "need"),
    Field("attribute", "Attribute", "text", "stops"),
    Field("min", "At least", "number"),
    Field("max", "At most", "text"),
    Field("not_before", "Not before", "text", "10:00"),
    Field("not_after", "Not after", "text", "18:00"),
    Field("gap_minutes", "Least minutes between", "number"),
    Field("max_gap_minutes", "Most minutes between", "number"),
    Field("at", "Done by", "text", "+7d 18:00"),
    Field("max_overload_percent", "Overload allowed, %", "number"),
    Field("planned", "Planned date", "text", "2027-09-30"),
    Field("by", "Last acceptable date", "text"),
    Field("slips_above", "Slips above this load, %", "number", "100"),
    Field("points_per_day", "Load points per day of slip", "number", "5"),
    Field("each", "Bound each offer, not the sum", "flag"),
    Field("needs", "Only these (none means all)", "needs"),
    Field("resources", "Only these (none means all)", "resources"),
    Field("soft", "A preference: it never blocks a plan", "flag"),
)


class RuleForm(NamedTuple):
    id: str
    kind: str
    values: Json

    @property
    def title(self) -> str:
        return KIND_NAMES[self.kind]

    @property
    def fields(self) -> list[Field]:
        return [field for field in _FIELDS if field.name in KINDS[self.kind].model_fields]


def unused_id(stem: str, taken: Collection[str]) -> str:
    names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(name for name in names if name not in taken)


def open_rule_form(scene: Scene) -> RuleForm | None:
    state, focus = scene.state, scene.focus
    if focus.rule in state.rules:
        rule = state.rules[focus.rule].rule
        return RuleForm(rule.id, rule.kind, write_rule(rule, state.scenario))
    return RuleForm(unused_id(focus.kind, state.rules), focus.kind, {}) if focus.kind in KINDS else None
