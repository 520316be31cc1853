"""Everything that the workspace's templates draw, worked out before they run."""

from dataclasses import dataclass

from coordinator.app.services import WorkspaceCall
from coordinator.domain.checks import Verdict
from coordinator.domain.measures import ResourceLoad, measure
from coordinator.domain.plan import Plan
from coordinator.domain.risk import Risk
from coordinator.ui.tools import WORKSPACE_TOOLS
from coordinator.ui.web.pages import steps, story
from coordinator.ui.web.pages.calendar import Calendar, calendar
from coordinator.ui.web.pages.decision import Decision, decision
from coordinator.ui.web.pages.faults import Armed, armed_faults
from coordinator.ui.web.pages.figures import Candidate, Figure, comparison, figures, risk
from coordinator.ui.web.pages.guide import Guide, guide
from coordinator.ui.web.pages.impasse import WaysOut, impasse
from coordinator.ui.web.pages.itinerary import Entry, entries_of, passed_over, place_in_time, verdicts
from coordinator.ui.web.pages.rule_forms import RuleForm, open_rule_form
from coordinator.ui.web.pages.scene import Button, Scene
from coordinator.ui.web.pages.timeline import Happening, timeline
from coordinator.wording.situation import booked, wrong
from shared.models import Json


@dataclass(frozen=True)
class Diff:
    plan: Plan
    rows: list[steps.StepRow]


@dataclass(frozen=True)
class WorkspaceView:
    booked: str
    wrong: list[str]
    guide: Guide
    decision: Decision | None
    impasse: WaysOut | None
    progress: list[steps.StepRow]
    """Of the commit that is under way, or else of the last."""
    diff: Diff | None
    """Of the proposal in view."""
    passed_over: list[Verdict]
    figures: list[Figure]
    loads: tuple[ResourceLoad, ...]
    calendar: Calendar | None
    itinerary: list[Entry]
    offers: list[Verdict]
    """Of the opened need."""
    comparison: list[Candidate]
    risk: Risk | None
    rule_form: RuleForm | None
    armed: list[Armed]
    suggested_fault: Button | None
    tour: story.Tour | None
    can_start_tour: bool
    timeline: list[Happening]
    tools: list[str]
    absent_tools: list[Json]


def workspace_view(call: WorkspaceCall, scene: Scene) -> WorkspaceView:
    state, opened = scene.state, scene.focus.need
    listing = WORKSPACE_TOOLS.listing(call)
    tools = [tool["name"] for tool in listing["tools"]]
    run = state.run if state.is_committing else state.last_commit
    measures = [measure(scene.situation.problem_now, scene.baseline), measure(scene.problem, scene.choices)]
    entries = entries_of(scene)
    return WorkspaceView(
        booked=booked(scene.situation),
        wrong=wrong(scene.situation, scene.draft),
        guide=guide(scene, tools),
        decision=decision(scene, call),
        impasse=impasse(scene),
        progress=steps.progress_rows(scene, run) if run else [],
        diff=_diff(scene),
        passed_over=passed_over(scene),
        figures=figures(scene, measures)[-1],
        loads=measures[-1].loads,
        calendar=calendar(scene, entries),
        itinerary=sorted(entries, key=place_in_time),
        offers=verdicts(scene, opened) if opened in scene.problem.offers else [],
        comparison=comparison(scene),
        risk=risk(scene),
        rule_form=open_rule_form(scene),
        armed=armed_faults(scene, call.services.simulations),
        suggested_fault=story.fault(scene),
        tour=story.tour(scene),
        can_start_tour=story.can_start_tour(state),
        timeline=timeline(scene, call.store),
        tools=tools,
        absent_tools=listing["absent"],
    )


def _diff(scene: Scene) -> Diff | None:
    """None for the proposal that is being approved or committed: the first screen shows that one."""
    state, proposal = scene.state, scene.proposal
    if proposal is None:
        return None
    if state.run and state.run.proposal == proposal.id and (state.pending or state.is_committing):
        return None
    if finished := state.commits.get(proposal.id):
        return Diff(finished.plan, steps.progress_rows(scene, finished))
    return Diff(scene.plan, steps.plan_rows(scene, scene.plan))
