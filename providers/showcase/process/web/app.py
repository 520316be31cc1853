"""Wires the studio together."""

from functools import partial
from pathlib import Path

from flask import Flask, render_template, request

from providers.showcase.process.domain.forks import react
from providers.showcase.process.domain.state import EVENTS, Studio
from providers.showcase.process.tools import TOOLS, home, suggest
from providers.showcase.process.tools.logged import LoggingDispatcher
from providers.showcase.process.web.question import question
from providers.showcase.process.web.view import studio_view
from shared.journal.activity import activity, refusal_store
from shared.journal.sqlite import SqliteJournal
from shared.journal.store import Store
from shared.models import validate
from shared.protocol.errands import FORWARDED
from shared.protocol.site_config import SiteConfig
from shared.times import Clock, real_clock
from shared.tools.paging import Paged
from shared.web.forwarded_routes import Forwarded, forwarded_routes
from shared.web.guarded_routes import guarded_routes
from shared.web.site import create_site
from shared.web.stream_routes import stream_routes
from shared.web.toolset_routes import toolset_routes
from shared.web.visitors import visitors_gate


def create_app(config: SiteConfig, clock: Clock = real_clock) -> Flask:
    app = create_site(config.origin, static=Path(__file__).parent / "static", other_hosts=config.other_hosts)
    app.jinja_env.globals["coordinator"] = config.coordinator_origin
    journal = SqliteJournal(config.data / "process.db")
    gate = visitors_gate(app, config)
    store = Store(journal, Studio, EVENTS, clock, react)
    refusals = refusal_store(SqliteJournal(config.data / "refusals.db"), clock)
    dispatcher = LoggingDispatcher(store, TOOLS, suggest, refusals)
    app.register_blueprint(stream_routes(dispatcher, gate, "/p/<stream>"))
    app.register_blueprint(forwarded_routes(config, dispatcher, "/p/{}"))
    app.register_blueprint(guarded_routes(config, gate, dispatcher, "apply_fork", question))
    at_home = partial(home.Home, store, refusals)
    app.register_blueprint(toolset_routes(home.tools, gate, at_home))
    for_agents = toolset_routes(home.tools, Forwarded(config), at_home)
    app.register_blueprint(for_agents, name="forwarded_home", url_prefix=FORWARDED)

    @app.get("/")
    def home_page() -> str:
        offset = validate(Paged, {"offset": request.args.get("offset", 0)}).offset
        found = at_home(gate.person()).processes(offset)
        older = offset + home.LISTED if found[home.LISTED :] else None
        return render_template("process/home.html", processes=found[: home.LISTED], older=older)

    @app.get("/p/<stream>", defaults={"template": "studio"})
    @app.get("/p/<stream>/view", defaults={"template": "view"})
    def studio(stream: str, template: str) -> str:
        call = dispatcher.context(stream, gate.person())
        log = activity(store, call.state, request.args.get("log", type=int), refusals)
        return render_template(f"process/{template}.html", view=studio_view(call, request.args), activity=log)

    return app
