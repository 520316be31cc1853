"""A process: steps, the edges between them, and the cases that arrive."""

from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, WithJsonSchema, model_validator

from shared.canonical import digest
from shared.models import NOT_BLANK, Model, printable
from shared.money import format_money
from shared.refusal import Refusal

MAX_STEPS = 100
MAX_EDGES = 200
MAX_COORDINATE = 30_000
CENT = Decimal("0.01")

Kind = Literal["start", "action", "decision", "approval", "end"]
Timing = Literal["uniform", "exponential"]
Currency = Literal["USD", "EUR", "GBP", "INR"]  # All have hundredths, which `Amount` relies on.
Key = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]*$", max_length=32)]
Words = Annotated[str, Field(max_length=60), AfterValidator(printable)]
Name = Annotated[Words, Field(pattern=NOT_BLANK)]
Minutes = Annotated[float, Field(ge=0, le=525_600)]
Capacity = Annotated[int, Field(ge=0, le=10_000)]  # 0 is unlimited.
Rate = Annotated[float, Field(ge=0.001, le=100_000)]
Probability = Annotated[float, Field(ge=0.0001, le=1)]
X = Annotated[int, Field(ge=-MAX_COORDINATE, le=MAX_COORDINATE)]
Y = Annotated[int, Field(ge=0, le=MAX_COORDINATE)]
Amount = Annotated[
    Decimal,
    Field(ge=0, le=10**9, decimal_places=2),
    AfterValidator(lambda amount: abs(amount).quantize(CENT)),  # One spelling, so one hash.
    WithJsonSchema({"type": "number", "minimum": 0}),
]


class Step(Model):
    id: Key
    kind: Kind
    name: Name
    min_minutes: Minutes = 0
    max_minutes: Minutes = 0
    timing: Timing = "uniform"
    cost: Amount = Decimal("0.00")
    owner: Words = ""
    capacity: Capacity = 0
    pays_refund: bool = False
    x: X = 0
    y: Y = 0

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        if self.min_minutes > self.max_minutes:
            raise ValueError(f"min_minutes {self.min_minutes:g} is above max_minutes {self.max_minutes:g}")
        if self.pays_refund and self.kind not in ("action", "end"):
            raise ValueError("only an action or an end step can pay a refund")
        return self

    @property
    def mean_minutes(self) -> float:
        return (self.min_minutes + self.max_minutes) / 2

    def at(self, x: int, y: int) -> "Step":
        return self.model_copy(update={"x": x, "y": y})


class Edge(Model):
    source: Key
    target: Key
    label: Words = ""
    above: Amount | None = None
    up_to: Amount | None = None
    probability: Probability | None = None

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        if self.source == self.target:
            raise ValueError("a step cannot lead to itself; loop back through a decision")
        if self.has_condition and self.probability is not None:
            raise ValueError("an edge has a condition or a probability, not both; use two decisions")
        if self.above is not None and self.up_to is not None and self.above >= self.up_to:
            raise ValueError(f"no amount is above {self.above} and up to {self.up_to}")
        return self

    @property
    def id(self) -> str:
        return edge_id(self.source, self.target)

    @property
    def has_condition(self) -> bool:
        return self.above is not None or self.up_to is not None

    def admits(self, amount: Decimal) -> bool:
        return (self.above is None or amount > self.above) and (self.up_to is None or amount <= self.up_to)


def edge_id(source: str, target: str) -> str:
    return f"{source}>{target}"


class Demand(Model):
    """Cases arrive at random, each with an amount drawn evenly from the range."""

    arrivals_per_hour: Rate = 10
    min_amount: Amount = Decimal("0.00")
    max_amount: Amount = Decimal("1000.00")
    currency: Currency = "USD"

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        if self.min_amount > self.max_amount:
            raise ValueError(f"min_amount {self.min_amount} is above max_amount {self.max_amount}")
        return self


@dataclass(frozen=True, eq=False)
class Graph:
    """Never changed once built, so what is derived from one is cached by its identity."""

    steps: dict[str, Step] = field(default_factory=dict)
    edges: dict[str, Edge] = field(default_factory=dict)
    demand: Demand = field(default_factory=Demand)

    @cached_property
    def meaning(self) -> str:
        """A hash of all but positions: dragging a step leaves forks and simulations current."""
        steps = {key: step.at(0, 0).as_json() for key, step in self.steps.items()}
        edges = {key: edge.as_json() for key, edge in self.edges.items()}
        return digest([steps, edges, self.demand.as_json()])

    @cached_property
    def exits(self) -> dict[str, list[Edge]]:
        """In a fixed order, so that graphs of one meaning simulate alike."""
        exits: dict[str, list[Edge]] = {key: [] for key in self.steps}
        for _, edge in sorted(self.edges.items()):
            exits[edge.source].append(edge)
        return exits

    def of_kind(self, kind: Kind) -> list[str]:
        return [step.id for step in self.steps.values() if step.kind == kind]

    def step(self, key: str) -> Step:
        if key not in self.steps:
            known = ", ".join(list(self.steps)[:20])
            fix = f"Add it first, or use one of: {known}." if known else "Add it first."
            raise Refusal("unknown_step", f"There is no step {key!r}.", fix)
        return self.steps[key]

    def route(self, *keys: str) -> str:
        """`Start → Check → Pay`, with the middle of a long path left out."""
        names = [self.steps[key].name for key in keys]
        return " → ".join(names if len(names) <= 8 else [*names[:4], "…", *names[-3:]])

    def money(self, amount: Decimal) -> str:
        return format_money(int(amount / CENT), self.demand.currency)
