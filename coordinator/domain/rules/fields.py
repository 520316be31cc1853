"""How a rule's field is written. Files, tool schemas, forms and the reference all follow from this."""

from dataclasses import dataclass
from typing import Literal

Spelling = Literal[
    "money", "number", "flag", "clock", "end", "day", "need", "needs", "resources", "attribute"
]
"""`end` is a moment, for which a bare date means the end of that day."""


@dataclass(frozen=True)
class RuleField:
    """Annotates each field of a rule."""

    spelling: Spelling
    label: str
    example: str = ""
