"""Everything that the workspace's templates draw, worked out before they run."""

from dataclasses import dataclass

from coordinator.app.services import WorkspaceCall
from coordinator.domain.checks import Verdict
from coordinator.domain.measures import ResourceLoad
from coordinator.domain.risk import Risk
from coordinator.planner import MOST_PLANS
from coordinator.ui.tools import WORKSPACE_TOOLS
from coordinator.ui.tools.tour_position import Position
from coordinator.ui.web.pages import story
from coordinator.ui.web.pages.calendar import Calendar, calendar
from coordinator.ui.web.pages.controls import Controls
from coordinator.ui.web.pages.decision import Decision, decision, ended
from coordinator.ui.web.pages.faults import Armed, armed_faults
from coordinator.ui.web.pages.figures import (
    Candidate,
    Figure,
    comparison,
    differing,
    figures,
    money_note,
    risk,
)
from coordinator.ui.web.pages.guide import Guide, guide
from coordinator.ui.web.pages.impasse import WaysOut, impasse
from coordinator.ui.web.pages.itinerary import Entry, entries_of, passed_over, verdicts
from coordinator.ui.web.pages.need_forms import NEW, NeedForm, open_need_form
from coordinator.ui.web.pages.request import Request, request_of
from coordinator.ui.web.pages.rule_forms import RuleForm, open_rule_form
from coordinator.ui.web.pages.scene import Button, Scene
from coordinator.ui.web.pages.timeline import Happening, timeline
from coordinator.ui.web.pages.weeks import Weeks, weeks
from coordinator.wording.needs import stock_notes
from coordinator.wording.situation import booked, left_out, wrong
from shared.models import Json
from shared.workdays import Days

MOST_FIGURES = 6
ROWS_ON_A_SCREEN = 6
QUIET_ROWS = 50


@dataclass(frozen=True)
class WorkspaceView:
    booked: str
    left_out: str
    wrong: list[str]
    money_note: str
    guide: Guide
    decision: Decision | None
    impasse: WaysOut | None
    ended: str
    """Why the last request came to nothing, while that is news."""
    controls: Controls
    request: Request
    need_form: NeedForm | None
    new_need: str
    plan_counts: range
    passed_over: list[Verdict]
    stock_notes: list[str]
    figures: list[Figure]
    loads: tuple[ResourceLoad, ...]
    weeks: Weeks | None
    days_off: dict[str, tuple[Days, ...]]
    calendar: Calendar | None
    itinerary: list[Entry]
    more_rows: int
    offers: list[Verdict]
    """Of the opened need."""
    comparison: list[Candidate]
    differing: list[str]
    risk: Risk | None
    rule_form: RuleForm | None
    armed: list[Armed]
    suggested_fault: Button | None
    tour: Position | None
    tour_start: Button | None
    timeline: list[Happening]
    tools: list[str]
    absent_tools: list[Json]


def workspace_view(call: WorkspaceCall, scene: Scene) -> WorkspaceView:
    state, opened = scene.state, scene.focus.need
    listing = WORKSPACE_TOOLS.listing(call)
    tools = [tool["name"] for tool in listing["tools"]]
    ways_out = impasse(scene)
    now = scene.situation.measures_now(scene.baseline)
    measures = [now, scene.situation.measures(scene.proposal) if scene.proposal else now]
    entries, candidates = entries_of(scene), comparison(scene)
    rows = _news_first(scene, entries)
    return WorkspaceView(
        booked=booked(scene.situation),
        left_out=left_out(scene.situation),
        money_note=money_note(scene),
        wrong=wrong(scene.situation, scene.draft),
        guide=guide(scene, ways_out),
        decision=decision(scene, call),
        impasse=ways_out,
        ended=ended(state),
        controls=Controls(scene),
        request=request_of(scene),
        need_form=open_need_form(call.services, state, scene.focus),
        new_need=NEW,
        plan_counts=range(2, MOST_PLANS + 1),
        passed_over=passed_over(scene),
        stock_notes=stock_notes(state, scene.plan) if scene.draft else [],
        figures=[each for each in figures(scene, measures)[-1] if each.value][:MOST_FIGURES],
        loads=measures[-1].loads,
        weeks=weeks(scene, *measures),
        days_off={each.id: each.days_off for each in project.team}
        if (project := state.scenario.project)
        else {},
        calendar=calendar(scene, entries),
        itinerary=rows,
        more_rows=len(entries) - len(rows),
        offers=verdicts(scene, opened) if opened in scene.problem.offers else [],
        comparison=candidates,
        differing=differing(scene, candidates),
        risk=risk(scene),
        rule_form=open_rule_form(scene),
        armed=armed_faults(scene, call.services.simulations),
        suggested_fault=None if state.tour_entry and not scene.focus.tour else story.fault(scene),
        tour=story.tour(scene, call.store),
        tour_start=story.tour_start(state, call.store),
        timeline=timeline(scene, call.store),
        tools=tools,
        absent_tools=listing["absent"],
    )


def _news_first(scene: Scene, entries: list[Entry]) -> list[Entry]:
    """In a long plan, what changes or has failed would otherwise be out of sight.

    Of the other rows only the first are drawn, until the person asks for all.
    """
    if len(entries) <= ROWS_ON_A_SCREEN:
        return entries
    troubled = {each.need for each in scene.situation.troubles}
    news = [each for each in entries if each.changes or each.need.id in troubled]
    quiet = [each for each in entries if not (each.changes or each.need.id in troubled)]
    most = len(quiet) if scene.focus.rows == "all" else QUIET_ROWS
    marked = {scene.focus.need, *scene.state.locks}
    beyond = (each for each in quiet[most:] if each.at_fault or each.is_gap or each.need.id in marked)
    return [*news, *quiet[:most], *beyond]
