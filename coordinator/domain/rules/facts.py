"""What is so whatever the rules say. Nobody can drop these, and no way out suggests it."""

from collections.abc import Iterator, Sequence
from typing import ClassVar, Literal

from coordinator.domain.conditions import Choices, Conditions
from coordinator.domain.rules.base import Breach, Removal, Rule, breach_by
from coordinator.domain.rules.capacity import Skills, shortage
from coordinator.domain.rules.constraints import Constraint, Options
from coordinator.domain.rules.loads import absentees, load_limits, workloads
from coordinator.domain.scenario import Scenario
from shared.protocol.offers import Resource


class Doable(Rule):
    removal: ClassVar[Removal] = "never"

    id: str = "fact:doable"
    kind: Literal["doable"] = "doable"

    def describe(self, scenario: Scenario) -> str:
        return "Work goes only to those who are there, hired and paid for"

    def breaches(self, conditions: Conditions, choices: Choices) -> Iterator[Breach]:
        for need, offer in choices.items():
            for resource in absentees(conditions, offer):
                yield breach_by(conditions.scenario, need, f"relies on {resource.label}, who is unavailable")
        for each in workloads(conditions, choices):
            if _is_a_pool(conditions, each.resource) and each.exceeds(100):
                yield Breach(shortage(each), each.needs, resource=each.resource.label)

    def constraints(self, conditions: Conditions, options: Options) -> Iterator[Constraint]:
        if conditions.ever_away:
            yield options.forbid(lambda offer: absentees(conditions, offer))
        yield from load_limits(
            conditions, options, lambda each: 100 if _is_a_pool(conditions, each) else None
        )

    def all_clear(self, conditions: Conditions, choices: Choices) -> str:
        return "nobody who is away has work, and no pool is overdrawn"


def _is_a_pool(conditions: Conditions, resource: Resource) -> bool:
    return resource.id in conditions.resources and not (resource.person or resource.absent)


def facts(conditions: Conditions, written: Sequence[Rule]) -> list[Rule]:
    """Where skills are on record they are checked, by the written rule if there is one."""
    if not conditions.resources:
        return []
    is_checked = any(isinstance(rule, Skills) and not rule.soft for rule in written)
    has_skills = any(each.skills for each in conditions.resources.values())
    return [Doable(), *([Skills(id="fact:skills")] if has_skills and not is_checked else [])]
