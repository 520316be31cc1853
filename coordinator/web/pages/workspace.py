"""The routes of a workspace's page."""

from typing import NamedTuple
from zoneinfo import ZoneInfo

from flask import Blueprint, Response, render_template, request

from coordinator.domain.events.setting import WorkspaceOpened
from coordinator.domain.workspace import Party, Workspace
from coordinator.scenario_file import ScenarioFile, bundled, read_scenario
from coordinator.services import Services, WorkspaceCall
from coordinator.web.pages.faults import EXPECTED
from coordinator.web.pages.rule_forms import KIND_NAMES
from coordinator.web.pages.scene import CURRENT, Focus, Scene
from coordinator.web.pages.steps import cancellation_terms
from coordinator.web.pages.telemetry import Telemetry
from coordinator.web.pages.view import workspace_view
from shared.desk import Desk
from shared.envelope import Reply, accepted
from shared.times import format_day
from shared.web.desk_routes import called
from shared.web.gate import Gate
from shared.web.site import envelope_response

_VOCABULARY = {
    "CURRENT": CURRENT,
    "FAULTS": EXPECTED,
    "RULE_KINDS": KIND_NAMES,
    "cancellation_terms": cancellation_terms,
    "format_day": format_day,
}


class Frame(NamedTuple):
    party: Party
    page: str


def workspace_page_routes(desk: Desk[Workspace, Services], gate: Gate) -> Blueprint:
    routes = Blueprint("workspace", __name__, url_prefix="/w/<stream>")
    telemetry = Telemetry()
    called.connect(telemetry.record)

    @routes.get("", defaults={"template": "workspace"})
    @routes.get("/view", defaults={"template": "view"})
    def page(stream: str, template: str) -> str:
        call = desk.context(stream, gate.person())
        scene = Scene(call.state, Focus.read(request.args))
        return render_template(
            f"coordinator/{template}.html",
            state=call.state,
            scene=scene,
            view=workspace_view(call, scene),
            frames=_frames(call),
            usage=telemetry.of(stream),
            zone=ZoneInfo(call.state.scenario.timezone),
            **_VOCABULARY,
        )

    @routes.post("/again")
    def start_again(stream: str) -> Response:
        call = desk.context(stream, gate.person())
        fresh = call.services.workspaces.open(_original(call), "human")
        return envelope_response(accepted(Reply("Started again.", {"workspace_id": fresh.id})))

    return routes


def _frames(call: WorkspaceCall) -> list[Frame]:
    places = ((party, call.services.directory.locate(party)) for party in call.state.parties.values())
    return [Frame(party, place.page) for party, place in places if place]


def _original(call: WorkspaceCall) -> ScenarioFile:
    """The scenario as it was opened. A bundled one is read again, so that its dates follow today's."""
    [(_, opened)] = call.store.history(call.state.id, 0, 1)
    assert isinstance(opened, WorkspaceOpened)
    file = ScenarioFile(opened.scenario, opened.rules)
    path = bundled().get(file.scenario.name)
    if path and read_scenario(path.read_bytes(), path.name, file.scenario.today) == file:
        return read_scenario(path.read_bytes(), path.name)
    return file
