"""Wires the studio together."""

from pathlib import Path

from flask import Flask, render_template, request

from providers.showcase.process.domain.forks import react
from providers.showcase.process.domain.state import EVENTS, Studio
from providers.showcase.process.tools import TOOLS, home, suggest
from providers.showcase.process.tools.logged import LoggingDispatcher
from providers.showcase.process.web.view import studio_view
from shared.journal.activity import activity, refusal_store
from shared.journal.sqlite import SqliteJournal
from shared.journal.store import Store
from shared.models import validate
from shared.protocol.site_config import SiteConfig
from shared.times import Clock, real_clock
from shared.tools.paging import Paged
from shared.web.gate import visitors_gate
from shared.web.site import create_site
from shared.web.stream_routes import stream_routes
from shared.web.toolset_routes import toolset_routes


def create_app(config: SiteConfig, clock: Clock = real_clock) -> Flask:
    app = create_site(config.origin, static=Path(__file__).parent / "static", other_hosts=config.other_hosts)
    app.jinja_env.globals["coordinator"] = config.coordinator_origin
    journal = SqliteJournal(config.data / "process.db")
    gate = visitors_gate(app, config, journal)
    store = Store(journal, Studio, EVENTS, clock, react)
    refusals = refusal_store(SqliteJournal(config.data / "refusals.db"), clock)
    dispatcher = LoggingDispatcher(store, TOOLS, suggest, refusals)
    app.register_blueprint(stream_routes(dispatcher, gate, "/p/<stream>"))
    app.register_blueprint(toolset_routes(home.tools, gate, lambda by: home.Home(store, refusals, by)))

    @app.get("/")
    def home_page() -> str:
        offset = validate(Paged, {"offset": request.args.get("offset", 0)}).offset
        found = home.Home(store, refusals, gate.person()).processes(offset)
        older = offset + home.LISTED if found[home.LISTED :] else None
        return render_template("process/home.html", processes=found[: home.LISTED], older=older)

    @app.get("/p/<stream>", defaults={"template": "studio"})
    @app.get("/p/<stream>/view", defaults={"template": "view"})
    def studio(stream: str, template: str) -> str:
        call = dispatcher.context(stream, gate.person())
        log = activity(store, call.state, request.args.get("log", type=int), refusals)
        return render_template(f"process/{template}.html", view=studio_view(call, request.args), activity=log)

    return app
