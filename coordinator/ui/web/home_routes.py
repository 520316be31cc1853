"""Tools and actions that need no workspace, and the way into the other sites."""

from datetime import timedelta
from urllib.parse import urlencode

from flask import Blueprint, redirect, request
from werkzeug import Response

from coordinator.accounts.keys import ticket
from coordinator.app.services import HomeCall, Services
from coordinator.ui.tools.home import tools
from shared.refusal import Refusal
from shared.tools.dispatch import Caller
from shared.web.gate import Gate
from shared.web.toolset_routes import toolset_routes

MAX_UPLOAD_BYTES = 32 * 2**20


def home_routes(services: Services, gate: Gate) -> Blueprint:
    routes = Blueprint("home", __name__)

    def context(caller: Caller) -> HomeCall:
        if caller.actor == "human":
            request.max_content_length = MAX_UPLOAD_BYTES
        return HomeCall(services, caller)

    routes.register_blueprint(toolset_routes(tools, gate, context))

    @routes.get("/visit/<name>")
    def visit(name: str) -> Response:
        """Signs the owner in at a bundled site, whose host never sees the coordinator's cookie."""
        gate.person()
        site = {**services.settings.simulations, **services.settings.other_sites}.get(name)
        if site is None:
            raise Refusal("not_found", "There is no such site.", "Pick one from the home page.")
        token = ticket(services.key, "sign_in", name, timedelta(minutes=1))
        return redirect(
            f"{site.origin}/signin?{urlencode({'ticket': token, 'next': request.args.get('next', '')})}"
        )

    return routes
