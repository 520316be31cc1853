"""Holds every request to its route's rule, before the route sees it."""

from flask import Flask, request

from coordinator.accounts.access import Access
from coordinator.accounts.rules import ROUTES
from shared.web.gate import Gate


def authorise_requests(app: Flask, gate: Gate, access: Access) -> None:
    @app.before_request
    def authorise() -> None:
        if request.url_rule and (rule := ROUTES.get(request.url_rule.rule)) != "public":
            access.require(gate.agent(), rule, (request.view_args or {}).get("stream"))

    gate.check_after_waiting(app, authorise)
