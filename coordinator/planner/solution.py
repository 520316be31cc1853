"""What the planner answers."""

from dataclasses import dataclass, field
from typing import NamedTuple

from coordinator.domain.conditions import Choices
from coordinator.domain.impasse import Impasse
from coordinator.planner.program import SolveStatus


class Gap(NamedTuple):
    """No plan is better in this objective by more than `at_most`, and none in an earlier objective at all."""

    objective: str
    at_most: int


@dataclass(frozen=True)
class Solution:
    status: SolveStatus
    choices: Choices = field(default_factory=dict)
    total: int | None = None
    impasse: Impasse | None = None
    """Why there is no plan, if none exists and an explanation was asked for."""
    gap: Gap | None = None
    """How far from best a plan can be, if it is not proven best."""

    @property
    def found(self) -> bool:
        return self.status in ("optimal", "feasible")
