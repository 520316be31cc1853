"""From a connector file to its kind's settings, with each mistake named by its key in the file."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from typing import get_args

from pydantic import SecretStr, ValidationError

from providers.connectors.kind import ConnectorSettings, load_kind, wrong
from shared.connector_file import SECRET_SUFFIX, ConnectorFile
from shared.models import Json, describe_errors
from shared.refusal import Refusal

GAP = "???"


def _gaps(table: Json, above: str = "", depth: int = 5) -> Iterator[str]:
    for key, value in table.items():
        if value == GAP:
            yield above + key
        elif isinstance(value, dict) and depth:
            yield from _gaps(value, f"{above}{key}.", depth - 1)


def read_settings(file: ConnectorFile, table: Json, variables: dict[str, str]) -> ConnectorSettings:
    model = load_kind(table.get("kind")).Settings
    if gaps := list(_gaps(table)):
        raise wrong(", ".join(gaps)[:300], f"fill in what the draft left as {GAP}")
    secret = {
        name
        for name, field in model.model_fields.items()
        if SecretStr in (field.annotation, *get_args(field.annotation))
    }
    keys = [name + SECRET_SUFFIX if name in secret else name for name in model.model_fields]
    for key in table:
        if key in secret:
            raise wrong(key, f'a secret is named, never written: use {key}{SECRET_SUFFIX} = "VARIABLE"')
        if key not in keys:
            near = get_close_matches(key, keys, 1)
            hint = f"did you mean {near[0]}" if near else f"the keys are {', '.join(keys)}"
            raise wrong(key[:60], f"unknown key; {hint}")
    values = {key: value for key, value in table.items() if key not in variables}
    for key, variable in variables.items():
        value = file.secrets.get(variable, "").strip()
        if not value:
            fix = "Set it and connect again. It is read this once."
            raise Refusal("invalid_input", f"{key}: the variable that it names is not set.", fix)
        if not value.isprintable():
            raise wrong(key, "the secret must be one line of text")
        values[key.removesuffix(SECRET_SUFFIX)] = value
    try:
        return model.model_validate(values)
    except ValidationError as error:
        said = describe_errors(error).removeprefix("input: ")
        for name in secret:
            said = re.sub(rf"(^|; ){name}:", rf"\1{name}{SECRET_SUFFIX}:", said)
        raise wrong(*said.split(": ", 1)) if ": " in said else wrong("settings", said) from None
