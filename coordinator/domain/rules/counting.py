"""How many of the optional needs a plan takes up."""

from collections.abc import Iterator
from typing import Annotated, ClassVar, Literal

from coordinator.domain.conditions import Choices, Conditions
from coordinator.domain.rules.base import Breach, Ids
from coordinator.domain.rules.bounded import Bounded
from coordinator.domain.rules.constraints import Constraint, Options
from coordinator.domain.rules.fields import RuleField
from coordinator.domain.scenario import Scenario
from shared.words import listed


class Count(Bounded):
    """From `min` to `max` of the `needs` are in the plan. Without `needs`, it counts the optional ones."""

    title: ClassVar[str] = "How many of these"
    sees_parts = "as one"
    lowest: ClassVar[int] = 0

    kind: Literal["count"] = "count"
    needs: Annotated[Ids, RuleField("needs", "Count these (none: the optional ones)")] = ()

    def describe(self, scenario: Scenario) -> str:
        among = listed([scenario.label(need) for need in self.needs]) if self.needs else "the optional needs"
        return f"Include {self.bounds} of {among}"

    def breaches(self, conditions: Conditions, choices: Choices) -> Iterator[Breach]:
        among = self._among(conditions.scenario)
        if fault := self.out_of_bounds(sum(need in choices for need in among)):
            yield Breach(f"the plan includes {fault}", tuple(among))

    def constraints(self, conditions: Conditions, options: Options) -> Iterator[Constraint]:
        among = self._among(conditions.scenario)
        return self.keep_in_bounds({option: 1 for need in among for option, _ in options.each([need])})

    def all_clear(self, conditions: Conditions, choices: Choices) -> str:
        scenario = conditions.scenario
        taken = [scenario.label(need) for need in self._among(scenario) if need in choices]
        return f"the plan includes {listed(taken) or 'none of them'}"

    def _among(self, scenario: Scenario) -> list[str]:
        return [n.id for n in scenario.asked if (n.id in self.needs if self.needs else n.optional)]
