"""The server's end of the page route: an open page collects provider calls and posts their answers."""

from typing import Any

from flask import Blueprint, Response, request
from pydantic import Field

from coordinator.app.wiring import Coordinator
from coordinator.ui.tools import dispatcher_of
from shared.models import Id, Model, validate
from shared.protocol.messages import MAX_REPLY_BYTES
from shared.web.gate import Gate
from shared.web.site import json_body, json_response
from shared.web.stream_routes import allowed_wait


class Tab(Model):
    tab: Id
    providers: frozenset[Id] = Field(default=frozenset(), max_length=1000)


class Carried(Model):
    id: Id
    envelope: Any = None


class Delivery(Model):
    answers: list[Carried]


def relay_routes(coordinator: Coordinator, gate: Gate) -> Blueprint:
    """Calls carry refs and mandates, so only the holder's page may collect them."""
    routes = Blueprint("relay", __name__, url_prefix="/w/<stream>/relay")
    route = coordinator.page_route

    @routes.before_request
    def person_only() -> None:
        gate.person()

    @routes.post("/collect")
    def collect(stream: str) -> Response:
        tab = validate(Tab, json_body())
        dispatcher_of(coordinator).context(stream, gate.person())
        with allowed_wait() as seconds:
            calls = route.collect(stream, tab.tab, tab.providers, seconds) if seconds else None
        return json_response({"ok": calls is not None, "calls": calls or []})

    @routes.post("/deliver")
    def deliver(stream: str) -> Response:
        request.max_content_length = 16 * MAX_REPLY_BYTES
        for carried in validate(Delivery, json_body()).answers:
            route.deliver(carried.id, carried.envelope)
        return json_response({"ok": True})

    @routes.post("/leave")
    def leave(stream: str) -> Response:
        route.leave(stream, validate(Tab, json_body()).tab)
        return json_response({"ok": True})

    return routes
