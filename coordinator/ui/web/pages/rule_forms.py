"""The form for each kind of rule. A rule's own class says which fields it has."""

from collections.abc import Collection
from itertools import count
from typing import NamedTuple

from coordinator.domain.rules import KINDS
from coordinator.domain.rules.fields import RuleField
from coordinator.scenario_file import write_rule
from coordinator.ui.web.pages.scene import Scene
from shared.models import Json

KIND_NAMES = {kind: rule.title for kind, rule in KINDS.items()}


class RuleForm(NamedTuple):
    id: str
    kind: str
    values: Json

    @property
    def title(self) -> str:
        return KIND_NAMES[self.kind]

    @property
    def fields(self) -> dict[str, RuleField]:
        return KINDS[self.kind].written_fields()


def unused_id(stem: str, taken: Collection[str]) -> str:
    names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(name for name in names if name not in taken)


def open_rule_form(scene: Scene) -> RuleForm | None:
    state, focus = scene.state, scene.focus
    if focus.rule in state.rules:
        rule = state.rules[focus.rule].rule
        return RuleForm(rule.id, rule.kind, write_rule(rule, state.scenario))
    return RuleForm(unused_id(focus.kind, state.rules), focus.kind, {}) if focus.kind in KINDS else None
