"""As much of an OpenAPI description as a first draft of a mapping needs."""

from dataclasses import dataclass
from typing import Any

import yaml
from pydantic_core import from_json

from shared.models import Json
from shared.refusal import Refusal

MAX_DEPTH = 6
MAX_PARTS = 10
_METHODS = ("get", "post", "put", "patch", "delete")


@dataclass(frozen=True)
class Operation:
    method: str
    path: str
    words: str
    """Its id and summary."""
    query: Json
    """Each parameter's name, and whether it is required. So too for `headers` and `body`."""
    headers: Json
    body: Json
    listed_at: str | None
    """Where its reply has a list of objects, if it has one."""
    fields: list[str]
    """Of its reply, or of an entry of that list."""


class Description:
    def __init__(self, content: bytes) -> None:
        try:
            text = content.decode("utf-8-sig")
            self.root = _table(from_json(text) if text.lstrip().startswith("{") else yaml.safe_load(text))
        except (ValueError, yaml.YAMLError, RecursionError) as error:
            raise _not_openapi(
                f"it is neither JSON nor YAML ({' '.join(str(error).split())[:200]})"
            ) from None
        if not ("openapi" in self.root and _table(self.root.get("paths"))):
            raise _not_openapi("it lacks `openapi` or `paths`")

    def at(self, node: object, *keys: str) -> Json:
        """Follows keys and local references. What is absent or malformed is empty."""
        for _ in range(MAX_DEPTH):
            if not isinstance(target := _table(node).get("$ref"), str):
                break
            node = self.root
            for part in target.split("/")[1:]:
                node = _table(node).get(part.replace("~1", "/").replace("~0", "~"))
        return self.at(_table(node).get(keys[0]), *keys[1:]) if keys else _table(node)

    def operations(self) -> list[Operation]:
        return [
            self._operation(method, path, self.at(item))
            for path, item in self.at(self.root, "paths").items()
            for method in _METHODS
            if method in self.at(item)
        ]

    def _operation(self, method: str, path: str, item: Json) -> Operation:
        own = self.at(item, method)
        parameters = [self.at(each) for source in (item, own) for each in as_list(source.get("parameters"))]
        query, headers = (
            {
                str(each.get("name")): bool(each.get("required"))
                for each in parameters
                if each.get("in") == place
            }
            for place in ("query", "header")
        )
        sent = self.at(own, "requestBody", "content", "application/json", "schema")
        body = {name: name in as_list(sent.get("required")) for name in self._properties(sent)}
        good = next((code for code in self.at(own, "responses") if code.startswith("2")), "")
        reply = self.at(own, "responses", good, "content", "application/json", "schema")
        listed_at, fields = None, self._properties(reply)
        # One record may have lists of its own, such as its tickets.
        places = {"@": reply} | ({} if "id" in fields or "status" in fields else fields)
        for name, schema in places.items():
            if entry := self._properties(self.at(schema, "items")):
                listed_at, fields = name, entry
                break
        words = " ".join(str(own[key]) for key in ("operationId", "summary") if isinstance(own.get(key), str))
        return Operation(method.upper(), path, words, query, headers, body, listed_at, list(fields))

    def _properties(self, schema: object, depth: int = 3) -> Json:
        found = dict(self.at(schema, "properties"))
        for part in as_list(self.at(schema).get("allOf"))[:MAX_PARTS] if depth else ():
            found |= self._properties(part, depth - 1)
        return found


def _table(value: object) -> Json:
    return {str(key): each for key, each in value.items()} if isinstance(value, dict) else {}


def as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def _not_openapi(cause: str) -> Refusal:
    return Refusal("invalid_input", f"That is no OpenAPI 3 description: {cause}.", "Give the service's own.")
