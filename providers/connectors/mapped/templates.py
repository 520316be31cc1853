"""`{name}` in a mapping's calls. A template can only look a value up, and a value is never read again."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

Values = Mapping[str, Any]

_PART = re.compile(r"\{\{|\}\}|\{([^{}]*)\}|[{}]")


def names_in(template: object) -> Iterator[str]:
    if isinstance(template, dict | list):
        for each in template.values() if isinstance(template, dict) else template:
            yield from names_in(each)
    elif isinstance(template, str):
        for part in _PART.finditer(template):
            if len(part[0]) == 1:
                raise ValueError(f"{template[:60]!r} has a lone brace; write {part[0] * 2} for the character")
            if part[1] is not None:
                yield part[1]


def fill(template: Any, values: Values) -> Any:
    """A name that stands alone keeps its type, and is left out if it has no value."""
    if isinstance(template, dict):
        return {key: value for key, each in template.items() if (value := fill(each, values)) is not None}
    if isinstance(template, list):
        return [value for each in template if (value := fill(each, values)) is not None]
    if not isinstance(template, str):
        return template
    whole = _PART.fullmatch(template)
    return values.get(whole[1].rstrip("?")) if whole and whole[1] else fill_text(template, values)


def fill_text(template: str, values: Values, escape: Callable[[str], str] = str) -> str:
    return _PART.sub(
        lambda part: escape(as_text(values.get(part[1].rstrip("?")))) if part[1] else part[0][0], template
    )


def as_text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else str(value)
