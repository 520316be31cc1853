"""Rules about who does the work."""

from collections.abc import Iterator, Sequence
from typing import Annotated, ClassVar, Literal

from pydantic import Field

from coordinator.domain.conditions import Choices, Conditions
from coordinator.domain.rules.base import Adjustment, Breach, Ids, Removal, Rule, breach_by
from coordinator.domain.rules.constraints import Constraint, Options
from coordinator.domain.rules.fields import RuleField
from coordinator.domain.rules.loads import (
    Workload,
    load_limits,
    peak_percent,
    resource_named,
    workloads,
)
from coordinator.domain.scenario import Scenario
from shared.protocol.offers import Offer, Resource
from shared.words import listed

MAX_PERCENT = 1000


class Capacity(Rule):
    """People may be overloaded up to a point. Even without it, no pool is overdrawn and no absentee works."""

    title: ClassVar[str] = "Capacity"

    kind: Literal["capacity"] = "capacity"
    max_overload_percent: Annotated[int, RuleField("number", "Overload allowed, %")] = Field(
        default=0, ge=0, le=MAX_PERCENT
    )
    resources: Annotated[Ids, RuleField("resources", "Only these resources (none means all)")] = ()

    def describe(self, scenario: Scenario) -> str:
        scope = f" ({listed(self.resources)})" if self.resources else ""
        if self.max_overload_percent:
            return f"Nobody is overloaded by more than {self.max_overload_percent}%{scope}"
        return f"Work stays within capacity{scope}"

    def breaches(self, conditions: Conditions, choices: Choices) -> Iterator[Breach]:
        for workload in self._workloads(conditions, choices):
            resource = workload.resource
            if workload.exceeds(self._allowed(resource)):
                yield Breach(self._overloaded(workload), workload.needs, resource=resource.label)

    def constraints(self, conditions: Conditions, options: Options) -> Iterator[Constraint]:
        yield from load_limits(
            conditions, options, lambda each: self._allowed(each) if self._covers(conditions, each) else None
        )

    def all_clear(self, conditions: Conditions, choices: Choices) -> str:
        peak = peak_percent(self._workloads(conditions, choices))
        return "everything fits" if peak is None else f"the highest load is {peak}%"

    def adjustments(self) -> Sequence[Adjustment]:
        now = self.max_overload_percent
        return [Adjustment(MAX_PERCENT - now, lambda more: self.changed(max_overload_percent=now + more))]

    def as_suggestion(self, scenario: Scenario) -> str:
        return f"allowing {self.max_overload_percent}% overload"

    def _covers(self, conditions: Conditions, resource: Resource) -> bool:
        """Absences, and the pools on record, are facts and checked as such."""
        if resource.absent or self.resources:
            return not resource.absent and resource.id in self.resources
        return resource.person or resource.id not in conditions.resources

    def _allowed(self, resource: Resource) -> int:
        return 100 + self.max_overload_percent if resource.person else 100

    def _workloads(self, conditions: Conditions, choices: Choices) -> list[Workload]:
        return [each for each in workloads(conditions, choices) if self._covers(conditions, each.resource)]

    def _overloaded(self, workload: Workload) -> str:
        resource = workload.resource
        if resource.person and workload.percent is not None:
            allowed = self._allowed(resource)
            return f"{resource.label} is at {workload.percent}%{workload.when}, over the {allowed}% allowed"
        return shortage(workload)


def shortage(workload: Workload) -> str:
    load, capacity = workload.in_units
    return f"{workload.resource.label}: {load:,} needed{workload.when}, {capacity:,} available"


class Skills(Rule):
    """Every resource that an offer loads has the skill that the offer asks for.

    Where any resource lists skills, this is checked even without the rule.
    """

    title: ClassVar[str] = "Skills"
    removal: ClassVar[Removal] = "never"

    kind: Literal["skills"] = "skills"

    def describe(self, scenario: Scenario) -> str:
        return "Work goes only to those with the skill for it"

    def breaches(self, conditions: Conditions, choices: Choices) -> Iterator[Breach]:
        for need, offer in choices.items():
            for resource in _unskilled(conditions, offer):
                words = f"needs the skill {offer.skill}, which {resource.label} lacks"
                yield breach_by(conditions.scenario, need, words)

    def constraints(self, conditions: Conditions, options: Options) -> Iterator[Constraint]:
        yield options.forbid(lambda offer: _unskilled(conditions, offer))

    def all_clear(self, conditions: Conditions, choices: Choices) -> str:
        return "everyone has the skill for their work"


def _unskilled(conditions: Conditions, offer: Offer) -> list[Resource]:
    if offer.skill is None:
        return []
    loaded = (resource_named(conditions, name) for name, load in offer.loads.items() if load)
    return [resource for resource in loaded if offer.skill not in resource.skills]
