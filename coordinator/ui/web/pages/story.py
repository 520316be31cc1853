"""A scenario's story on the page: the guided tour, and the person's part in it as suggestions."""

from typing import NamedTuple

from coordinator.domain.workspace import Workspace
from coordinator.ui.web.pages.scene import Button, Scene
from shared.protocol.messages import FAULTS


class Tour(NamedTuple):
    step: int
    length: int
    say: str
    awaits_person: bool


def tour(scene: Scene) -> Tour | None:
    """The tour that is under way, or has just ended."""
    state, steps = scene.state, scene.state.scenario.story
    if not state.tour_step or scene.focus.tour == "off":
        return None
    upcoming = steps[state.tour_step] if state.tour_step < len(steps) else None
    answered = state.approval is not None and state.approval.status in ("granted", "used")
    waiting = upcoming is not None and upcoming.call == "approve" and not answered
    return Tour(state.tour_step, len(steps), steps[state.tour_step - 1].say, waiting)


def can_start_tour(state: Workspace) -> bool:
    return bool(state.scenario.story) and not (state.tour_step or state.proposals or state.past_proposals)


def absence(scene: Scene) -> Button | None:
    who = scene.state.resources.get(_argument(scene.state, "set_absence", "resource"))
    if who is None or who.absent:
        return None
    return Button(f"Mark {who.label} unavailable", "set_absence", {"resource": who.id})


def lock(scene: Scene) -> Button | None:
    state = scene.state
    need = _argument(state, "lock_need", "need")
    standing = scene.current.get(need)
    if state.commits or need in state.locks or standing in (None, scene.choices.get(need)):
        return None
    return Button(f"Lock {state.label(need)} as it is", "lock_need", {"need": need})


def fault(scene: Scene) -> Button | None:
    """The story's fault, or a lost slot at the last simulation that the first commit will call."""
    state = scene.state
    if state.commits or state.run is None:
        return None
    called = [state.providers[step.offer.provider] for step in state.run.plan.confirms]
    simulated = {provider.name: provider for provider in called if provider.sandbox}
    if not simulated:
        return None
    provider = simulated.get(_argument(state, "arm_fault", "provider")) or list(simulated.values())[-1]
    name = told if (told := _argument(state, "arm_fault", "fault")) in FAULTS else "slot-lost"
    return Button(f"Arm {name} at {provider.title}", "arm_fault", {"provider": provider.name, "fault": name})


def _argument(state: Workspace, tool: str, name: str) -> str:
    """Anyone can write a story, so callers take this as a hint and build the call themselves."""
    return next((str(step.arguments.get(name)) for step in state.scenario.story if step.call == tool), "")
