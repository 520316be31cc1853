"""A tool's JSON Schema, in the plain form that every model API accepts: no references, no null unions."""

from collections.abc import Mapping

from pydantic import BaseModel

from shared.models import Json

# Agents pay for every token, and a discriminator's mapping is made of references.
_LEFT_OUT = ("$defs", "title", "discriminator")


def plain_schema(model: type[BaseModel]) -> Json:
    schema = model.model_json_schema()
    plain = _plain(schema, schema.get("$defs", {}))
    plain.pop("description", None)
    return plain


def _plain(schema: Json, definitions: Mapping[str, Json]) -> Json:
    own = {key: value for key, value in schema.items() if key not in _LEFT_OUT and value is not None}
    if isinstance(own.get("default"), dict):  # It only repeats the defaults of its fields.
        del own["default"]
    if reference := own.pop("$ref", None):
        # Inside itself a definition is gone, so a recursive type ends in "anything".
        others = dict(definitions)
        return _plain(others.pop(reference.rpartition("/")[2], {}), others) | own
    for key in ("items", "additionalProperties", "propertyNames"):
        if isinstance(own.get(key), dict):
            own[key] = _plain(own[key], definitions)
    for key in own.keys() & {"properties", "patternProperties"}:
        own[key] = {name: _plain(each, definitions) for name, each in own[key].items()}
    for key in own.keys() & {"prefixItems", "allOf"}:
        own[key] = [_plain(each, definitions) for each in own[key]]
    union = own.pop("anyOf", None) or own.pop("oneOf", [])
    choices = [_plain(each, definitions) for each in union if each.get("type") != "null"]
    if len(choices) == 1:
        return choices[0] | own
    return own | {"anyOf": choices} if choices else own
