"""From a file's bytes to plain tables and lists, within limits."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any
from unicodedata import normalize

import tomli  # What tomllib is a copy of, but compiled: three times as fast.

from coordinator.scenarios import MAX_BYTES
from shared.written.mistakes import Mistake, quoted

MAX_NESTING = 20

_LISTS = ("needs", "rules", "resources", "policies", "story")
_TOP_LEVEL = (*_LISTS, "currency", "timezone", "today", "already_spent", "facts_from")
_SINGLE_BRACKETS = re.compile(rf"^\[({'|'.join(_LISTS)})\]", re.MULTILINE)
_ALSO_A_RULES = (("rules", "needs"), ("rules", "resources"))

# The parser takes quadratic time over a long dotted key, so those are caught before it sees them.
_KEY_PART = r"""[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+\."""
_DEEP_KEY = re.compile(rf"(?:^|[\[{{,])(?:{_KEY_PART}){{{MAX_NESTING}}}", re.MULTILINE)


def parse(raw: bytes, filename: str) -> Any:
    if len(raw) > MAX_BYTES:
        raise Mistake(f"the file is larger than {MAX_BYTES // 10**6} MB", "List fewer offers, or split it.")
    try:
        # Editors differ in how they store accents; ids that look the same must be the same.
        text = normalize("NFC", raw.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise Mistake(f"line {line} is not UTF-8 text", "Save the file with the encoding UTF-8.") from None
    if not text.strip():
        raise Mistake("the file is empty", "Give it a title, a currency, a timezone and some needs.")
    is_json = filename.lower().endswith(".json") or text.lstrip().startswith("{")
    try:
        if not is_json and _DEEP_KEY.search(text):
            raise _too_deep()
        document = json.loads(text, object_pairs_hook=_without_repeats) if is_json else tomli.loads(text)
    except RecursionError:
        raise _too_deep() from None
    except ValueError as error:
        if not is_json and (heading := _SINGLE_BRACKETS.search(text)):
            raise _not_a_list(heading[1], is_json) from None
        cause = f"this is not valid {'JSON' if is_json else 'TOML'}: {str(error)[:200]}"
        raise Mistake(cause, "Correct that line. Text, such as 10:00 or 5,000, goes in quotes.") from None
    _require_shallow(document)
    if isinstance(document, dict):
        _require_lists_in_place(document, is_json)
    return document


def _require_lists_in_place(document: dict[str, Any], is_json: bool) -> None:
    """Two slips that TOML invites: one pair of brackets for a list, and a top-level field below a heading."""
    for part, content in document.items():
        if part in _LISTS and isinstance(content, dict):
            raise _not_a_list(part, is_json)
        for field in _strays(part, content):
            in_toml = f"Move `{field} = ...` above the first line that starts with a [heading]."
            cause = f"`{field}` is inside {part[:60]}, but belongs at the top level"
            raise Mistake(cause, f"Move it out of {part[:60]}." if is_json else in_toml)


def _not_a_list(part: str, is_json: bool) -> Mistake:
    in_toml = f"Write [[{part}]], with double brackets, above each one, and give it an id."
    return Mistake("is one table, not a list", "Put it in [square brackets]." if is_json else in_toml, part)


def _strays(part: str, content: Any) -> Iterator[str]:
    tables = _tables([content])
    if part in _LISTS:
        yield from (
            f for table in tables for f in table if f in _TOP_LEVEL and (part, f) not in _ALSO_A_RULES
        )
    if part in ("needs", "details"):  # Also below a heading such as [needs.query].
        inner = _tables(value for table in tables for value in table.values())
        yield from ("rules" for table in (*tables, *inner) if "rules" in table and _tables([table["rules"]]))


def _tables(values: Iterable[Any]) -> list[dict[str, Any]]:
    flat = (each for value in values for each in (value if isinstance(value, list) else [value]))
    return [each for each in flat if isinstance(each, dict)]


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table = dict(pairs)
    if len(table) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise Mistake(f"the key {quoted(key)} appears twice in one object", "Keep one of them.")
    return table


def _require_shallow(document: Any) -> None:
    level, nests = [[document]], {dict, list}
    for _ in range(MAX_NESTING):
        contents = (each.values() if isinstance(each, dict) else each for each in level)
        level = [value for value in chain.from_iterable(contents) if type(value) in nests]
    if any(level):
        raise _too_deep()


def _too_deep() -> Mistake:
    return Mistake(f"it is nested more than {MAX_NESTING} levels deep", "Flatten it; a scenario needs few.")
