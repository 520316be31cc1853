"""The Flask app that every site starts from: host and origin checks, CSP, limits and errors."""

import mimetypes
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from flask import Blueprint, Flask, Response, current_app, render_template, request
from jinja2 import StrictUndefined
from pydantic_core import to_json
from werkzeug.exceptions import HTTPException, NotFound, RequestEntityTooLarge

from shared.models import parse_json
from shared.money import format_money
from shared.refusal import Refusal
from shared.tools.envelope import Envelope, refused
from shared.words import as_name, counted

TEMPLATES = Path(__file__).parents[2] / "templates"
MAX_REQUEST_BYTES = 256 * 1024

_STATUS = {
    "invalid_input": 400,
    "invalid_scenario": 400,
    "signed_out": 401,
    "human_only": 403,
    "forbidden": 403,
    "wrong_origin": 403,
    "not_found": 404,
    "unknown_tool": 404,
    "too_large": 413,
    "rate_limited": 429,
    "internal_error": 500,
    "storage_failed": 503,
}

# Windows takes these from its registry, where other programs often leave a type that browsers refuse.
mimetypes.add_type("text/javascript", ".js")
mimetypes.add_type("text/css", ".css")

assets = Blueprint("shared", __name__, static_folder="static", static_url_path="/shared")


def create_site(
    origin: str,
    *,
    static: Path | None = None,
    other_hosts: Iterable[str] = (),
    framed_by: str | None = None,
    frames: Callable[[], Iterable[str]] = tuple,
) -> Flask:
    """`origin` is the site's address in a browser; `other_hosts` are its server-to-server names."""
    app = Flask(__name__, template_folder=TEMPLATES, static_folder=static, static_url_path="/static")
    app.config["TRUSTED_HOSTS"] = [urlsplit(origin).hostname, "localhost", "127.0.0.1", *other_hosts]
    app.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST_BYTES
    app.jinja_options = {"undefined": StrictUndefined, "trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.filters["money"] = format_money
    app.jinja_env.filters["counted"] = counted
    app.jinja_env.filters["as_name"] = as_name
    app.register_blueprint(assets)

    app.before_request(lambda: refuse_other_origins(origin))

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.add("X-Content-Type-Options", "nosniff")
        # Another port of this host is the same site, so its pages' requests would carry our cookie.
        response.headers.add("Cross-Origin-Resource-Policy", "same-origin")
        if response.mimetype == "text/html":
            response.headers["Content-Security-Policy"] = _policy(framed_by, frames())
            response.headers["Referrer-Policy"] = "same-origin"
            response.headers["Cache-Control"] = "no-store"
        return response

    @app.get("/healthz")
    def healthz() -> Response:
        return json_response({"ok": True})

    app.register_error_handler(Exception, explain)
    return app


def refuse_other_origins(origin: str) -> None:
    if request.environ.get("HTTP_ORIGIN", origin) != origin:
        raise Refusal("wrong_origin", "This request came from another site.", f"Use the page at {origin}.")


def _policy(framed_by: str | None, frames: Iterable[str]) -> str:
    nobody = "'none'"
    return (
        # Style attributes place calendar blocks and size bars; they cannot run code or load from elsewhere.
        "default-src 'self'; style-src-attr 'unsafe-inline'; img-src 'self' data:; object-src 'none'; "
        f"base-uri 'none'; form-action 'self'; frame-src {' '.join(frames) or nobody}; "
        f"frame-ancestors {framed_by or nobody}"
    )


def json_body() -> Any:
    return parse_json(request.get_data(cache=True) or b"{}")


def json_response(value: object, status: int = 200) -> Response:
    return Response(to_json(value), status, content_type="application/json")


def envelope_response(envelope: Envelope) -> Response:
    """A refusal on the merits is an answer, so it travels as 200; only a faulty request does not."""
    return json_response(envelope, 200 if envelope["ok"] else _STATUS.get(envelope["error"]["code"], 200))


def explain(error: Exception) -> Response:
    if isinstance(error, RequestEntityTooLarge):
        message = f"The request is larger than {request.max_content_length:,} bytes."
        refusal = Refusal("too_large", message, "Send less at once.")
    elif isinstance(error, NotFound):
        refusal = Refusal("not_found", "There is nothing at this address.", "Check it for a typo.")
    elif isinstance(error, HTTPException):
        refusal = Refusal(
            "invalid_input", error.description or error.name, "Check the address and the method."
        )
    elif isinstance(error, Refusal):
        refusal = error
    else:
        current_app.logger.exception("Request failed")
        refusal = Refusal("internal_error", "The server failed on this request.", "See its log, then retry.")
    status = _STATUS.get(refusal.code, 409)
    # A browser's navigation ranks HTML above JSON. A client that takes anything gets JSON.
    if request.accept_mimetypes.best_match(["application/json", "text/html"]) == "text/html":
        return Response(render_template("refusal.html", refusal=refusal), status)
    response = json_response(refused(refusal), status)
    if "retry_after" in refusal.data:
        response.headers["Retry-After"] = refusal.data["retry_after"]
    return response
