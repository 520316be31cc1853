"""A scenario's story on the page: the guided tour, and the person's part in it as suggestions."""

from dataclasses import replace
from functools import lru_cache

from coordinator import planner
from coordinator.domain.scenario import Policy
from coordinator.domain.workspace import Workspace
from coordinator.ui.tools.tour_position import Position, position
from coordinator.ui.web.pages.scene import Button, Keyed, Scene
from shared.journal.store import Store
from shared.protocol.messages import FAULTS

_ANY_PLAN = Policy(id="any", label="Any plan", objectives=("cost",))


def tour(scene: Scene, store: Store[Workspace]) -> Position | None:
    """The tour that is under way, or has just ended."""
    if not scene.state.tour_entry or scene.focus.tour == "off":
        return None
    at = position(store, scene.state)
    return at if at.say else None


def tour_start(state: Workspace, store: Store[Workspace]) -> Button | None:
    if not state.scenario.story or state.tour_entry or state.proposals or state.past_proposals:
        return None
    at = position(store, state)
    return Button("Take the guided tour", "advance_tour", {"step": at.step}) if at.upcoming else None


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
    if not _can_be_kept(Keyed((state.id, state.edit), scene), need):
        return None
    return Button(f"Lock {state.label(need)} as it is", "lock_need", {"need": need})


@lru_cache(maxsize=16)
def _can_be_kept(keyed: Keyed, need: str) -> bool:
    """A lock that leaves no plan is no advice."""
    problem, pinned = keyed.scene.problem, keyed.scene.current[need].key
    locked = replace(problem, locks={**problem.locks, need: pinned})
    return planner.plan(locked, _ANY_PLAN, patience=0, explain=False).found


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
