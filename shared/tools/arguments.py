"""Reads arguments as models and their clients write them, wherever that can mean only one thing.

The schema guides the reading. What it cannot settle is passed on untouched, for validation to refuse.
"""

import re
from contextlib import suppress
from typing import Any

from pydantic import Field
from pydantic_core import from_json

from shared.models import Json

CLEARABLE = Field(min_length=0)
"""Marks optional text whose emptiness is a value, such as an owner to remove, and not a placeholder."""

_TYPES = {dict: "object", list: "array", str: "string", bool: "boolean", int: "integer", float: "number"}


def as_meant(value: Any, schema: Json) -> Any:
    choices = schema.get("anyOf", [schema])
    types = _types(schema)
    if not types:
        return value
    value = _as_one_of(types, value)
    fitting = [each for each in choices if _type_of(value) in _types(each) and _has_tag_of(each, value)]
    if len(fitting) != 1:
        return value
    if isinstance(value, dict):
        return _fields(value, fitting[0])
    if isinstance(value, list):
        return [as_meant(each, fitting[0].get("items", {})) for each in value]
    return _listed_spelling(value, fitting[0].get("enum", ()))


def _type_of(value: object) -> str | None:
    return _TYPES.get(type(value))


def _types(schema: Json) -> set[str]:
    """Empty when anything goes."""
    if "anyOf" in schema:
        each = [_types(choice) for choice in schema["anyOf"]]
        return set().union(*each) if all(each) else set()
    named = schema.get("type", [])
    types = {named} if isinstance(named, str) else set(named)
    return types | {"integer"} if "number" in types else types


def _as_one_of(types: set[str], value: Any) -> Any:
    if isinstance(value, str):
        with suppress(ValueError):
            decoded = from_json(value.lower() if types == {"boolean"} else value, allow_inf_nan=False)
            is_nested = isinstance(decoded, dict | list)
            # Where text is welcome too, "5000.10" stays the exact text that it is.
            if _type_of(decoded) in types and (is_nested or "string" not in types):
                return decoded
            if isinstance(decoded, dict) and "array" in types and "string" not in types:
                return [decoded]
    if value is None or _type_of(value) in types:
        return value
    if "array" in types:
        return [value]
    if "string" in types and _type_of(value) == "integer":
        return str(value)
    if isinstance(value, list) and len(value) == 1 and _type_of(value[0]) in types:
        return value[0]
    return value


def _has_tag_of(choice: Json, value: object) -> bool:
    """Tells the objects of a union apart, as by the `op` of an edit."""
    tags = {name: each["const"] for name, each in choice.get("properties", {}).items() if "const" in each}
    return not isinstance(value, dict) or all(value.get(name, tag) == tag for name, tag in tags.items())


def _fields(given: Json, schema: Json) -> Json:
    declared, required = schema.get("properties", {}), schema.get("required", ())
    read = {}
    for name, value in given.items():
        if name not in declared:
            read[name] = as_meant(value, _schema_of_entry(name, schema))
        elif name in required:
            read[name] = as_meant(value, declared[name])
        elif not _is_placeholder(value, declared[name]):
            meant = as_meant(value, declared[name])
            if not _is_placeholder(meant, declared[name]):
                read[name] = meant
    return read


def _schema_of_entry(name: str, schema: Json) -> Json:
    matching = (each for key, each in schema.get("patternProperties", {}).items() if re.search(key, name))
    found = next(matching, schema.get("additionalProperties"))
    return found if isinstance(found, dict) else {}


def _is_placeholder(value: object, schema: Json) -> bool:
    if not isinstance(value, str):
        return value in (None, [], {}) or _is_unfilled(value, schema)
    if not value.strip():
        return schema.get("minLength") != 0
    types = _types(schema)
    is_free_text = not types or ("string" in types and "enum" not in schema)
    return value == "null" and not is_free_text


def _is_unfilled(value: object, schema: Json) -> bool:
    """An object of blanks, such as {"start": "", "price": 0}. Zeros alone may well be meant."""
    if not isinstance(value, dict) or not value.keys() <= schema.get("properties", {}).keys():
        return False
    return not any(value.values()) and any(each in (None, "") for each in value.values())


def _listed_spelling(value: object, choices: list[object]) -> object:
    if not isinstance(value, str) or value in choices:
        return value
    alike = [each for each in choices if str(each).casefold() == value.strip().casefold()]
    return alike[0] if len(alike) == 1 else value
