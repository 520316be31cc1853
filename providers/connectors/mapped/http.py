"""`kind = "http"`: a JSON API."""

import re
from functools import partial
from typing import Self
from urllib.parse import quote, urlencode, urljoin, urlsplit

from pydantic import model_validator
from pydantic_core import from_json

from planpact.http import NotSent, Unreachable, fetch
from providers.connectors.kind import Connector, Context, WebSettings
from providers.connectors.mapped.connector import mapped_connector
from providers.connectors.mapped.credentials import standing_headers
from providers.connectors.mapped.mapping import Call, Mapping, Write
from providers.connectors.mapped.picking import NotDone, Reply, Unclear
from providers.connectors.mapped.templates import Values, as_text, fill, fill_text, names_in

MAX_REPLY_BYTES = 8 * 2**20
_CALL = re.compile(r"(GET|POST|PUT|PATCH|DELETE) +(/[!-~]*)")


class Settings(Mapping, WebSettings):
    @model_validator(mode="after")
    def _calls_are_http(self) -> Self:
        for key, each in self.calls():
            if not _CALL.fullmatch(each.call) or "?" in each.call or "#" in each.call:
                raise ValueError(f'{key}.call: write it as in "GET /slots", with any parameters in `query`')
            if {"item", "page"} & set(names_in(each.call)):
                raise ValueError(
                    f"{key}.call: {{item}} and {{page}} may be absent, so they cannot be in a path"
                )
            if each.arguments:
                raise ValueError(f"{key}.arguments: is for MCP; use `query` or `body`")
        return self


def connect(settings: Settings, context: Context) -> Connector:
    return mapped_connector(settings, partial(_send, settings))


def _send(settings: Settings, key: str, call: Call, values: Values) -> Reply:
    method, path = call.call.split()
    headers = {name: as_text(value) for name, value in fill(call.headers, values).items()}
    body = fill(call.body, values)
    try:
        response = fetch(
            _address(settings, key, call, path, values),
            {} if body is None and method in ("POST", "PUT", "PATCH") else body,
            seconds=settings.timeout_seconds,
            max_bytes=MAX_REPLY_BYTES,
            headers={"Accept": "application/json"} | headers | standing_headers(settings),
            method=method,
            once=isinstance(call, Write) and not (key == "book" and settings.is_idempotent),
        )
    except Unreachable as error:
        raise (NotDone if isinstance(error, NotSent) else Unclear)("url", str(error)) from None
    try:
        return Reply(response.status, from_json(response.body) if response.body.strip() else None)
    except ValueError:
        # A proxy's or a web server's own page must pass neither for a yes nor for "no such booking".
        if response.status < 300 or response.status == 404:
            raise Unclear(
                f"{key}.call", f"{call.call} answered HTTP {response.status}, and not with JSON"
            ) from None
        return Reply(response.status, None)


def _address(settings: Settings, key: str, call: Call, path: str, values: Values) -> str:
    segments = [fill_text(each, values, partial(quote, safe="")) for each in path.split("/")]
    for segment, written in zip(segments, path.split("/"), strict=True):
        if segment != written and segment in ("", ".", ".."):
            raise NotDone(f"{key}.call", f"{written} has no value that can be part of an address")
    url = str(settings.url).rstrip("/") + "/".join(segments)
    if values.get("page") not in (None, settings.search.first_page) and "page" not in call.uses:
        return _link(url, str(values["page"]))
    query = {name: as_text(value) for name, value in fill(call.query, values).items()}
    return f"{url}?{urlencode(query, quote_via=quote)}" if query else url


def _link(url: str, link: str) -> str:
    """Only the link's query is taken, so the credential goes nowhere but to the search's own address."""
    parts = urlsplit(urljoin(url, link))
    if not parts.query:
        raise Unclear("search.next", "it gives no link with a query, so the call must send it as {page}")
    return f"{url}?{parts.query}"
