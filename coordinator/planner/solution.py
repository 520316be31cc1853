"""What the planner answers."""

from dataclasses import dataclass, field

from coordinator.domain.problem import Choices
from coordinator.domain.rules import Rule
from coordinator.planner.program import Status


@dataclass(frozen=True)
class Relaxation:
    """One change that, on its own, makes a plan possible."""

    rule_id: str
    text: str
    rule: Rule | None
    """What to put in the rule's place; None to drop it."""


@dataclass(frozen=True)
class Solution:
    status: Status
    choices: Choices = field(default_factory=dict)
    total: int | None = None
    conflict: list[str] = field(default_factory=list)
    reason: str = ""
    relaxations: list[Relaxation] = field(default_factory=list)

    @property
    def found(self) -> bool:
        return self.status in ("optimal", "feasible")
