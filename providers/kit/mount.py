"""Adds the protocol's routes to a Flask app, and leaves the rest of that app alone."""

import json
from functools import partial

from flask import Blueprint, Flask, Response, request
from werkzeug.exceptions import RequestEntityTooLarge

from providers.kit.backend import Backend
from providers.kit.batches import batch_response
from providers.kit.gateway import Gateway
from providers.kit.ledger import MIGRATIONS
from providers.kit.nudging import nudge
from providers.kit.tools import answer, listing
from shared.protocol.messages import HOLD_SECONDS, MANIFEST_PATH
from shared.protocol.site_config import SiteConfig
from shared.sqlite import Sqlite
from shared.web.key_routes import follow_keys
from shared.web.site import (
    MAX_REQUEST_BYTES,
    assets,
    envelope_response,
    explain,
    json_body,
    json_response,
    refuse_other_origins,
)


def open_gateway(config: SiteConfig, backend: Backend, hold_seconds: float) -> Gateway:
    return Gateway(
        backend,
        config.data / "locks",
        config.name,
        Sqlite(config.data / "provider.db", MIGRATIONS),
        lambda: config.trusted_key,
        hold_seconds=hold_seconds,
        nudge=partial(nudge, config),
    )


def add_provider(
    app: Flask,
    config: SiteConfig,
    title: str,
    backend: Backend,
    *,
    prefix: str = "",
    hold_seconds: float = HOLD_SECONDS,
) -> Gateway:
    """The routes form the blueprint `planpact`. With a `prefix`, the provider's address includes it.

    One app can hold several providers, each with its own name, prefix and data folder. The blueprints
    after the first are `planpact-2`, `planpact-3` and so on.
    """
    mounted: set[tuple[str, object]] = app.extensions.setdefault("planpact", set())
    own = {"name": config.name, "prefix": prefix.rstrip("/"), "data folder": config.data.resolve()}
    if clashes := [what for what, value in own.items() if (what, value) in mounted]:
        raise ValueError(f"another provider in this app has the same {' and '.join(clashes)}")
    mounted.update(own.items())
    number = len(mounted) // len(own)
    gateway = open_gateway(config, backend, hold_seconds)
    manifest = gateway.manifest(title)
    routes = Blueprint(
        "planpact", __name__, assets.static_folder, static_url_path="/planpact/shared", url_prefix=prefix
    )
    # Flask prefers the host's handler for a status code to ours for a class, so the code is named too.
    for error in (Exception, RequestEntityTooLarge):
        routes.register_error_handler(error, explain)

    follow_keys(routes, config)

    @routes.get(MANIFEST_PATH)
    def describe() -> Response:
        return json_response(manifest)

    @routes.get("/tools")
    def list_tools() -> Response:
        return json_response(listing(gateway, None))

    def respond(name: str, arguments: object) -> Response:
        return envelope_response(answer(gateway, None, name, arguments))

    @routes.post("/tools")
    def call_tools() -> Response:
        refuse_other_origins(config.origin)
        return batch_response(gateway, respond)

    @routes.post("/tools/<name>")
    def call_tool(name: str) -> Response:
        refuse_other_origins(config.origin)
        request.max_content_length = MAX_REQUEST_BYTES
        return respond(name, json_body())

    @routes.get("/planpact/tools.js")
    def register_in_page() -> Response:
        script = (
            'import { Registry } from "./shared/webmcp.js";\n'
            f"const exposedTo = {json.dumps([config.coordinator_origin])};\n"
            'new Registry(new URL("../tools", import.meta.url).href, { exposedTo }).refresh();\n'
        )
        return Response(script, mimetype="text/javascript")

    app.register_blueprint(routes, name="planpact" if number == 1 else f"planpact-{number}")
    return gateway
