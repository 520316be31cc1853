"""Holds a site's weightiest action to the coordinator's guard: once a passkey is enrolled, a click won't do.

A passkey belongs to the coordinator's origin, so the person answers there, and the answer is forwarded.
"""

from collections.abc import Callable
from typing import Any

from flask import Blueprint, Response, request

from shared.protocol.errands import FORWARDED, Question
from shared.protocol.site_config import SiteConfig
from shared.refusal import Refusal
from shared.tools.dispatch import Caller, Dispatcher
from shared.tools.envelope import Reply, accepted
from shared.web.forwarded_routes import Forwarded, errand
from shared.web.gate import Gate
from shared.web.site import envelope_response
from shared.web.visitors import needs_passkey


def guarded_routes(
    config: SiteConfig,
    gate: Gate,
    dispatcher: Dispatcher[Any, Any],
    action: str,
    question: Callable[[Any], Question | None],
) -> Blueprint:
    """`action` takes the `fingerprint` of the `question` that a state has open."""
    routes = Blueprint("guarded", __name__, url_prefix=FORWARDED)

    @routes.before_app_request
    def refuse_a_mere_click() -> None:
        called = request.view_args or {}
        if request.endpoint == "stream.act" and called["name"] == action:
            caller = gate.person()
            if needs_passkey():
                stream = dispatcher.context(called["stream"], caller).state.id
                page = f"{config.coordinator_origin}/sites/{config.name}/w/{stream}/decision"
                message = "A passkey is enrolled, so this needs it."
                raise Refusal("passkey_required", message, f"Confirm it at {page}.", {"confirm_at": page})

    @routes.get("/w/<stream>/decision")
    def read(stream: str) -> Response:
        caller = Forwarded(config).agent()
        if (asked := question(dispatcher.context(stream, caller).state)) is None:
            raise Refusal("no_request", "Nothing is waiting for a decision.", "Go back and ask again.")
        return envelope_response(accepted(Reply(asked.heading, asked.as_json())))

    @routes.post("/w/<stream>/decision")
    def decide(stream: str) -> Response:
        given = errand(config)
        if given.how is None:
            raise Refusal("human_only", "Only the person decides this.", "Ask them to do it on the page.")
        arguments = {"fingerprint": given.fingerprint}
        return envelope_response(dispatcher.call(stream, action, arguments, Caller("human", given.how)))

    return routes
