"""The guided tour: a scenario's story, played through the real tools with no model."""

from pydantic import Field

from coordinator.app.services import Services, WorkspaceCall
from coordinator.domain.events.setting import TourAdvanced
from coordinator.domain.scenario import StoryStep
from coordinator.domain.workspace import Workspace
from shared.journal.events import Event
from shared.models import Model
from shared.refusal import Refusal
from shared.tools.dispatch import AGENT, Caller, Dispatcher
from shared.tools.envelope import Envelope, Reply, raise_if_refused
from shared.tools.registry import Toolset

# Anyone can write a story, so it may not approve, unlock or loosen anything in the person's name.
PERSONS_PART = ("arm_fault", "set_absence", "lock_need")
SETTLE_SECONDS = 40


class AdvanceTour(Model):
    step: int = Field(ge=0, description="The step to play, counted from 0. A repeat plays nothing.")


def add_tour(tools: Toolset[WorkspaceCall]) -> None:
    @tools.add("Advance the tour", human_only=True)
    def advance_tour(call: WorkspaceCall, arguments: AdvanceTour) -> Reply:
        """Play the next step of the scenario's scripted story. It stops where the person must approve."""
        story, index = call.state.scenario.story, arguments.step
        if index != call.state.tour_step or index >= len(story):
            return Reply("That step is not the next one.", _position(call.state))
        step = story[index]
        call.state = call.store.wait(call.state.id, lambda state: not state.is_committing, SETTLE_SECONDS)
        if step.call == "approve":
            _require_approval(call.state, step)
        if not _move(call, index, index + 1, step.say):
            return Reply("That step is not the next one.", _position(call.state))
        try:
            played = _play(Dispatcher(call.store, tools, call.services), call.state.id, step)
        except Refusal as refusal:
            _move(call, index + 1, index, f"The script cannot go on. {refusal.message}")
            raise
        call.state = call.store.load(call.state.id)
        return Reply(step.say, {**_position(call.state), "call": step.call, "by": step.by, "answer": played})


def _position(state: Workspace) -> dict[str, object]:
    return {"step": state.tour_step, "finished": state.tour_step >= len(state.scenario.story)}


def _move(call: WorkspaceCall, source: int, target: int, say: str) -> bool:
    """Whether this call moved the tour, and not a second click beside it."""
    events: list[Event] = []

    def decide(state: Workspace) -> list[Event]:
        events[:] = [TourAdvanced(step=target, say=say)] if state.tour_step == source else []
        return events

    call.state = call.store.change(call.state.id, "system", decide)
    return bool(events)


def _require_approval(state: Workspace, step: StoryStep) -> None:
    approval = state.approval
    if approval is None or approval.status not in ("granted", "used"):
        data = {"fingerprint": state.pending.fingerprint} if state.pending else {}
        raise Refusal("awaiting_person", step.say, "The tour goes on once you have approved.", data)


def _play(dispatcher: Dispatcher[Workspace, Services], workspace: str, step: StoryStep) -> Envelope | None:
    if step.call in (None, "approve"):
        return None
    is_persons = step.by == "person" and step.call in PERSONS_PART
    caller = Caller("human", "scripted") if is_persons else AGENT
    return raise_if_refused(dispatcher.call(workspace, str(step.call), step.arguments, caller))
