"""The form for each kind of rule. A rule's own class says which fields it has."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple, get_args

from coordinator.domain.rules import KINDS
from coordinator.domain.rules.daily import WEEKDAYS
from coordinator.domain.rules.fields import RuleField, Spelling
from coordinator.domain.rules.likeness import Respect
from coordinator.domain.traits import folded
from coordinator.scenario_file import write_rule
from coordinator.scenario_file.names import KnownNames
from coordinator.ui.web.pages.scene import Scene
from shared.models import Json
from shared.words import unused_id

KIND_NAMES = {kind: rule.title for kind, rule in KINDS.items()}
_FIXED: dict[Spelling, Mapping[str, str]] = {
    "weekdays": {day: day.title() for day in WEEKDAYS},
    "respect": {respect: respect.title() for respect in get_args(Respect)},
}


class RuleForm(NamedTuple):
    id: str
    kind: str
    values: Json
    picks: Mapping[Spelling, Mapping[str, str]] = MappingProxyType({})
    """For each spelling, the names that the workspace has, with their labels."""
    tags: Mapping[str, Sequence[str]] = MappingProxyType({})

    @property
    def title(self) -> str:
        return KIND_NAMES[self.kind]

    @property
    def fields(self) -> dict[str, RuleField]:
        return KINDS[self.kind].written_fields()

    def options(self, field: str) -> Mapping[str, str] | None:
        """What the rule names stays on the list, even if nothing has that name any more."""
        spelling, value = self.fields[field].spelling, self.values.get(field) or []
        known = {**_FIXED, **self.picks}.get(spelling)
        named = value if isinstance(value, list) else [value]
        return None if known is None else {**known, **{name: name for name in named if name not in known}}

    def tag_values(self, field: str) -> dict[str, dict[str, str]]:
        """By tag, the values on offer. The rule's own come in its own spelling."""
        tag, own = self.values.get("tag", ""), self.values.get(field, ())
        groups = dict(self.tags)
        if tag:
            groups[tag] = list({folded(value): value for value in (*groups.get(tag, ()), *own)}.values())
        return {name: {value: value for value in values} for name, values in groups.items()}


def open_rule_form(scene: Scene) -> RuleForm | None:
    state, focus = scene.state, scene.focus
    if focus.rule in state.rules:
        rule = state.rules[focus.rule].rule
        form = RuleForm(rule.id, rule.kind, write_rule(rule, state.scenario))
    elif focus.kind in KINDS:
        form = RuleForm(unused_id(focus.kind, state.rules), focus.kind, {})
    else:
        return None
    known = KnownNames(scene.problem)
    if tag := form.values.get("tag"):
        form.values["tag"] = next((name for name in known.tags if name.casefold() == tag.casefold()), tag)
    picks: dict[Spelling, Mapping[str, str]] = {
        "need": scene.need_labels,
        "needs": scene.need_labels,
        "resources": {name: name for name in known.resources} | scene.resource_labels,
        "attribute": {name: name.replace("_", " ") for name in known.attributes},
        "tag": {name: name.replace("_", " ") for name in known.tags},
    }
    return form._replace(picks=picks, tags=known.tags)
