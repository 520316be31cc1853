"""When nothing fits: the rules that conflict, and each way out as one click."""

from typing import NamedTuple

from coordinator.domain import impasse as domain
from coordinator.domain.workspace import Workspace
from coordinator.scenario_file import write_rule
from coordinator.ui.web.pages.scene import Button, Scene
from coordinator.wording.planning import caveat, impossible, nothing_on_sale
from shared.words import as_name, capitalised, listed

_LABELS = {"change_rule": "Relax this rule", "drop_rule": "Drop this rule", "unlock": "Unlock it"}
_GIVES = {
    "budget": "more money",
    "capacity": "more load",
    "delivery_date": "a later date",
    "limit": "less scope",
}


class WayOut(NamedTuple):
    text: str
    button: Button | None
    title: str = ""
    """For one of a team's trade-offs: what it gives."""


class WaysOut(NamedTuple):
    reason: str
    ways_out: list[WayOut]

    @property
    def first(self) -> Button | None:
        return next((way.button for way in self.ways_out if way.button), None)


def impasse(scene: Scene) -> WaysOut | None:
    state, found = scene.state, scene.state.impasse
    if found is None or state.pending or state.is_busy:
        return None
    ways = [
        WayOut(f"{capitalised(each.text)}.", _button(state, each), _title(state, each))
        for each in found.ways_out
    ]
    if needs := list(found.without_offers):
        text = f"The rest can go ahead without {listed([state.label(need) for need in needs])}."
        ways.append(WayOut(text, Button("Go without", "keep_as_it_is", {"needs": needs})))
    unsold = nothing_on_sale(state, found.without_offers, as_name)
    return WaysOut(f"{impossible(found, caveat(state))} {unsold}".strip(), ways)


def _title(state: Workspace, way: domain.WayOut) -> str:
    kinds = [each.rule.kind if each.rule else "" for each in way.changes]
    is_a_trade_off = state.resources and all(kind in _GIVES for kind in kinds)
    return (
        capitalised(listed([words for kind, words in _GIVES.items() if kind in kinds]))
        if is_a_trade_off
        else ""
    )


def _button(state: Workspace, way: domain.WayOut) -> Button | None:
    if not way.can_be_taken:
        return None
    changes = way.changes
    arguments = {
        "rules": [write_rule(each.rule, state.scenario) for each in changes if each.rule],
        "remove": [each.target for each in changes if each.action == "drop_rule"],
        "unlock": [each.target for each in changes if each.action == "unlock"],
    }
    if _title(state, way):
        return Button("Plan with this", "relax", arguments | {"plan": True})
    return Button("Make these changes" if changes[1:] else _LABELS[changes[0].action], "relax", arguments)
