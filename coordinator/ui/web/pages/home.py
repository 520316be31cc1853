"""The routes of the home page and the scenario builder."""

from io import BytesIO

from flask import Blueprint, redirect, render_template, request, send_file
from werkzeug import Response

from coordinator.app.services import Services
from coordinator.scenario_file import bundled, read_scenario
from coordinator.ui.web.pages.builder import Sketch
from coordinator.ui.web.pages.rule_forms import KIND_NAMES
from coordinator.wording.bookings import deletion_question
from coordinator.wording.labels import OVERVIEW
from shared.models import validate
from shared.refusal import Refusal
from shared.tools.paging import Paged
from shared.web.gate import Gate

LISTED = 10


def home_page_routes(services: Services, gate: Gate) -> Blueprint:
    routes = Blueprint("home", __name__)

    @routes.before_request
    def owner_only() -> None:
        gate.person()

    @routes.get("/")
    def home() -> str:
        offset = validate(Paged, {"offset": request.args.get("offset", 0)}).offset
        search = request.args.get("search", "")[:200].strip()
        found = services.workspaces.recent(LISTED + 1, offset, search)
        return render_template(
            "coordinator/home.html",
            scenarios=[read_scenario(path.read_bytes(), path.name).scenario for path in bundled().values()],
            workspaces=found[:LISTED],
            search=search,
            OVERVIEW=OVERVIEW,
            deletion_question=deletion_question,
            newer=max(offset - LISTED, 0) if offset else None,
            older=offset + LISTED if found[LISTED:] else None,
            connected=services.directory.connected().values(),
            simulations=services.settings.simulations,
        )

    def builder(sketch: Sketch, added: str = "", refusal: Refusal | None = None) -> str:
        return render_template(
            "coordinator/builder.html",
            sketch=sketch,
            added=added,
            refusal=refusal,
            connected=services.directory.connected(),
            simulations=services.settings.simulations,
            RULE_KINDS=KIND_NAMES,
        )

    @routes.get("/build")
    def blank_builder() -> str:
        return builder(Sketch())

    @routes.post("/build")
    def build() -> Response | str:
        sketch = Sketch.read(request.form)
        match request.form.get("do", "").split(" ", 1):
            case ["add", "need"]:
                return builder(sketch, sketch.add_need())
            case ["add", kind] if kind in KIND_NAMES:
                return builder(sketch, sketch.add_rule(kind))
            case ["remove", key]:
                sketch.remove(key)
            case ["open" | "download" as ending]:
                try:
                    return _finish(services, sketch, ending)
                except Refusal as refusal:
                    return builder(sketch, refusal=refusal)
        return builder(sketch)

    return routes


def _finish(services: Services, sketch: Sketch, ending: str) -> Response:
    content = sketch.content()
    file = read_scenario(content, sketch.filename)
    if ending == "download":
        return send_file(BytesIO(content), as_attachment=True, download_name=sketch.filename)
    return redirect(f"/w/{services.workspaces.open(file, 'human').id}", 303)
