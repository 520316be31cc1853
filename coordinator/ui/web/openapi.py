"""The coordinator as OpenAPI, from the tool declarations. It is served at /openapi.json."""

from collections.abc import Iterator
from importlib.metadata import version
from typing import Any, get_args

from coordinator.domain.news import News
from coordinator.ui.tools import WORKSPACE_TOOLS, home
from shared.models import Json
from shared.tools.envelope import ENVELOPE_SCHEMA
from shared.tools.registry import Toolset

_TEXT = {"type": "string"}
_WORKSPACE = {"name": "workspace_id", "in": "path", "required": True, "schema": _TEXT}


def _content(schema: Json) -> Json:
    return {"content": {"application/json": {"schema": schema}}}


def _object(**properties: Json) -> Json:
    return {"type": "object", "properties": properties, "required": list(properties)}


def _paths(tools: Toolset[Any], place: str, prefix: str) -> Iterator[tuple[str, Json]]:
    shared = {"parameters": [_WORKSPACE]} if prefix else {}
    refused = {"$ref": "#/components/responses/Refused"}
    listing = _content(_object(tools={"type": "array"}, absent={"type": "array"}))
    responses = {"200": {"description": "The tools that exist now.", **listing}, "default": refused}
    yield f"{prefix}/tools", {**shared, "get": {"operationId": f"{place}_tools", "responses": responses}}
    for tool in tools:
        operation = {
            "operationId": f"{place}_{tool.name}",
            "summary": tool.title,
            "description": tool.description,
            "security": [{"owner" if tool.human_only else "agent": []}],
            "requestBody": _content(tool.schema),
            "responses": {"200": {"$ref": "#/components/responses/Answered"}, "default": refused},
        }
        yield (
            f"{prefix}/{'actions' if tool.human_only else 'tools'}/{tool.name}",
            {**shared, "post": operation},
        )


def document() -> Json:
    envelope = _content({"$ref": "#/components/schemas/Envelope"})
    bearer = {"type": "http", "scheme": "bearer"}
    news = _object(
        type={"enum": list(get_args(News))},
        timestamp=_TEXT | {"format": "date-time"},
        data=_object(workspace_id=_TEXT, version={"type": "integer"}, page=_TEXT),
    )
    webhook = {
        "description": "Signed as Standard Webhooks, and sent at least once.",
        "security": [],
        "requestBody": _content(news),
        "responses": {"2XX": {"description": "Received. After any other answer it is sent again."}},
    }
    return {
        "openapi": "3.1.0",
        "info": {"title": "Planpact coordinator", "version": version("planpact")},
        "security": [{"agent": []}],
        "paths": dict(
            [*_paths(home.tools, "home", ""), *_paths(WORKSPACE_TOOLS, "workspace", "/w/{workspace_id}")]
        ),
        "webhooks": {"news": {"post": webhook}},
        "components": {
            "schemas": {"Envelope": ENVELOPE_SCHEMA},
            "responses": {
                "Answered": {"description": "Done, or refused on the merits: see `ok`.", **envelope},
                "Refused": {"description": "The request is faulty, or is not allowed.", **envelope},
            },
            "securitySchemes": {
                "agent": bearer | {"description": "From `planpact token`."},
                "owner": bearer | {"description": "`owner_token` in the data folder's server.json."},
            },
        },
    }
