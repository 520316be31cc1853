"""What the owner takes away from a workspace: its receipt, its calendar and its scenario file."""

from datetime import datetime
from itertools import groupby
from zoneinfo import ZoneInfo

from flask import Blueprint, Response, render_template

from coordinator.app.needs import as_scenario_file
from coordinator.app.wiring import Coordinator
from coordinator.receipt import wording
from coordinator.receipt.document import issue, summary_of
from coordinator.receipt.summary import Item
from coordinator.ui.tools import dispatcher_of
from coordinator.ui.tools.projects import task_sheet
from shared.journal.entries import Entry
from shared.times import format_day, real_clock
from shared.web.gate import Gate

SHEET_TYPES = {"csv": "text/csv", "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"}


def receipt_routes(coordinator: Coordinator, gate: Gate) -> Blueprint:
    routes = Blueprint("receipt", __name__, url_prefix="/w/<stream>")
    key = coordinator.services.key

    def entries(stream: str) -> list[Entry]:
        dispatcher_of(coordinator).context(stream, gate.person())
        return coordinator.store.journal.read(stream)

    @routes.get("/receipt")
    def page(stream: str) -> str:
        journal = entries(stream)
        summary = summary_of(journal)
        return render_template(
            "receipt/page.html",
            summary=summary,
            days=[(day, list(items)) for day, items in groupby(summary.itinerary, _day)],
            words=wording,
            moment=lambda at: _dated(at.astimezone(ZoneInfo(summary.timezone))),
            is_private=summary.private_until is not None and summary.private_until > real_clock(),
            head=journal[-1].hash,
            key=key.public.text,
        )

    @routes.get("/receipt.json")
    def signed(stream: str) -> Response:
        written = issue(entries(stream), *key.current()).model_dump_json(indent=1)
        return _download(f"{written}\n", "application/json", f"planpact-{stream}.json")

    @routes.get("/receipt.ics")
    def calendar(stream: str) -> Response:
        from coordinator.receipt.calendar import calendar_of

        return _download(calendar_of(summary_of(entries(stream))), "text/calendar", f"planpact-{stream}.ics")

    @routes.get("/scenario.toml")
    def scenario(stream: str) -> Response:
        state = coordinator.services.workspaces.get(stream, gate.person())
        return _download(as_scenario_file(state), "application/toml", f"planpact-{stream}.toml")

    @routes.get("/tasks.<any(csv, xlsx):kind>")
    def tasks(stream: str, kind: str) -> Response:
        sheet = task_sheet(coordinator.services.workspaces.get(stream, gate.person()), kind)
        return _download(sheet, SHEET_TYPES[kind], f"planpact-{stream}.{kind}")

    return routes


def _dated(local: datetime) -> str:
    """A receipt may be read years later."""
    return f"{format_day(local)} {local:%Y, %H:%M}"


def _day(item: Item) -> str:
    if item.start is None:
        return "No set time"
    local = item.start.astimezone(ZoneInfo(item.zone))
    return f"{format_day(local)} {local.year}"


def _download(body: str | bytes, mimetype: str, filename: str) -> Response:
    response = Response(body, mimetype=mimetype, headers={"Cache-Control": "no-store"})
    response.headers.set("Content-Disposition", "attachment", filename=filename)
    return response
