"""What every kind of rule has in common."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated, Any, NamedTuple, Self

from pydantic import AfterValidator, Field

from coordinator.domain.problem import Choices, Problem
from coordinator.domain.rules.constraints import Constraint, Options
from coordinator.domain.scenario import Scenario
from shared.models import Id, Model
from shared.offers import Offer
from shared.words import listed, sentences

MAX_MINUTES = 366 * 24 * 60
Minutes = Annotated[int, Field(ge=0, le=MAX_MINUTES)]
Ids = Annotated[tuple[Id, ...], AfterValidator(lambda ids: tuple(dict.fromkeys(ids)))]


class Check(Model):
    id: str
    label: str
    ok: bool
    soft: bool = False
    message: str
    needs: tuple[str, ...] = ()


@dataclass(frozen=True)
class Breach:
    """One way in which a plan breaks a rule."""

    text: str
    needs: tuple[str, ...] = ()
    seen_from: Mapping[str, str] = field(default_factory=dict)
    """Shorter words for the same thing, to stand beside one need's offer."""
    resource: str | None = None
    """The label of the resource at fault."""


class Dial(NamedTuple):
    """One figure of a rule that can give way. Turning it further never refuses a plan it allowed before."""

    most: int
    turned: Callable[[int], "Rule"]
    objective: str | None = None
    """Minimising this finds the least turn in one search."""


class Rule(Model):
    id: Id
    kind: str
    soft: bool = False

    @abstractmethod
    def describe(self, scenario: Scenario) -> str: ...

    @abstractmethod
    def breaches(self, problem: Problem, choices: Choices) -> Iterator[Breach]: ...

    @abstractmethod
    def constraints(self, problem: Problem, options: Options) -> Iterator[Constraint]:
        """Met by exactly the plans that have no breach."""

    def all_clear(self, problem: Problem, choices: Choices) -> str:
        return "the plan keeps to this"

    def dials(self) -> Sequence[Dial]:
        return ()

    def as_suggestion(self, scenario: Scenario) -> str:
        return f"changing the rule to “{self.describe(scenario)}”"

    def as_removal(self, scenario: Scenario) -> str:
        return f"dropping the rule “{self.describe(scenario)}”"

    def holds(self, problem: Problem, choices: Choices) -> bool:
        return next(self.breaches(problem, choices), None) is None

    def check(self, problem: Problem, choices: Choices) -> Check:
        breaches = list(self.breaches(problem, choices))
        return Check(
            id=self.id,
            label=self.describe(problem.scenario),
            ok=not breaches,
            soft=self.soft,
            message=sentences([breach.text for breach in breaches] or [self.all_clear(problem, choices)]),
            needs=tuple(dict.fromkeys(need for breach in breaches for need in breach.needs)),
        )

    def changed(self, **fields: Any) -> Self:
        return self.model_copy(update=fields)


class Timed(NamedTuple):
    start: datetime
    end: datetime
    need: str
    offer: Offer


class ScopedRule(Rule):
    needs: Ids = ()
    """The needs that the rule is about; all of them if empty."""

    def scope(self, scenario: Scenario) -> str:
        return f" ({listed([scenario.label(need) for need in self.needs])})" if self.needs else ""

    def covered(self, choices: Choices) -> Choices:
        return {need: choices[need] for need in self.needs if need in choices} if self.needs else choices

    def timed(self, choices: Choices) -> list[Timed]:
        covered = self.covered(choices).items()
        return [Timed(o.start, o.end, need, o) for need, o in covered if o.start and o.end]


def breach_by(scenario: Scenario, need: str, predicate: str) -> Breach:
    """A breach that one need's offer causes on its own."""
    return Breach(f"{scenario.label(need)} {predicate}", (need,), {need: predicate})
