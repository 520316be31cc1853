"""Tools and actions that need no workspace."""

from flask import Blueprint, request
from werkzeug import Response

from coordinator.app.services import HomeCall, Services
from coordinator.ui.tools.home import tools
from shared.tools.dispatch import Caller
from shared.web.gate import Gate
from shared.web.site import json_response
from shared.web.toolset_routes import toolset_routes

MAX_UPLOAD_BYTES = 32 * 2**20


def home_routes(services: Services, gate: Gate) -> Blueprint:
    routes = Blueprint("home", __name__)

    def context(caller: Caller) -> HomeCall:
        if caller.actor == "human":
            request.max_content_length = MAX_UPLOAD_BYTES
        return HomeCall(services, caller)

    routes.register_blueprint(toolset_routes(tools, gate, context))

    @routes.get("/me")
    def me() -> Response:
        return json_response({"person": gate.agent().person})

    return routes
