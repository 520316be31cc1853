"""Signing in with a passkey, for a browser that has only a notification's link."""

from flask import Blueprint, Response

from coordinator.app.services import Services
from coordinator.ui.tools.inputs import Guarded
from shared.models import validate
from shared.tools.envelope import Reply, accepted
from shared.web.site import envelope_response, json_body


def sign_in_routes(services: Services) -> Blueprint:
    routes = Blueprint("passkey_sign_in", __name__)

    @routes.post("/signin/passkey")
    def sign_in() -> Response:
        """Gives an ordinary one-time link, so sessions begin in one place."""
        people = (each.name for each in services.accounts.people.all())
        person = services.guard.identify(people, validate(Guarded, json_body()).passkey)
        link = services.accounts.issue_link(person)
        return envelope_response(accepted(Reply("Open this link to sign in.", {"link": link})))

    return routes
