"""The gate of a site that only the owner visits. The coordinator is asked about every request."""

from urllib.parse import urlencode

from flask import Flask, g, redirect, request
from werkzeug import Response

from shared.protocol.site_config import SiteConfig
from shared.protocol.visits import MAX_SECRET, Step
from shared.tools.dispatch import OWNER, Identity, Link
from shared.web.gate import Gate

# Marks the way back from the coordinator, so that a browser that drops the cookie is not sent round again.
RETURNED = "returned"


class _Visitors:
    def __init__(self, config: SiteConfig) -> None:
        self._config = config

    def bearer(self, token: str) -> Identity | None:
        return None

    def session(self, secret: str) -> Identity | None:
        return Identity(OWNER, "session", "") if self._ask("session", secret) else None

    def link(self, ticket: str) -> Link | None:
        return Link(OWNER) if self._ask("preview", ticket) else None

    def redeem(self, ticket: str) -> str | None:
        return self._ask("redeem", ticket)

    def _ask(self, step: Step, secret: str) -> str | None:
        if not 0 < len(secret) <= MAX_SECRET:
            return None
        g.visit = visit = self._config.ask_coordinator(step, secret)
        return visit.secret


def needs_passkey() -> bool:
    """As the coordinator said when it let this request in."""
    return bool(g.visit.needs_passkey)


def visitors_gate(app: Flask, config: SiteConfig) -> Gate:
    """A signed-out page goes to the coordinator, once."""
    hint = (
        f"Allow cookies for this site, then open it from {config.coordinator_origin}. "
        f"An agent's token works at {config.coordinator_origin}/sites/{config.name}/tools."
    )
    gate = Gate(config.origin, _Visitors(config), hint)
    gate.install(app)
    gate.check_after_waiting(app, gate.identity)

    @app.after_request
    def send_to_coordinator(response: Response) -> Response:
        if response.mimetype != "text/html" or request.endpoint == "sign_in":
            return response
        query = request.args.to_dict()
        returned = query.pop(RETURNED, None)
        if response.status_code == 401 and not returned:
            back = urlencode({"next": f"{request.path}?{urlencode({**query, RETURNED: 1})}"})
            return redirect(f"{config.coordinator_origin}/visit/{config.name}?{back}")
        if response.status_code == 200 and returned:
            return redirect(f"{config.origin}{request.path}?{urlencode(query)}".removesuffix("?"))
        return response

    return gate
