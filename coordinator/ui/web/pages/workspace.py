"""The routes of a workspace's page."""

from typing import NamedTuple
from zoneinfo import ZoneInfo

from flask import Blueprint, Response, render_template, request

from coordinator.app.needs import as_scenario_file, saved_details
from coordinator.app.services import Services, WorkspaceCall
from coordinator.domain.events.setting import WorkspaceOpened
from coordinator.domain.unknown_terms import is_stand_in
from coordinator.domain.workspace import PinnedProvider, Workspace
from coordinator.scenario_file import ScenarioFile, bundled, read_scenario
from coordinator.ui.web.pages.faults import EXPECTED
from coordinator.ui.web.pages.recording import errands
from coordinator.ui.web.pages.rule_forms import KIND_NAMES
from coordinator.ui.web.pages.scene import CURRENT, Focus, Scene
from coordinator.ui.web.pages.settling import unknown_steps
from coordinator.ui.web.pages.telemetry import Telemetry
from coordinator.ui.web.pages.view import workspace_view
from coordinator.wording.bookings import bookings_stand
from coordinator.wording.checks import check_mark, checks_in_brief
from coordinator.wording.labels import STATUS
from coordinator.wording.lost import losses
from coordinator.wording.terms import terms_now, total_in
from shared.times import format_day
from shared.tools.dispatch import Dispatcher
from shared.tools.envelope import Reply, accepted
from shared.web.gate import Gate
from shared.web.site import envelope_response
from shared.web.stream_routes import called

_VOCABULARY = {
    "CURRENT": CURRENT,
    "STATUS": STATUS,
    "FAULTS": EXPECTED,
    "RULE_KINDS": KIND_NAMES,
    "terms_now": terms_now,
    "total_in": total_in,
    "is_stand_in": is_stand_in,
    "bookings_stand": bookings_stand,
    "check_mark": check_mark,
    "checks_in_brief": checks_in_brief,
    "format_day": format_day,
}


class Frame(NamedTuple):
    provider: PinnedProvider
    page: str


def workspace_page_routes(dispatcher: Dispatcher[Workspace, Services], gate: Gate) -> Blueprint:
    routes = Blueprint("workspace", __name__, url_prefix="/w/<stream>")
    telemetry = Telemetry()
    called.connect(telemetry.record)

    @routes.get("", defaults={"template": "workspace"})
    @routes.get("/view", defaults={"template": "view"})
    def page(stream: str, template: str) -> str:
        call = dispatcher.context(stream, gate.person())
        if template == "workspace":
            call.state = call.services.freshness.for_page(call.state)
        scene = Scene(call.state, Focus.read(request.args), call.services.watcher.looked_up(call.state))
        roles = call.services.accounts.roles.at(stream)
        is_guest = roles.get(call.caller.person) != "holder"
        return render_template(
            f"coordinator/{template}.html",
            state=call.state,
            scene=scene,
            view=workspace_view(call, scene),
            unknown_steps=unknown_steps(call),
            losses=losses(call.services.lost.notices_for(call.caller.person, call.state.providers)),
            errands=errands(call),
            frames=[] if is_guest else _frames(call),
            me=call.caller.person,
            roles=roles,
            forbidden={tool.name for tool in dispatcher.tools if tool.forbidden(call, tool.name)}
            if is_guest
            else (),
            can_share=call.services.accounts.people.has_members(),
            saved_details=saved_details(call),
            usage=telemetry.of(stream),
            zone=ZoneInfo(call.state.scenario.timezone),
            **_VOCABULARY,
        )

    @routes.post("/again")
    def start_again(stream: str) -> Response:
        call = dispatcher.context(stream, gate.person())
        fresh = call.services.workspaces.open(_original(call), call.caller)
        return envelope_response(accepted(Reply("Started again.", {"workspace_id": fresh.id})))

    return routes


def _frames(call: WorkspaceCall) -> list[Frame]:
    """For the holder alone: whoever has a sandbox's address can alter it."""
    places = (
        (provider, call.services.directory.locate(provider)) for provider in call.state.providers.values()
    )
    return [Frame(provider, place.page) for provider, place in places if place and place.page]


def _original(call: WorkspaceCall) -> ScenarioFile:
    """The scenario as it was opened. A bundled one is read again, so that its dates follow today's."""
    if call.state.request:  # An open plan is built up need by need, so its opening is only a part of it.
        return read_scenario(as_scenario_file(call.state).encode(), "plan.toml")
    [(_, opened)] = call.store.history(call.state.id, 0, 1)
    assert isinstance(opened, WorkspaceOpened)
    file = ScenarioFile(opened.scenario, opened.rules)
    path = bundled().get(file.scenario.name)
    if path and read_scenario(path.read_bytes(), path.name, file.scenario.today) == file:
        return read_scenario(path.read_bytes(), path.name)
    return file
