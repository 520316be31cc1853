"""From a file's bytes to plain tables and lists, within limits."""

import json
import re
import tomllib
from collections import Counter
from typing import Any
from unicodedata import normalize

from coordinator.scenario_file.mistakes import Mistake, quoted

MAX_BYTES = 8_000_000
MAX_NESTING = 20

_LISTS = ("needs", "rules", "resources", "policies", "story")
_TOP_LEVEL = (*_LISTS, "currency", "timezone", "today", "already_spent", "facts_from")
_ALSO_A_RULES = (("rules", "needs"), ("rules", "resources"))

# tomllib takes quadratic time over a long dotted key, so those are caught before it sees them.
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
        document = json.loads(text, object_pairs_hook=_without_repeats) if is_json else tomllib.loads(text)
    except RecursionError:
        raise _too_deep() from None
    except ValueError as error:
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
            in_toml = f"Write [[{part}]], with double brackets, above each one, and give it an id."
            raise Mistake(
                "is one table, not a list", "Put it in [square brackets]." if is_json else in_toml, part
            )
        tables = content if part in _LISTS and isinstance(content, list) else ()
        for field in (field for table in tables if isinstance(table, dict) for field in table):
            if field in _TOP_LEVEL and (part, field) not in _ALSO_A_RULES:
                in_toml = f"Move `{field} = ...` above the first line that starts with a [heading]."
                cause = f"`{field}` is inside one of the {part}, but belongs at the top level"
                raise Mistake(cause, f"Move it out of {part}." if is_json else in_toml)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table = dict(pairs)
    if len(table) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise Mistake(f"the key {quoted(key)} appears twice in one object", "Keep one of them.")
    return table


def _require_shallow(document: Any) -> None:
    level = [document]
    for _ in range(MAX_NESTING):
        tables = [value for each in level if isinstance(each, dict) for value in each.values()]
        level = tables + [value for each in level if isinstance(each, list) for value in each]
    if level:
        raise _too_deep()


def _too_deep() -> Mistake:
    return Mistake(f"it is nested more than {MAX_NESTING} levels deep", "Flatten it; a scenario needs few.")
