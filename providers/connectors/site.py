"""One site for every connector. It holds the owner's credentials, so it answers only the coordinator."""

import logging
import threading
import time

from flask import Flask, Response, redirect, request
from werkzeug import Response as AnyResponse

from providers.connectors.host import Host, Running
from providers.kit.batches import batch_response
from providers.kit.tools import answer, listing
from shared.connector_file import MAX_UPLOAD_BYTES, SITE, AddConnector, AskBusy
from shared.models import validate
from shared.protocol.messages import MANIFEST_PATH
from shared.protocol.site_config import SiteConfig
from shared.refusal import Refusal
from shared.tools.envelope import Reply, accepted
from shared.web.gate import bearer_token, check_ticket
from shared.web.site import create_site, envelope_response, json_body, json_response

log = logging.getLogger(__name__)

TIDY_SECONDS = 15


def create_app(config: SiteConfig) -> Flask:
    app, host = create_site(config.origin, other_hosts=config.other_hosts), Host(config)
    app.extensions[SITE] = host

    @app.before_request
    def coordinator_only() -> None:
        is_open = request.endpoint in ("healthz", "home", "follow_key", "shared.static")
        if not is_open and not check_ticket(bearer_token(), config.trusted_key, "control", SITE):
            fix = "Use it through a plan. To test one, run `planpact check-provider NAME`."
            raise Refusal("signed_out", "Only the coordinator may call a connector.", fix)

    def running(name: str) -> Running:
        try:
            return host.get(name)
        except Refusal as refusal:
            if refusal.code == "not_found":
                raise
            log.warning("The connector %s cannot start: %s", name, refusal.message)
            raise Refusal("internal_error", "The connector cannot start.", "See the log.") from None

    @app.get("/")
    def home() -> AnyResponse:
        return redirect(f"{config.coordinator_origin}/#providers")

    @app.post("/control/add")
    def add() -> Response:
        request.max_content_length = MAX_UPLOAD_BYTES
        asked = validate(AddConnector, json_body())
        added = host.add(asked.file, is_connected=asked.is_connected)
        return envelope_response(accepted(Reply("Added.", added.as_json())))

    @app.post("/control/remove/<name>")
    def remove(name: str) -> Response:
        host.remove(name)
        return envelope_response(accepted(Reply("Removed.")))

    @app.post("/control/rotate/<name>")
    def rotate(name: str) -> Response:
        return envelope_response(accepted(Reply("Rotated.", {"key": host.rotate_key(name)})))

    @app.post("/control/busy/<name>")
    def busy(name: str) -> Response:
        asked, read = validate(AskBusy, json_body()), running(name).connector.busy
        if read is None:
            raise Refusal("invalid_input", f"{name!r} is not a calendar.", 'Name one of kind "caldav".')
        try:
            times = read(asked.wanted, asked.ignoring)
        except Exception as error:
            log.warning("The calendar %s cannot be read: %s", name, error)  # It may quote a private event.
            raise Refusal("provider_down", f"The calendar {name!r} cannot be read.", "See the log.") from None
        return envelope_response(accepted(Reply("Read.", times.as_json())))

    @app.get(f"/c/<name>{MANIFEST_PATH}")
    def describe(name: str) -> Response:
        return json_response(running(name).manifest)

    @app.get("/c/<name>/tools")
    def list_tools(name: str) -> Response:
        return json_response(listing(running(name).gateway, None))

    @app.post("/c/<name>/tools/<tool>")
    def call_tool(name: str, tool: str) -> Response:
        return envelope_response(answer(running(name).gateway, None, tool, json_body()))

    @app.post("/c/<name>/tools")
    def call_tools(name: str) -> Response:
        gateway = running(name).gateway
        return batch_response(
            gateway, lambda tool, sent: envelope_response(answer(gateway, None, tool, sent))
        )

    def keep_tidy() -> None:
        while True:
            time.sleep(TIDY_SECONDS)
            host.tidy()

    threading.Thread(target=keep_tidy, name="connectors-tidy", daemon=True).start()
    return app
