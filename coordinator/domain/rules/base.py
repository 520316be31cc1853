"""What every kind of rule has in common."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, Self

from pydantic import AfterValidator, Field

from coordinator.domain.conditions import Choices, Conditions
from coordinator.domain.rules.constraints import Constraint, Options
from coordinator.domain.rules.fields import RuleField, Spelling
from coordinator.domain.scenario import Scenario
from shared.models import Id, Model
from shared.words import listed, sentences

MAX_MINUTES = 366 * 24 * 60
Minutes = Annotated[int, Field(ge=0, le=MAX_MINUTES)]
Ids = Annotated[tuple[Id, ...], AfterValidator(lambda ids: tuple(dict.fromkeys(ids)))]


class Check(Model):
    id: str
    kind: str
    label: str
    ok: bool
    soft: bool = False
    message: str
    needs: tuple[str, ...] = ()
    applies: bool = True
    """False if there was nothing to check, which blocks no plan and earns no tick."""
    unknown: bool = False
    """It is not kept only because it cannot be checked."""


@dataclass(frozen=True)
class Breach:
    """One way in which a plan breaks a rule."""

    text: str
    needs: tuple[str, ...] = ()
    seen_from: Mapping[str, str] = field(default_factory=dict)
    """Shorter words for the same thing, to stand beside one need's offer."""
    resource: str | None = None
    """The label of the resource at fault."""
    is_unknown: bool = False
    """The rule may hold, but an offer does not say enough to tell."""


class Adjustment(NamedTuple):
    """One figure of a rule that can give way. Loosening it further never refuses a plan it allowed before."""

    most: int
    loosened: Callable[[int], "Rule"]
    objective: str | None = None
    """Minimising this finds the least amount in one search."""


Removal = Literal["drop_rule", "unlock", "give_up_booking", "more_stock", "never"]


class Rule(Model):
    """A kind's docstring is its entry in the reference."""

    title: ClassVar[str]
    removal: ClassVar[Removal] = "drop_rule"
    """What it takes to be rid of the rule."""
    is_pairwise: ClassVar[bool] = False
    """Whether every breach is a clash between needs, which ends if one of them is let off.

    When soft, such a rule is kept for as many needs as possible, as is any rule that only forbids offers.
    Other rules are kept or broken whole.
    """

    sees_parts: ClassVar[Literal["together", "separately", "as one"]] = "together"
    """How it takes the parts of a split need. Seen separately, they cannot clash with each other."""

    id: Id
    kind: str
    soft: Annotated[bool, RuleField("flag", "A preference: it never blocks a plan")] = False

    @classmethod
    @cache
    def written_fields(cls) -> dict[str, RuleField]:
        """In the order of a form: what it is about, then its bounds, then how it applies."""
        last = ("min", "max", "each", "needs", "soft")
        fields = sorted(
            cls.model_fields.items(), key=lambda pair: pair[0] in last and 1 + last.index(pair[0])
        )
        return {name: how for name, field in fields for how in field.metadata if isinstance(how, RuleField)}

    def names(self, *spellings: Spelling) -> Iterator[tuple[str, str]]:
        """The names that it gives in fields of these spellings, each after its field."""
        for name, how in self.written_fields().items():
            if how.spelling in spellings and (value := getattr(self, name)):
                yield from ((name, each) for each in ([value] if isinstance(value, str) else value))

    @property
    def named_needs(self) -> list[str]:
        return [need for _, need in self.names("need", "needs")]

    def scope(self, scenario: Scenario) -> str:
        labels = [scenario.label(need) for _, need in self.names("needs")]
        return f" ({listed(labels)})" if labels else ""

    @property
    def as_written(self) -> "Rule":
        return self

    @property
    def target(self) -> str:
        """What its `removal` acts on."""
        return self.id

    @abstractmethod
    def describe(self, scenario: Scenario) -> str: ...

    @abstractmethod
    def breaches(self, conditions: Conditions, choices: Choices) -> Iterator[Breach]: ...

    @abstractmethod
    def constraints(self, conditions: Conditions, options: Options) -> Iterator[Constraint]:
        """Met by exactly the plans that have no breach."""

    def all_clear(self, conditions: Conditions, choices: Choices) -> str:
        return "the plan keeps to this"

    def adjustments(self) -> Sequence[Adjustment]:
        return ()

    def as_suggestion(self, scenario: Scenario) -> str:
        return f"changing the rule to “{self.describe(scenario)}”"

    def as_removal(self, scenario: Scenario) -> str:
        return f"dropping the rule “{self.describe(scenario)}”"

    def holds(self, conditions: Conditions, choices: Choices) -> bool:
        return next(self.breaches(conditions, choices), None) is None

    def check(self, conditions: Conditions, choices: Choices) -> Check:
        breaches = list(self.breaches(conditions, choices))
        return Check(
            id=self.id,
            kind=self.kind,
            label=self.describe(conditions.scenario),
            ok=not breaches,
            soft=self.soft,
            message=sentences([breach.text for breach in breaches] or [self.all_clear(conditions, choices)]),
            needs=tuple(dict.fromkeys(need for breach in breaches for need in breach.needs)),
            unknown=bool(breaches) and all(breach.is_unknown for breach in breaches),
        )

    def changed(self, **fields: Any) -> Self:
        return self.model_copy(update=fields)


def breach_by(scenario: Scenario, need: str, predicate: str) -> Breach:
    """A breach that one need's offer causes on its own."""
    return Breach(f"{scenario.label(need)} {predicate}", (need,), {need: predicate})
