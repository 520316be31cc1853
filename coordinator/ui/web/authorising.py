"""Holds every request to its route's rule, before the route sees it."""

from flask import Flask, Response, request

from coordinator.accounts.access import Access
from coordinator.accounts.rules import ROUTES
from shared.refusal import Refusal
from shared.web.gate import Gate
from shared.web.site import explain

_WAITS = ("/live", "/get_changes_since", "/relay/collect")


def authorise_requests(app: Flask, gate: Gate, access: Access) -> None:
    @app.before_request
    def authorise() -> None:
        if request.url_rule and (rule := ROUTES.get(request.url_rule.rule)) != "public":
            access.require(gate.agent(), rule, (request.view_args or {}).get("stream"))

    @app.after_request
    def authorise_again(response: Response) -> Response:
        """Access can end while a request waits for news."""
        if response.status_code == 200 and request.path.endswith(_WAITS):
            gate.forget()
            try:
                authorise()
            except Refusal as refusal:
                return explain(refusal)
        return response
