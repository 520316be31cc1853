"""The coordinator's pages: routes, and the typed values that their templates draw."""

from flask import Blueprint

from coordinator.app.wiring import Coordinator
from coordinator.ui.tools import dispatcher_of
from coordinator.ui.web.pages.account import account_page_routes
from coordinator.ui.web.pages.home import home_page_routes
from coordinator.ui.web.pages.workspace import workspace_page_routes
from shared.web.gate import Gate


def page_routes(coordinator: Coordinator, gate: Gate) -> Blueprint:
    routes = Blueprint("pages", __name__)
    routes.register_blueprint(home_page_routes(coordinator.services, gate))
    routes.register_blueprint(workspace_page_routes(dispatcher_of(coordinator), gate))
    routes.register_blueprint(account_page_routes(coordinator.services, gate))
    return routes
