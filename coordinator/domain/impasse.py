"""Why no plan exists, and the changes that would allow one."""

from typing import Literal

from coordinator.domain.rules import AnyRule
from coordinator.domain.rules.base import Removal
from shared.models import Model


class Relaxation(Model):
    """One change that, on its own, makes a plan possible."""

    action: Literal["change_rule"] | Removal
    target: str
    """The rule's id, or for a lock or a booking, its need."""
    text: str
    rule: AnyRule | None = None
    """What to put in the rule's place."""


class Impasse(Model):
    cause: str
    """A clause that can follow "because"."""
    conflict: tuple[str, ...]
    """The ids of rules that cannot all hold."""
    relaxations: tuple[Relaxation, ...] = ()
    without_offers: tuple[str, ...] = ()
    """Needs for which nothing is on sale."""
