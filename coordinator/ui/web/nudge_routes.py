"""Where a provider says that a booking has changed. It is a hint: only the signed look-up is believed."""

from flask import Blueprint, Response

from coordinator.app.watcher import Watcher
from shared.models import Id, Model, validate
from shared.protocol.messages import Ref
from shared.web.site import json_body, json_response


class Nudge(Model):
    provider: Id
    ref: Ref


def nudge_routes(watcher: Watcher) -> Blueprint:
    routes = Blueprint("nudge", __name__)

    @routes.post("/nudge")
    def nudge() -> Response:
        hint = validate(Nudge, json_body())
        watcher.nudge(hint.provider, hint.ref)
        return json_response({"ok": True}, 202)

    return routes
