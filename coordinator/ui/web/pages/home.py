"""The routes of the home page and of starting a plan of one's own."""

from flask import Blueprint, redirect, render_template, request
from werkzeug import Response

from coordinator.app.services import Services
from coordinator.scenario_file import bundled, read_scenario
from coordinator.ui.web.pages.need_forms import NeedForm, sellers
from coordinator.wording.bookings import deletion_question
from coordinator.wording.labels import OVERVIEW
from coordinator.wording.lost import losses
from shared.models import validate
from shared.money import format_money
from shared.protocol.summary import MAX_ITEMS
from shared.times import format_day, real_clock
from shared.tools.paging import Paged
from shared.web.gate import Gate

LISTED = 10


def home_page_routes(services: Services, gate: Gate) -> Blueprint:
    routes = Blueprint("home", __name__)

    @routes.before_request
    def person_only() -> None:
        gate.person()

    @routes.get("/")
    def home() -> str:
        offset = validate(Paged, {"offset": request.args.get("offset", 0)}).offset
        search = request.args.get("search", "")[:200].strip()
        found = services.workspaces.recent(gate.person(), LISTED + 1, offset, search)
        return render_template(
            "coordinator/home.html",
            scenarios=[read_scenario(path.read_bytes(), path.name).scenario for path in bundled().values()],
            me=gate.person().person,
            holders={each.id: services.accounts.roles.holder(each.id) for each in found},
            workspaces=found[:LISTED],
            search=search,
            OVERVIEW=OVERVIEW,
            deletion_question=deletion_question,
            newer=max(offset - LISTED, 0) if offset else None,
            older=offset + LISTED if found[LISTED:] else None,
            connected=services.directory.connected().values(),
            losses=losses(services.lost.notices_for(gate.person().person, services.directory.connected())),
            simulations=services.settings.simulations,
        )

    @routes.get("/new")
    def new_plan() -> str:
        return render_template("coordinator/new.html", form=NeedForm(sellers(services)))

    @routes.get("/build")
    def former_address() -> Response:
        return redirect("/new", 301)

    @routes.get("/wares")
    def wares() -> str:
        names, workspace = request.args.getlist("provider"), request.args.get("workspace")
        return render_template(
            "coordinator/wares.html",
            suppliers=services.on_sale.suppliers_for(services.workspaces.get(workspace, gate.person()), names)
            if workspace
            else services.on_sale.suppliers(real_clock().date(), names),
            item=request.args.get("item", ""),
            MAX_ITEMS=MAX_ITEMS,
            format_day=format_day,
            format_money=format_money,
        )

    return routes
