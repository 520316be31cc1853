"""Rules about who does the work."""

from collections.abc import Iterator, Sequence
from typing import Literal

from pydantic import Field

from coordinator.domain.problem import Choices, Problem
from coordinator.domain.rules.base import Breach, Dial, Ids, Rule, breach_by
from coordinator.domain.rules.constraints import Constraint, Options
from coordinator.domain.rules.loads import (
    Burden,
    absentees,
    burdens,
    load_limits,
    peak_percent,
    resource_named,
)
from coordinator.domain.scenario import Scenario
from shared.offers import Offer, Resource
from shared.words import listed

MAX_PERCENT = 1000


class Capacity(Rule):
    """People may be overloaded up to a point, pools never, and whoever is absent gets no work."""

    kind: Literal["capacity"] = "capacity"
    max_overload_percent: int = Field(default=0, ge=0, le=MAX_PERCENT)
    resources: Ids = ()
    """The resources that the rule is about; all of them if empty."""

    def describe(self, scenario: Scenario) -> str:
        scope = f" ({listed(self.resources)})" if self.resources else ""
        if self.max_overload_percent:
            return f"Nobody is overloaded by more than {self.max_overload_percent}%{scope}"
        return f"Work stays within capacity{scope}"

    def breaches(self, problem: Problem, choices: Choices) -> Iterator[Breach]:
        for burden in self._burdens(problem, choices):
            resource = burden.resource
            if not resource.absent and burden.exceeds(self._allowed(resource)):
                yield Breach(self._overloaded(burden), burden.needs, resource=resource.label)
        for need, offer in choices.items():
            for resource in self._absent(problem, offer):
                yield breach_by(problem.scenario, need, f"relies on {resource.label}, who is unavailable")

    def constraints(self, problem: Problem, options: Options) -> Iterator[Constraint]:
        if any(resource.absent for resource in problem.resources.values()):
            yield options.forbid(lambda offer: self._absent(problem, offer))
        yield from load_limits(
            problem, options, lambda resource: self._allowed(resource) if self._covers(resource) else None
        )

    def all_clear(self, problem: Problem, choices: Choices) -> str:
        peak = peak_percent(self._burdens(problem, choices))
        return "everything fits" if peak is None else f"the highest load is {peak}%"

    def dials(self) -> Sequence[Dial]:
        now = self.max_overload_percent
        return [Dial(MAX_PERCENT - now, lambda more: self.changed(max_overload_percent=now + more))]

    def as_suggestion(self, scenario: Scenario) -> str:
        return f"allowing {self.max_overload_percent}% overload"

    def _covers(self, resource: Resource) -> bool:
        return not self.resources or resource.id in self.resources

    def _allowed(self, resource: Resource) -> int:
        return 100 + self.max_overload_percent if resource.person else 100

    def _burdens(self, problem: Problem, choices: Choices) -> list[Burden]:
        return [burden for burden in burdens(problem, choices) if self._covers(burden.resource)]

    def _absent(self, problem: Problem, offer: Offer) -> list[Resource]:
        return [resource for resource in absentees(problem, offer) if self._covers(resource)]

    def _overloaded(self, burden: Burden) -> str:
        resource = burden.resource
        if resource.person and burden.percent is not None:
            return f"{resource.label} is at {burden.percent}%, over the {self._allowed(resource)}% allowed"
        return f"{resource.label}: {burden.load:,} needed, {burden.capacity:,} available"


class Skills(Rule):
    kind: Literal["skills"] = "skills"

    def describe(self, scenario: Scenario) -> str:
        return "Work goes only to those with the skill for it"

    def breaches(self, problem: Problem, choices: Choices) -> Iterator[Breach]:
        for need, offer in choices.items():
            for resource in _unskilled(problem, offer):
                words = f"needs the skill {offer.skill}, which {resource.label} lacks"
                yield breach_by(problem.scenario, need, words)

    def constraints(self, problem: Problem, options: Options) -> Iterator[Constraint]:
        yield options.forbid(lambda offer: _unskilled(problem, offer))

    def all_clear(self, problem: Problem, choices: Choices) -> str:
        return "everyone has the skill for their work"


def _unskilled(problem: Problem, offer: Offer) -> list[Resource]:
    if offer.skill is None:
        return []
    loaded = (resource_named(problem, name) for name, load in offer.loads.items() if load)
    return [resource for resource in loaded if offer.skill not in resource.skills]
