"""Why no plan exists, and the changes that would allow one."""

from typing import Literal

from coordinator.domain.rules import AnyRule
from coordinator.domain.rules.base import Removal
from shared.models import Model

BY_THE_PERSON = ("change_rule", "drop_rule", "unlock")
"""The changes that the person can simply make."""


class Relaxation(Model):
    """A change to one rule."""

    action: Literal["change_rule"] | Removal
    target: str
    """The rule's id, or for a lock or a booking, its need."""
    text: str
    rule: AnyRule | None = None
    """What to put in the rule's place."""


class WayOut(Model):
    """Changes that, made together, allow a plan."""

    text: str
    changes: tuple[Relaxation, ...]

    @property
    def can_be_taken(self) -> bool:
        return all(change.action in BY_THE_PERSON for change in self.changes)


class Impasse(Model):
    cause: str
    """A clause that can follow "because"."""
    conflict: tuple[str, ...]
    """The ids of rules that cannot all hold."""
    relaxations: tuple[Relaxation, ...] = ()
    """Each is enough on its own."""
    mixes: tuple[WayOut, ...] = ()
    """A team's trade-offs; otherwise sought when no one figure is enough."""
    without_offers: tuple[str, ...] = ()
    """Needs for which nothing is on sale."""

    @property
    def ways_out(self) -> list[WayOut]:
        """Mixes come first: they are there only if all else means giving up a whole rule."""
        return [*self.mixes, *(WayOut(text=each.text, changes=(each,)) for each in self.relaxations)]
