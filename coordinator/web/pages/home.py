"""The routes of the home page and the scenario builder."""

from datetime import datetime
from io import BytesIO
from typing import NamedTuple

from flask import Blueprint, redirect, render_template, request, send_file
from werkzeug import Response

from coordinator.scenario_file import bundled, read_scenario
from coordinator.services import Services
from coordinator.web.pages.builder import Sketch
from coordinator.web.pages.rule_forms import KIND_NAMES
from shared.models import validate
from shared.paging import Paged
from shared.refusal import Refusal
from shared.web.gate import Gate

LISTED = 10


class Listed(NamedTuple):
    id: str
    title: str
    phase: str
    booked: int
    updated: datetime


def home_page_routes(services: Services, gate: Gate) -> Blueprint:
    routes = Blueprint("home", __name__)

    @routes.before_request
    def owner_only() -> None:
        gate.person()

    @routes.get("/")
    def home() -> str:
        offset = validate(Paged, {"offset": request.args.get("offset", 0)}).offset
        found = [
            Listed(
                row["id"],
                row["title"],
                row["phase"],
                row["booked"],
                datetime.fromisoformat(row["updated_at"]),
            )
            for row in services.workspaces.recent(LISTED + 1, offset)
        ]
        return render_template(
            "coordinator/home.html",
            scenarios=[read_scenario(path.read_bytes(), path.name).scenario for path in bundled().values()],
            workspaces=found[:LISTED],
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
