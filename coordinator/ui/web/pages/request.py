"""What was asked for, and whom it is for."""

from collections import defaultdict
from typing import NamedTuple

from coordinator.domain.details import Missing
from coordinator.domain.needs import cannot_edit
from coordinator.domain.scenario import Need
from coordinator.ui.web.pages.scene import Scene
from coordinator.wording.needs import describe_need, removal_question
from coordinator.wording.planning import nothing_on_sale
from shared.words import as_name


class Asked(NamedTuple):
    need: Need
    text: str
    can_edit: bool
    removal_question: str
    scarcity: str
    """Why nothing is on sale for it, if nothing is."""


class Detail(NamedTuple):
    name: str
    title: str
    value: str
    asked_by: list[str]
    required_by: list[str]
    is_email: bool
    is_missing: bool


class Request(NamedTuple):
    needs: dict[str, Asked]
    details: list[Detail]


def request_of(scene: Scene) -> Request:
    state, naming = scene.state, defaultdict(list)
    for rule, _ in state.rules.values():
        for named in set(rule.named_needs):
            naming[named].append(rule)
    needs = {
        need.id: Asked(
            need,
            describe_need(state, need),
            cannot_edit(state, need.id) is None,
            removal_question(state, need, naming[need.id]),
            nothing_on_sale(state, [need.id], as_name) if need.id in state.scarcity else "",
        )
        for need in state.scenario.asked
    }
    return Request(needs, _details(scene, scene.situation.missing_for(scene.draft)))


def _details(scene: Scene, missing: list[Missing]) -> list[Detail]:
    """One that nobody asks for any more is still listed, so that it can be removed."""
    state, given = scene.state, scene.state.scenario.details
    parties = (state.providers[name] for name in state.scenario.providers)
    schemas = [(each.title, each.details) for each in parties if each.details]

    def detail(name: str) -> Detail:
        fields = [(title, asked.properties[name]) for title, asked in schemas if name in asked.properties]
        return Detail(
            name=name,
            title=next((field.title for _, field in fields if field.title), as_name(name)),
            value=given.get(name, ""),
            asked_by=[title for title, _ in fields],
            required_by=[title for title, asked in schemas if name in asked.required],
            is_email=any(field.format == "email" for _, field in fields),
            is_missing=any(name in each.names for each in missing),
        )

    names = [name for _, asked in schemas for name in asked.properties]
    return [detail(name) for name in dict.fromkeys([*names, *given])]
