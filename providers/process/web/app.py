"""Wires the studio together."""

from pathlib import Path

from flask import Flask, Response, render_template, request

from providers.process.domain.forks import react
from providers.process.domain.state import EVENTS, Studio
from providers.process.tools import TOOLS, home, suggest
from providers.process.web.view import studio_view
from shared.desk import Caller, Desk
from shared.envelope import accepted, refused
from shared.journal.sqlite import SqliteJournal
from shared.journal.store import Store
from shared.models import validate
from shared.paging import Paged
from shared.refusal import Refusal
from shared.site_config import SiteConfig
from shared.times import Clock, real_clock
from shared.web.desk_routes import desk_routes
from shared.web.gate import Gate, visitors_gate
from shared.web.site import create_site, envelope_response, json_body, json_response


def create_app(config: SiteConfig, clock: Clock = real_clock) -> Flask:
    app = create_site(config.origin, static=Path(__file__).parent / "static", other_hosts=config.other_hosts)
    app.jinja_env.globals["coordinator"] = config.coordinator_origin
    journal = SqliteJournal(config.data / "process.db")
    gate = visitors_gate(app, config, journal)
    desk = Desk(Store(journal, Studio, EVENTS, clock, react), TOOLS, None, suggest)
    app.register_blueprint(desk_routes(desk, gate, "/p/<stream>"))
    _add_home(app, gate, desk.store)

    @app.get("/p/<stream>", defaults={"template": "studio"})
    @app.get("/p/<stream>/view", defaults={"template": "view"})
    def studio(stream: str, template: str) -> str:
        call = desk.context(stream, gate.person())
        return render_template(f"process/{template}.html", view=studio_view(call, request.args))

    return app


def _add_home(app: Flask, gate: Gate, store: Store[Studio]) -> None:
    def answer(name: str, caller: Caller) -> Response:
        try:
            reply = home.tools.find(name).run(home.Home(store, caller.actor), json_body())
        except Refusal as refusal:
            return envelope_response(refused(refusal))
        return envelope_response(accepted(reply))

    @app.get("/")
    def home_page() -> str:
        offset = validate(Paged, {"offset": request.args.get("offset", 0)}).offset
        found = home.Home(store, gate.person().actor).processes(offset)
        older = offset + home.LISTED if found[home.LISTED :] else None
        return render_template("process/home.html", processes=found[: home.LISTED], older=older)

    @app.get("/tools")
    def list_tools() -> Response:
        return json_response(home.tools.listing(home.Home(store, gate.agent().actor)))

    @app.post("/tools/<name>")
    def call_tool(name: str) -> Response:
        return answer(name, gate.agent())

    @app.post("/actions/<name>")
    def act(name: str) -> Response:
        return answer(name, gate.person())
