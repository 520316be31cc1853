"""When nothing fits: the rules that conflict, and each way out as one click."""

from typing import NamedTuple

from coordinator.domain.impasse import Relaxation
from coordinator.domain.workspace import Workspace
from coordinator.scenario_file import write_rule
from coordinator.ui.web.pages.scene import Button, Scene
from coordinator.wording.planning import caveat, impossible
from shared.words import capitalised, listed


class WayOut(NamedTuple):
    text: str
    button: Button | None


class WaysOut(NamedTuple):
    reason: str
    ways_out: list[WayOut]

    @property
    def first(self) -> Button | None:
        return next((way.button for way in self.ways_out if way.button), None)


def impasse(scene: Scene) -> WaysOut | None:
    state, found = scene.state, scene.state.impasse
    if found is None or state.pending or state.is_committing:
        return None
    ways = [WayOut(f"{capitalised(each.text)}.", _button(state, each)) for each in found.relaxations]
    if needs := list(found.without_offers):
        text = f"The rest can go ahead without {listed([state.label(need) for need in needs])}."
        ways.append(WayOut(text, Button("Go without", "keep_as_it_is", {"needs": needs})))
    return WaysOut(impossible(found, caveat(state)), ways)


def _button(state: Workspace, relaxation: Relaxation) -> Button | None:
    if relaxation.rule:
        return Button("Relax this rule", "set_rule", {"rule": write_rule(relaxation.rule, state.scenario)})
    return {
        "drop_rule": Button("Drop this rule", "remove_rule", {"rule_id": relaxation.target}),
        "unlock": Button("Unlock it", "unlock_need", {"need": relaxation.target}),
    }.get(relaxation.action)
