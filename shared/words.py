"""Small pieces of English for checks and explanations."""

import re
from collections.abc import Collection, Sequence
from datetime import timedelta
from itertools import count
from typing import Literal

from babel.lists import format_list


def listed(names: Sequence[str], most: int = 6, style: Literal["standard", "or"] = "standard") -> str:
    shown = list(names) if len(names) <= most else [*names[: most - 1], f"{len(names) - most + 1} more"]
    return format_list(shown, style, locale="en_GB")


def sentences(clauses: Sequence[str], most: int = 3) -> str:
    rest = [f"and {len(clauses) - most} more"] if len(clauses) > most else []
    return capitalised("; ".join([*clauses[:most], *rest])) + "."


def capitalised(text: str) -> str:
    """Unlike `str.capitalize`, it leaves the other letters as they are."""
    return text[:1].upper() + text[1:]


def hyphenated(text: str) -> str:
    """Its words alone, joined so that they can serve as an id."""
    return "-".join(re.findall(r"\w+", text))


def as_name(written_id: str) -> str:
    """`goa-double` as a person would read it. A code, such as `PAY-12` or a UUID, stays as it is."""
    words = re.split(r"[-_]", written_id)
    is_words = all((word.isalpha() and word.islower()) or word.isdecimal() for word in words)
    return " ".join(map(capitalised, words)) if is_words and not words[0].isdecimal() else written_id


def unused_id(stem: str, taken: Collection[str]) -> str:
    names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(name for name in names if name not in taken)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def duration(length: timedelta) -> str:
    hours, minutes = divmod(length // timedelta(minutes=1), 60)
    parts = [f"{hours} h"] if hours else []
    return " ".join([*parts, f"{minutes} min"] if minutes or not hours else parts)
