"""What the planner answers."""

from dataclasses import dataclass, field

from coordinator.domain.conditions import Choices
from coordinator.domain.impasse import Impasse
from coordinator.planner.program import SolveStatus


@dataclass(frozen=True)
class Solution:
    status: SolveStatus
    choices: Choices = field(default_factory=dict)
    total: int | None = None
    impasse: Impasse | None = None
    """Why there is no plan, if none exists and an explanation was asked for."""

    @property
    def found(self) -> bool:
        return self.status in ("optimal", "feasible")
