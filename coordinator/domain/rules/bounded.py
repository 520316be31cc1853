"""A figure that must lie between a `min` and a `max`."""

from collections.abc import Iterator, Sequence
from typing import Annotated, ClassVar, Self

from pydantic import model_validator

from coordinator.domain.rules.base import Adjustment, Rule
from coordinator.domain.rules.constraints import AtMost, Constraint, Weights
from coordinator.domain.rules.fields import RuleField
from shared.models import MAX_NUMBER, Number


class Bounded(Rule):
    lowest: ClassVar[int] = -MAX_NUMBER

    min: Annotated[Number | None, RuleField("number", "At least")] = None
    max: Annotated[Number | None, RuleField("number", "At most")] = None

    @model_validator(mode="after")
    def _has_room(self) -> Self:
        if self.min is None and self.max is None:
            raise ValueError("give min, max or both")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError("min is above max; swap them, or leave one out")
        if any(bound is not None and bound < self.lowest for bound in (self.min, self.max)):
            raise ValueError(f"min and max cannot be below {self.lowest}")
        return self

    @property
    def bounds(self) -> str:
        if self.min == self.max:
            return f"exactly {self.min:,}"
        sides = (("at least", self.min), ("at most", self.max))
        return " and ".join(f"{side} {bound:,}" for side, bound in sides if bound is not None)

    def out_of_bounds(self, value: int) -> str | None:
        if self.max is not None and value > self.max:
            return f"{value:,}, over the limit of {self.max:,}"
        if self.min is not None and value < self.min:
            return f"{value:,}, under the minimum of {self.min:,}"
        return None

    def keep_in_bounds(self, weights: Weights) -> Iterator[Constraint]:
        if self.max is not None:
            yield AtMost(weights, self.max)
        if self.min is not None:
            yield AtMost({option: -weight for option, weight in weights.items()}, -self.min)

    def adjustments(self) -> Sequence[Adjustment]:
        low, high, adjustments = self.min, self.max, []
        if high is not None:
            adjustments.append(Adjustment(MAX_NUMBER - high, lambda more: self.changed(max=high + more)))
        if low is not None:
            adjustments.append(Adjustment(low - self.lowest, lambda less: self.changed(min=low - less)))
        return adjustments
