"""How a rule's field is written. Files, tool schemas, forms and the reference all follow from this."""

from dataclasses import dataclass
from typing import Literal

Spelling = Literal[
    "money", "number", "decimal", "speed", "flag",
    "clock", "start", "end", "day", "weekdays", "spans", "calendar",
    "need", "needs", "resources", "attribute", "tag", "values", "respect",
]  # fmt: skip
"""`start` and `end` are moments, for which a bare date means that end of the day. `values` are a tag's."""


@dataclass(frozen=True)
class RuleField:
    """Annotates each field of a rule."""

    spelling: Spelling
    label: str
    example: str = ""


NEEDS = RuleField("needs", "Only these needs (none means all)")
