"""The protocol as OpenAPI, from the tool declarations: `python -m providers.kit.openapi`."""

import json

from pydantic import BaseModel, Field
from pydantic.json_schema import models_json_schema

from providers.kit.tools import WITH_FACTS
from shared.models import Count, Json, Label
from shared.protocol.batch import Batch, BatchLine
from shared.protocol.bookings import BookingPage
from shared.protocol.messages import (
    MANIFEST_PATH,
    Answer,
    Facts,
    Mandate,
    Manifest,
    OfferPage,
    RefStatus,
    Ticket,
)
from shared.protocol.offers import Offer
from shared.protocol.succession import KEYS_PATH, KeyHistory, Succession
from shared.protocol.summary import OfferSummary
from shared.times import Instant

_SCHEMAS = "#/components/schemas/"


class Error(BaseModel):
    code: str
    message: str
    fix: str


class Envelope(BaseModel):
    """Every tool's answer."""

    ok: bool
    summary: str
    data: Json
    error: Error | None
    signature: str | None = Field(default=None, description="A JWS of an Answer, if a nonce was sent.")


class RefState(BaseModel):
    """`data` of the tools that take a ref. Only the signed Answer is evidence."""

    status: RefStatus
    terms: Offer | None = Field(default=None, description="From hold_offer and get_status, and once changed.")
    confirmation: Label | None = Field(default=None, description="The provider's own code for the booking.")
    held_until: Instant | None = Field(default=None, description="From hold_offer and get_status.")
    catching_up: bool = Field(default=False, description="The business's look-up may still be behind.")
    fee: Count | None = Field(default=None, description="Once cancelled.")


def _schema(model: type[BaseModel]) -> Json:
    return {"$ref": _SCHEMAS + model.__name__}


def _content(description: str, schema: Json) -> Json:
    return {"description": description, "content": {"application/json": {"schema": schema}}}


def _responses(data: type[BaseModel]) -> Json:
    accepted = {
        "if": {"properties": {"ok": {"const": True}}},
        "then": {"properties": {"data": _schema(data)}},
    }
    return {
        "200": _content("Done, or refused on the merits.", {"allOf": [_schema(Envelope), accepted]}),
        "400": _content("The request is malformed.", _schema(Envelope)),
        "default": {"description": "The outcome is unknown. Repeat the call, heeding any Retry-After."},
    }


def document() -> Json:
    tools = WITH_FACTS
    data: dict[str, type[BaseModel]] = {
        "search_offers": OfferPage,
        "get_facts": Facts,
        "describe_offers": OfferSummary,
        "list_bookings": BookingPage,
    }
    listing = {"type": "object", "required": ["tools"], "properties": {"tools": {"type": "array"}}}
    paths: Json = {
        MANIFEST_PATH: {"get": {"responses": {"200": _content("Name and public key.", _schema(Manifest))}}},
        "/tools": {"get": {"responses": {"200": _content("The tools, as WebMCP declares them.", listing)}}},
    }
    lines = {"application/x-ndjson": {"schema": _schema(BatchLine)}}
    paths["/tools"]["post"] = {
        "summary": "Several calls at once, with the capability `batch`",
        "requestBody": {"required": True, **_content("The calls.", _schema(Batch))},
        "responses": {"200": {"description": "One line for each call, as it ends.", "content": lines}},
    }
    trusted = {"type": "object", "required": ["key"], "properties": {"key": {"type": "string"}}}
    paths[KEYS_PATH] = {
        "post": {
            "summary": "Follow the coordinator's new key. Optional.",
            "requestBody": {"required": True, **_content("Its retired keys.", _schema(KeyHistory))},
            "responses": {"200": _content("The key that the provider now trusts.", trusted)},
        }
    }
    for tool in tools:
        operation = {
            "operationId": tool.name,
            "summary": tool.title,
            "description": tool.description,
            "requestBody": {"required": True, **_content("The arguments.", _schema(tool.input))},
            "responses": _responses(data.get(tool.name, RefState)),
        }
        paths[f"/tools/{tool.name}"] = {"post": operation}
    models: list[type[BaseModel]] = [
        *(tool.input for tool in tools),
        *data.values(),
        Manifest,
        Envelope,
        RefState,
        Mandate,
        Answer,
        Batch,
        BatchLine,
        Ticket,
        KeyHistory,
        Succession,
    ]
    _, schemas = models_json_schema(
        [(each, "validation") for each in models], ref_template=_SCHEMAS + "{model}"
    )
    return {
        "openapi": "3.1.0",
        "info": {"title": "Planpact provider protocol", "version": "2"},
        "paths": paths,
        "components": {"schemas": schemas["$defs"]},
    }


if __name__ == "__main__":
    print(json.dumps(document(), indent=1))
