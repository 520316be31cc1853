"""The coordinator's Flask app."""

from pathlib import Path

from flask import Flask, Response, request

from coordinator.adapters.providers.directory import origin_of
from coordinator.app.wiring import Coordinator
from coordinator.scenario_file import MAX_BYTES
from coordinator.ui.tools import dispatcher_of
from coordinator.ui.web import openapi
from coordinator.ui.web.authorising import authorise_requests
from coordinator.ui.web.home_routes import home_routes
from coordinator.ui.web.mcp_routes import mcp_routes
from coordinator.ui.web.nudge_routes import nudge_routes
from coordinator.ui.web.oauth_routes import oauth_routes
from coordinator.ui.web.operating_routes import operating_routes
from coordinator.ui.web.pages import page_routes
from coordinator.ui.web.receipt_routes import receipt_routes
from coordinator.ui.web.relay_routes import relay_routes
from coordinator.ui.web.sign_in_routes import sign_in_routes
from coordinator.ui.web.site_routes import site_routes
from shared.protocol.messages import MANIFEST_PATH, Manifest
from shared.protocol.succession import KEYS_PATH
from shared.web.gate import Gate
from shared.web.site import create_site, json_response
from shared.web.stream_routes import stream_routes


def create_app(coordinator: Coordinator) -> Flask:
    services = coordinator.services
    settings = services.settings
    app = create_site(
        settings.origin,
        static=Path(__file__).parent / "static",
        other_hosts=settings.other_hosts,
        frames=lambda: {
            origin_of(site.origin) for site in services.directory.sites().values() if site.origin
        },
    )
    app.jinja_env.globals["command"] = settings.command
    app.jinja_env.globals["has_passkeys"] = True
    hint = "Run `{}` and open the link that it prints. If you are a member, ask the owner for a link."
    hints = hint.format(settings.link_command), hint.format(settings.command("link"))
    gate = Gate(settings.origin, services.accounts, *hints)
    gate.install(app)
    authorise_requests(app, gate, services.accounts.access)
    app.register_blueprint(stream_routes(dispatcher_of(coordinator), gate, "/w/<stream>"))
    app.register_blueprint(home_routes(services, gate))
    app.register_blueprint(nudge_routes(services.watcher))
    app.register_blueprint(receipt_routes(coordinator, gate))
    app.register_blueprint(relay_routes(coordinator, gate))
    app.register_blueprint(page_routes(coordinator, gate))
    app.register_blueprint(site_routes(services, gate))
    app.register_blueprint(sign_in_routes(services))
    app.register_blueprint(mcp_routes(app, settings.origin, gate))
    app.register_blueprint(oauth_routes(services, gate))
    app.register_blueprint(operating_routes(coordinator, gate))

    @app.get("/openapi.json")
    def description() -> Response:
        return json_response(openapi.document())

    @app.get(MANIFEST_PATH)
    def manifest() -> Response:
        return json_response(Manifest(name="coordinator", title="Planpact", key=services.key.public.text))

    @app.get(KEYS_PATH)
    def retired_keys() -> Response:
        return json_response(services.key.history)

    @app.before_request
    def admit_calendars() -> None:
        """The person's rule may bring a whole calendar. Nobody else's body is read at this address."""
        if request.path.endswith(("/actions/set_rule", "/actions/try_rule")):
            request.max_content_length = MAX_BYTES

    @app.after_request
    def keep_fresh(response: Response) -> Response:
        if response.status_code == 200 and (workspace := (request.view_args or {}).get("stream")):
            coordinator.fact_watch.watch(workspace)
            if request.endpoint == "stream.live" and (state := coordinator.store.load(workspace)).version:
                services.freshness.while_open(state)
        return response

    return app
