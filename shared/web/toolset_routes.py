"""The HTTP face of tools that belong to no stream, such as those of a home page."""

from collections.abc import Callable
from typing import TypeVar

from flask import Blueprint, Response

from shared.refusal import Refusal
from shared.tools.dispatch import Caller
from shared.tools.envelope import accepted, refused
from shared.tools.registry import Toolset
from shared.web.gate import Callers
from shared.web.site import envelope_response, json_body, json_response

C = TypeVar("C")


def toolset_routes(tools: Toolset[C], gate: Callers, context: Callable[[Caller], C]) -> Blueprint:
    """`context` makes what a handler gets. It runs after the caller is known and before the body is read."""
    routes = Blueprint("toolset", __name__)

    def answer(name: str, caller: Caller) -> Response:
        try:
            envelope = accepted(tools.find(name, caller.actor).run(context(caller), json_body()))
        except Refusal as refusal:
            envelope = refused(refusal)
        return envelope_response(envelope)

    @routes.get("/tools")
    def list_tools() -> Response:
        return json_response(tools.listing(context(gate.agent())))

    @routes.post("/tools/<name>")
    def call_tool(name: str) -> Response:
        return answer(name, gate.agent())

    @routes.post("/actions/<name>")
    def act(name: str) -> Response:
        return answer(name, gate.person())

    return routes
