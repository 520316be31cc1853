"""The guided tour: a scenario's story, played through the real tools with no model."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack

from pydantic import Field

from coordinator.app import simulating
from coordinator.app.services import WorkspaceCall
from coordinator.domain.approving import commit_unsettled
from coordinator.domain.events.setting import TourAdvanced
from coordinator.domain.progress import step_states
from coordinator.domain.scenario import StoryStep
from coordinator.domain.workspace import Workspace
from coordinator.ui.tools.tour_position import OFF_SCRIPT, Position, faults_before, position
from shared.models import Json, Model
from shared.refusal import Refusal
from shared.tools.dispatch import Caller, Dispatcher
from shared.tools.envelope import Envelope, Reply, raise_if_refused
from shared.tools.registry import Toolset

# Anyone can write a story, so it may not approve, unlock or loosen anything in the person's name.
PERSONS_PART = ("arm_fault", "set_absence", "lock_need")
SETTLE_SECONDS = 40

Play = Callable[[StoryStep], Envelope | None]


class AdvanceTour(Model):
    step: int | None = Field(
        default=None, ge=0, description="Play only if this is the next step, counted from 0."
    )


def add_tour(tools: Toolset[WorkspaceCall]) -> None:
    @tools.add("Advance the tour", human_only=True)
    def advance_tour(call: WorkspaceCall, arguments: AdvanceTour) -> Reply:
        """Play the next step of the scenario's scripted story. It stops where the person must approve."""

        def play(step: StoryStep) -> Envelope | None:
            if step.call is None:
                return None
            is_persons = step.by == "person" and step.call in PERSONS_PART
            person = call.caller.person
            caller = (
                Caller("human", "scripted", person)
                if is_persons
                else Caller("agent", "tools", person, "tour")
            )
            dispatcher = Dispatcher(call.store, tools, call.services)
            return raise_if_refused(dispatcher.call(call.state.id, step.call, step.arguments, caller))

        at = position(call.store, _settled(call))
        if arguments.step not in (None, at.step) or at.is_finished:
            return Reply("That step is not the next one.", _progress(call))
        if refusal := commit_unsettled(call.state):
            raise refusal
        if at.upcoming is None:
            data = {"fingerprint": call.state.pending.fingerprint} if call.state.pending else {}
            say = "The next move is yours." if at.is_improvised else call.state.scenario.story[at.step].say
            raise Refusal("awaiting_person", say, "The tour goes on once you have decided.", data)
        try:
            step, answer, moved = (
                _improvise(call, at, at.upcoming, play) if at.is_improvised else _recite(call, at.step, play)
            )
        except Refusal:
            _record(call, TourAdvanced(step=at.step, say=OFF_SCRIPT, improvised=True))
            raise
        _record(call, moved)
        return Reply(moved.say, {**_progress(call), "call": step.call, "by": step.by, "answer": answer})


Played = tuple[StoryStep, Envelope | None, TourAdvanced]


def _recite(call: WorkspaceCall, first: int, play: Play) -> Played:
    """A fault is armed only for as long as its commit runs, so that no way of leaving leaves one behind."""
    story = call.state.scenario.story
    last = next((at for at in range(first, len(story)) if story[at].call != "arm_fault"), len(story) - 1)
    step, answer, went_as_told = story[last], None, True
    if step.call == "commit_proposal":
        faults = faults_before(story, last)
        with ExitStack() as armed:
            for fault in faults:
                play(fault)
                armed.callback(_clear, call, fault)
            answer = play(step)
            went_as_told = _went_as_told(_settled(call), faults)
    elif step.call not in ("approve", "arm_fault"):
        answer = play(step)
    if not went_as_told:
        return step, answer, TourAdvanced(step=last, say=OFF_SCRIPT, improvised=True)
    end = last if step.call == "approve" else last + 1
    return step, answer, TourAdvanced(step=end, say=" ".join(each.say for each in story[first:end]))


def _improvise(call: WorkspaceCall, at: Position, step: StoryStep, play: Play) -> Played:
    if step.call is None:
        return (
            step,
            None,
            TourAdvanced(step=len(call.state.scenario.story), say="That is the end of the tour."),
        )
    return step, play(step), TourAdvanced(step=at.step, say=OFF_SCRIPT, improvised=True)


def _clear(call: WorkspaceCall, fault: StoryStep) -> None:
    provider = call.state.providers[fault.arguments["provider"]]
    if call.services.simulations.control(provider, "fault")["fault"]:
        simulating.arm_fault(call, provider.name, None)


def _went_as_told(state: Workspace, faults: Sequence[StoryStep]) -> bool:
    """Whether each fault had a step to strike, and nothing else failed."""
    steps = step_states(state, state.run) if state.run else []
    failed = {each.step.offer.provider for each in steps if each.status in ("failed", "unknown")}
    called = {each.step.offer.provider for each in steps if each.status != "skipped"}
    return failed <= {fault.arguments["provider"] for fault in faults} <= called


def _settled(call: WorkspaceCall) -> Workspace:
    call.state = call.store.wait(call.state.id, lambda state: not state.is_committing, SETTLE_SECONDS)
    return call.state


def _record(call: WorkspaceCall, moved: TourAdvanced) -> None:
    """After the step, so that the tour tells only of what has happened."""
    call.state = call.store.change(
        call.state.id, "system", lambda state: [moved] if state.tour_step <= moved.step else []
    )


def _progress(call: WorkspaceCall) -> Json:
    at = position(call.store, call.state)
    return {"step": at.step, "finished": at.is_finished}
