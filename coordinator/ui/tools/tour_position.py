"""Where a guided tour stands. It is read from the journal, so it is right whoever pressed what."""

from collections.abc import Sequence
from typing import NamedTuple

from coordinator import planner
from coordinator.domain.evaluation import problem_of
from coordinator.domain.events.committing import CommitFinished, CommitStarted, PlanShown
from coordinator.domain.events.proposing import ProposalMade, ProposalSimulated
from coordinator.domain.events.setting import FactsRead, NeedLocked, SimulationAltered, TourAdvanced
from coordinator.domain.scenario import StoryStep
from coordinator.domain.situation import Move, Situation
from coordinator.domain.workspace import Workspace
from shared.journal.approvals import ApprovalEnded, ApprovalGranted, ApprovalRequested, ApprovalUsed
from shared.journal.events import Event, Stamp
from shared.journal.store import Store

OFF_SCRIPT = "Things have gone differently from the script, so the tour follows what really happened."
CAUGHT_UP = "That was the script’s next step, so the tour goes on from here."

# Steps that leave the plan as it is. The story can do without them.
_OBSERVING = (
    *(None, "get_workspace", "list_conflicts", "list_offers", "get_receipt"),
    *("simulate_proposal", "compare_proposals"),
)
_IMPROVISED: dict[Move, StoryStep] = {
    "plan": StoryStep(say="Next, the agent asks the planner for a plan.", call="create_proposal"),
    "repair": StoryStep(say="Next, the agent looks for a repair.", call="propose_repair"),
    "request": StoryStep(say="Next, the agent asks for your approval.", call="request_approval"),
    "commit": StoryStep(say="Next, the agent commits what you approved.", call="commit_proposal"),
}
_CLOSING = StoryStep(say="There is nothing left for the agent to do.")


class Position(NamedTuple):
    step: int
    """How many steps of the script are behind it."""
    say: str
    upcoming: StoryStep | None
    """None while the next move is not the tour's to make, and at the end."""
    is_improvised: bool = False
    is_finished: bool = False


def position(store: Store[Workspace], state: Workspace) -> Position:
    story, step, say, is_improvised = state.scenario.story, state.tour_step, "", False
    since = max(state.tour_entry - 1, 1)
    for stamp, event in store.history(state.id, since, state.version - since):
        if isinstance(event, TourAdvanced):
            say, is_improvised = event.say, event.improvised
        elif not is_improvised:
            due = next((at for at in range(step, len(story)) if story[at].call not in _OBSERVING), None)
            expected = None if due is None else story[due]
            if due is not None and _carries_out(state, event, story[due]):
                step, say = due + 1, story[due].say if story[due].by == "person" else CAUGHT_UP
            elif _changes_course(stamp, event, expected):
                is_improvised = True
    if state.tour_step >= len(story):
        # Its last words are about how things were then.
        return Position(len(story), "" if is_improvised else say, None, is_finished=True)
    if is_improvised or step >= len(story):
        return _improvised(state, min(step, len(story) - 1))
    is_waiting = state.is_committing or story[step].call == "approve"
    return Position(step, say, None if is_waiting else story[step])


def _improvised(state: Workspace, step: int) -> Position:
    moves = Situation(state).moves
    upcoming = next((_IMPROVISED[move] for move in moves if move in _IMPROVISED), None)
    if upcoming is None and moves in (["read_receipt"], ["inspect"]):
        upcoming = _CLOSING
    return Position(step, f"{OFF_SCRIPT} {upcoming.say if upcoming else ''}".strip(), upcoming, True)


def _carries_out(state: Workspace, event: Event, step: StoryStep) -> bool:
    """Whether someone did by hand just what the script would have."""
    given = step.arguments
    match step.call, event:
        case "create_proposal", ProposalMade(kind="plan") if not given:
            return event.title == planner.default_policy(problem_of(state)).label
        case "propose_repair", ProposalMade(kind="repair" | "replacement"):
            return True
        case ("request_approval", PlanShown(proposal=name)) | (
            "commit_proposal",
            CommitStarted(proposal=name),
        ):
            return given.get("proposal_id") in (None, name)
        case "approve", ApprovalGranted():
            return True
        case "lock_need", NeedLocked():
            standing = Situation(state).current.get(event.target)
            return given == {"need": event.target} and event.value == (standing and list(standing.key))
        case "set_absence", FactsRead():
            return [{"resource": each.id} for each in event.after if each.absent] == [given]
    return False


def _changes_course(stamp: Stamp, event: Event, expected: StoryStep | None) -> bool:
    match event:
        case ApprovalRequested() | ApprovalUsed() | ProposalSimulated():
            return False
        case SimulationAltered():  # For an absence, the facts that follow say whose.
            return expected is None or expected.call != "set_absence"
        case FactsRead():
            return bool(event.before)
        case CommitFinished():
            return event.outcome != "committed"
    return stamp.actor != "system" or isinstance(event, ApprovalEnded)


def faults_before(story: Sequence[StoryStep], commit: int) -> list[StoryStep]:
    """The faults that the script has announced for this commit."""
    start = max((at + 1 for at in range(commit) if story[at].call == "commit_proposal"), default=0)
    return [step for step in story[start:commit] if step.call == "arm_fault"]
