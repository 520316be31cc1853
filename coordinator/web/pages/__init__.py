"""The coordinator's pages: routes, and the typed values that their templates draw."""

from flask import Blueprint

from coordinator.web.pages.home import home_page_routes
from coordinator.web.pages.workspace import workspace_page_routes
from coordinator.wiring import Coordinator
from shared.web.gate import Gate


def page_routes(coordinator: Coordinator, gate: Gate) -> Blueprint:
    routes = Blueprint("pages", __name__)
    routes.register_blueprint(home_page_routes(coordinator.services, gate))
    routes.register_blueprint(workspace_page_routes(coordinator.desk, gate))
    return routes
