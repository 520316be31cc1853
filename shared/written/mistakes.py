"""Mistakes in what was written, each tied to the field that holds it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from difflib import get_close_matches
from typing import Any, Self, get_args, get_type_hints

from pydantic import ValidationError

from shared.models import M, printable
from shared.refusal import Refusal

_PLAIN_WORDS = {
    "missing": ("is missing", "Add it."),
    "string_pattern_mismatch": ("is not a valid id", "Use letters, digits and - _ . only, with no spaces."),
    **dict.fromkeys(
        ("model_type", "dict_type"), ("must be a table of fields", "Write it as {name = value, ...}.")
    ),
}


class Mistake(Exception):
    def __init__(self, cause: str, fix: str, where: str = "") -> None:
        super().__init__(cause)
        self.cause, self.fix, self.where = cause, fix, where

    def within(self, field: str) -> Self:
        self.where = f"{field}.{self.where}" if self.where else field
        return self

    def refusal(self, code: str, source: str = "") -> Refusal:
        message = ": ".join(part for part in (source, self.where, self.cause) if part)
        data = {"field": printable(self.where)} if self.where else None
        return Refusal(code, printable(f"{message}."), printable(self.fix), data)


@contextmanager
def inside(field: str) -> Iterator[None]:
    try:
        yield
    except Mistake as mistake:
        mistake.within(field)
        raise


def quoted(value: object) -> str:
    return f'"{str(value)[:60]}"'


def build(model: type[M], fields: object) -> M:
    try:
        built: M = model.__pydantic_validator__.validate_python(fields)
        return built
    except ValidationError as error:
        # A misspelt field also shows as a missing one; the misspelling is the more useful news.
        detail = min(error.errors(include_url=False), key=lambda each: each["type"] != "extra_forbidden")
    said = detail["msg"][:300].removeprefix("Value error, ")
    cause, fix = _PLAIN_WORDS.get(detail["type"], (said[:1].lower() + said[1:], "Correct it and try again."))
    if detail["type"] == "extra_forbidden":
        *parents, wrong = detail["loc"]
        cause, fix = "is not a known field", suggest(str(wrong), _fields_at(model, parents))
    raise Mistake(cause, fix, _path(fields, detail["loc"]))


def suggest(wrong: str, known: Iterable[str]) -> str:
    names = list(known)
    spelt = {name.casefold(): name for name in names}
    if close := get_close_matches(wrong[:80].casefold(), spelt, n=1):
        return f"Did you mean {quoted(spelt[close[0]])}?"
    return f"Use one of: {', '.join(names[:20])}." if names else "Remove it."


def require_known(names: Iterable[str], known: Iterable[str], noun: str, where: str) -> None:
    choices = dict.fromkeys(known)
    for name in names:
        if name not in choices:
            raise Mistake(f"there is no {noun} {quoted(name)}", suggest(name, choices), where)


def require_unique(ids: Iterable[str], where: str) -> None:
    for name, times in Counter(ids).items():
        if times > 1:
            raise Mistake(f"duplicate id {quoted(name)}", "Give each its own id.", where)


def _fields_at(model: Any, steps: Iterable[str | int]) -> list[str]:
    for step in steps:
        if isinstance(step, str):
            model = _fields_of(model)[step]
            while wrapped := get_args(model):  # Such as list[Offer] | None.
                model = wrapped[0]
    return list(_fields_of(model))


def _fields_of(model: Any) -> dict[str, Any]:
    """The types of a model's or a typed dictionary's fields, by the names that are written."""
    if issubclass(model, dict):
        return get_type_hints(model)
    return {field.alias or name: field.annotation for name, field in model.model_fields.items()}


def _path(written: Any, steps: Iterable[str | int]) -> str:
    """`needs[power].offers[#2].price`: list items go by id, where they have one."""
    path = ""
    for step in steps:
        if isinstance(step, int):
            written = written[step] if isinstance(written, list) else None
            name = written.get("id") if isinstance(written, Mapping) else None
            path += f"[{name[:60] if isinstance(name, str) else f'#{step + 1}'}]"
        elif isinstance(written, Mapping):
            written = written.get(step)
            path += f".{step[:60]}"
    return path.removeprefix(".")
