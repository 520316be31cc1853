"""A problem with the meaning taken out: numbered options, constraints and weights."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, Self

from coordinator.domain.rules.constraints import Constraint, Weights

SolveStatus = Literal["optimal", "feasible", "infeasible", "unknown"]
Taken = Sequence[int]
"""One option from each group, in the order of the groups."""


@dataclass(frozen=True)
class Program:
    groups: Sequence[range]
    """Consecutive runs of options. Exactly one option is taken from each."""
    constraints: Sequence[Constraint]
    conditional: Sequence[tuple[int, Constraint]] = field(default_factory=list)
    """Each applies only if the option beside it is taken."""
    is_nearly_met: bool = False
    """Each group's lightest option suits all but a few constraints."""

    def plus(self, constraints: Sequence[Constraint]) -> Self:
        return replace(self, constraints=[*self.constraints, *constraints])


@dataclass(frozen=True)
class Outcome:
    status: SolveStatus
    taken: Taken | None = None
    beaten: Sequence[int] = ()
    """Options known to be in no plan as good as this one."""
    gap: int = 0
    """For a plan that is not proven best: no plan is better by more than this."""
    goal: int = 0
    """Which of several goals the gap is in. Those before it are proven."""
    least: int | None = None
    """From a solver that was cut short: no plan that it was asked for costs less."""


def weigh(weights: Weights, taken: Taken) -> int:
    return sum(weights.get(option, 0) for option in taken)


def decides_anything(weights: Weights, groups: Sequence[range]) -> bool:
    return bool(weights) and any(len({weights.get(option, 0) for option in group}) > 1 for group in groups)


def lightest(weights: Weights, groups: Sequence[range]) -> int:
    """No plan weighs less than this."""
    return sum(min(weights.get(option, 0) for option in group) for group in groups) if weights else 0
