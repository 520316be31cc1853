"""When nothing fits: the rules that conflict, and each way out as one click."""

from functools import lru_cache
from typing import NamedTuple

from coordinator import planner
from coordinator.domain.workspace import Workspace
from coordinator.scenario_file import write_rule
from coordinator.web.pages.scene import Button, Keyed, Scene
from shared.words import capitalised


class WayOut(NamedTuple):
    text: str
    button: Button | None


class Impasse(NamedTuple):
    reason: str
    ways_out: list[WayOut]


def impasse(scene: Scene, *, repairing: bool) -> Impasse | None:
    """A refusal leaves no trace in the journal, so the planner is asked again, once for each version."""
    state = scene.state
    replacing = scene.draft is not None and scene.draft.kind == "replacement"
    if state.pending or state.is_committing or not (scene.focus.stuck or replacing):
        return None
    solution = _solve(Keyed((state.id, state.version), scene), repairing)
    if solution.status != "infeasible":
        return None
    ways = [WayOut(f"{capitalised(each.text)}.", _button(state, each)) for each in solution.relaxations]
    return Impasse(solution.reason, ways)


@lru_cache(maxsize=16)
def _solve(keyed: Keyed, repairing: bool) -> planner.Solution:
    problem, last = keyed.scene.problem, keyed.scene.state.last_commit
    return planner.repair(problem, last.plan.choices) if repairing and last else planner.plan(problem)


def _button(state: Workspace, relaxation: planner.Relaxation) -> Button | None:
    if relaxation.rule:
        return Button("Relax this rule", "set_rule", {"rule": write_rule(relaxation.rule, state.scenario)})
    if relaxation.rule_id in state.rules:
        return Button("Drop this rule", "remove_rule", {"rule_id": relaxation.rule_id})
    kind, _, need = relaxation.rule_id.partition(":")
    return Button("Unlock it", "unlock_need", {"need": need}) if kind == "lock" else None
