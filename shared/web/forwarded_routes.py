"""A site's tools for agents outside the browser. The coordinator checks their token and forwards the call."""

from collections.abc import Callable
from typing import Any, NamedTuple

from flask import Blueprint, Response, request

from shared.protocol.errands import FORWARDED, Errand
from shared.protocol.signing import BadSignature
from shared.protocol.site_config import SiteConfig
from shared.refusal import Refusal
from shared.times import real_clock
from shared.tools.dispatch import Caller, Dispatcher
from shared.tools.envelope import Envelope
from shared.tools.registry import Toolset
from shared.web.gate import bearer_token
from shared.web.site import envelope_response, json_body, json_response


class SiteTools(NamedTuple):
    """All of a site's tools, for clients that need a fixed list."""

    home: Toolset[Any]
    of_a_stream: Toolset[Any]
    default_stream: str | None
    about: str


def errand(config: SiteConfig) -> Errand:
    """The coordinator's word for this very request."""
    refusal = Refusal("signed_out", "Only the coordinator calls this.", f"Use {config.coordinator_origin}.")
    try:
        given = config.trusted_key.verify(bearer_token(), Errand)
    except BadSignature:
        raise refusal from None
    if (given.audience, given.path) != (config.name, request.path) or given.expires_at <= real_clock():
        raise refusal
    return given


class Forwarded:
    """Stands in for the gate: whoever the coordinator forwards is an agent."""

    def __init__(self, config: SiteConfig) -> None:
        self._config = config

    def agent(self) -> Caller:
        return Caller("agent", "tools", agent=errand(self._config).agent)

    def person(self) -> Caller:
        raise Refusal("human_only", "An agent's token cannot do this.", "Ask the person to do it.")


def forwarded_routes(
    config: SiteConfig,
    dispatcher: Dispatcher[Any, Any],
    page: str,
    default: str | None = None,
    prepare: Callable[[str], object] = lambda stream: None,
) -> Blueprint:
    """`page` is a stream's address, with `{}` for its id. Calls that name no stream go to `default`.

    `prepare` opens a stream that is made on first use.
    """
    routes = Blueprint("forwarded", __name__, url_prefix=FORWARDED)
    callers = Forwarded(config)

    def list_tools(stream: str) -> Response:
        caller = callers.agent()
        prepare(stream)
        return json_response(dispatcher.listing(stream, caller))

    def call_tool(stream: str, name: str) -> Response:
        caller = callers.agent()
        prepare(stream)
        envelope: Envelope = dispatcher.call(stream, name, json_body(), caller)
        if envelope["data"].get("status") == "requires_user_action":
            envelope["data"]["page"] = config.origin + page.format(stream)
        return envelope_response(envelope)

    routes.get("/w/<stream>/tools")(list_tools)
    routes.post("/w/<stream>/tools/<name>")(call_tool)
    if default:
        routes.get("/tools", endpoint="list_default")(lambda: list_tools(default))
        routes.post("/tools/<name>", endpoint="call_default")(lambda name: call_tool(default, name))
    return routes
