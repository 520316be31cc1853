"""Picks values out of a service's replies, with JMESPath."""

from contextlib import suppress
from typing import Annotated, Any, NamedTuple

import jmespath
from jmespath.exceptions import JMESPathError
from pydantic import AfterValidator, Field, PlainValidator

from shared.models import printable


class Reply(NamedTuple):
    status: int
    body: Any


class Unclear(Exception):
    """The service said neither yes nor no. `key` is the part of the mapping to look at."""

    def __init__(self, key: str, cause: str) -> None:
        super().__init__(printable(f"{key}: {cause}"))
        self.key, self.cause = key, printable(cause)


class NotDone(Unclear):
    """The call never reached the service, or was turned away at its door."""


def _compiles(expression: str) -> str:
    try:
        jmespath.compile(expression)
    except (JMESPathError, RecursionError):
        raise ValueError(f"{expression[:60]!r} is not a JMESPath expression") from None
    return expression


def _condition(written: object) -> int | str:
    if isinstance(written, str) and not written.isdigit():
        return _compiles(written)
    if type(written) is int and 100 <= written <= 599:
        return written
    raise ValueError("give an HTTP status such as 409, or a JMESPath test in quotes")


Pick = Annotated[str, Field(max_length=500), AfterValidator(_compiles)]
Conditions = Annotated[tuple[Annotated[int | str, PlainValidator(_condition)], ...], Field(max_length=30)]


def pick(key: str, expression: str, source: object) -> Any:
    try:
        return jmespath.search(expression, source)
    except (JMESPathError, TypeError) as error:
        raise Unclear(key, f"{expression!r} does not fit the reply ({type(error).__name__})") from None


def need(key: str, expression: str, source: object) -> Any:
    """JMESPath gives null for a misspelt name, which must not pass for an answer."""
    if (value := pick(key, expression, source)) is None:
        has = f", among {', '.join(list(source)[:20])[:300]}" if isinstance(source, dict) and source else ""
        raise Unclear(key, f"{expression!r} finds nothing in the reply{has}")
    return value


def is_true(expression: str | None, source: object) -> bool:
    with suppress(Unclear):  # A test on an error's text does not fit a reply that has none.
        return bool(expression and pick("", expression, source))
    return False


def matches(conditions: Conditions, reply: Reply) -> bool:
    return any(
        each == reply.status if isinstance(each, int) else is_true(each, reply.body) for each in conditions
    )
