"""A scenario as the engine sees it: absolute times, and money in minor units."""

from collections.abc import Iterable
from datetime import date, datetime
from typing import Literal, Self

from pydantic import Field, model_validator

from shared.models import Count, Id, Json, Label, Model, Text
from shared.project import OwnProject, TaskSheet
from shared.protocol.offers import Currency, Offer, Query, Resource
from shared.times import Zone, format_moment

LISTED = "listed"
"""The provider of a listed offer that names none."""
MAX_NEEDS = 200
MAX_PARTS = 5
MAX_SPLIT_NEEDS = 5
MAX_SPLIT_QUANTITY = 50
"""Only a provider can price a quantity, so each one up to a split need's is a search."""
OBJECTIVES = ("cost", "changes", "peak_load", "finish", "risk")
OF_AN_ATTRIBUTE = ("attribute", "most")
"""What a policy can aim for. `attribute:NAME` minimises an attribute, and `most:NAME` maximises it."""


class Need(Model):
    id: Id
    label: Label
    providers: tuple[Id, ...] = ()
    query: Query = Query()
    optional: bool = False
    offers: tuple[Offer, ...] = ()
    """Listed in the file. The person books them by hand."""
    after: tuple[Id, ...] = ()
    """Needs that must be booked before this one is tried."""
    details: dict[str, str] = {}  # noqa: RUF012

    split: bool = False
    """Its quantity may be spread over several offers. It is then the first of its own parts."""
    part_of: Id | None = None

    def with_parts(self) -> tuple[Self, ...]:
        """A plan takes one offer for a need, so each further offer of a split need has a need of its own."""
        further = (
            {"id": f"{self.id}:{number}", "label": f"{self.label[:190]} (part {number})"}
            for number in range(2, MAX_PARTS + 1 if self.split else 0)
        )
        shared = {"optional": True, "part_of": self.id}
        return self, *(self.model_copy(update=each | shared) for each in further)

    @property
    def arranged(self) -> Offer | None:
        """How it stands, if it was settled elsewhere and is here only for rules to refer to."""
        return self.offers[0] if len(self.offers) == 1 and self.offers[0].standing else None

    def asks_the_same_as(self, other: "Need") -> bool:
        asked = ("providers", "query", "offers", "optional", "split")
        return all(getattr(self, name) == getattr(other, name) for name in asked)

    def without_details(self) -> Self:
        return self.model_copy(update={"details": {}}) if self.details else self


class Policy(Model):
    """Ordered objectives, each minimised in turn."""

    id: Id
    label: Label
    objectives: tuple[str, ...]
    while_unlocked: tuple[Id, ...] = ()
    """If given, the policy is the default only while one of these needs is unlocked."""

    @property
    def attributes(self) -> list[str]:
        aims = (objective.partition(":") for objective in self.objectives)
        return [name for kind, _, name in aims if kind in OF_AN_ATTRIBUTE]


class StoryStep(Model):
    """One beat of a guided tour."""

    say: Text
    by: Literal["agent", "person", "nobody"] = "nobody"
    call: str | None = None
    arguments: Json = {}  # noqa: RUF012


class Overrun(Model):
    """How long things really take, in percent of their estimates. An assumption, not data."""

    least: int = Field(default=90, ge=10, le=500)
    likely: int = Field(default=100, ge=10, le=500)
    most: int = Field(default=130, ge=10, le=500)

    @model_validator(mode="after")
    def _rises(self) -> Self:
        if not self.least <= self.likely <= self.most:
            raise ValueError("likely must lie between least and most")
        return self


class Scenario(Model):
    name: Id
    title: Label
    description: Text = ""
    currency: Currency
    timezone: Zone
    today: date
    already_spent: Count = 0
    needs: tuple[Need, ...]
    facts_from: tuple[Id, ...] = ()
    """Providers whose resources the checks rely on."""
    resources: tuple[Resource, ...] = ()
    """Listed in the file."""
    policies: tuple[Policy, ...] = ()
    story: tuple[StoryStep, ...] = ()
    details: dict[str, str] = {}  # noqa: RUF012
    removed: tuple[Need, ...] = ()
    """Needs that it once had. Bookings and rules may still name them."""
    overrun: Overrun = Overrun()
    project: OwnProject | None = None
    """What its simulations are seeded with, if it was made from a team's sheets."""
    sheet: TaskSheet | None = None

    def find(self, need_id: str) -> Need | None:
        return next((need for need in self.needs if need.id == need_id), None)

    def need(self, need_id: str) -> Need:
        return self.find(need_id) or next(need for need in self.removed if need.id == need_id)

    def label(self, need_id: str) -> str:
        need = self.find(need_id)
        return need.label if need else f"{self.need(need_id).label} (removed)"

    def when(self, moment: datetime) -> str:
        return format_moment(moment, self.timezone, self.today)

    def with_need(self, need: Need) -> Self:
        return self._asking({each.id: each for each in (*self.asked, need)}.values())

    def without_need(self, need_id: str) -> Self:
        return self._asking(each for each in self.asked if each.id != need_id)

    def _asking(self, asked: Iterable[Need]) -> Self:
        needs = {part.id: part for need in asked for part in need.with_parts()}
        removed = tuple(each for each in (*self.removed, *self.needs) if each.id not in needs)
        return self.model_copy(update={"needs": tuple(needs.values()), "removed": removed})

    @property
    def asked(self) -> list[Need]:
        """The needs as they were written, without the further parts of those that are split."""
        return [need for need in self.needs if not need.part_of]

    @property
    def parts(self) -> dict[str, list[str]]:
        """By split need, the ids of its parts, its own first."""
        parts: dict[str, list[str]] = {}
        for need in self.needs:
            if need.split:
                parts.setdefault(need.part_of or need.id, []).append(need.id)
        return parts

    def family(self, need_id: str) -> list[str]:
        """A need's id, with those of the parts that it has or once had."""
        return [need_id, *(each.id for each in (*self.needs, *self.removed) if each.part_of == need_id)]

    @property
    def providers(self) -> list[str]:
        named = [provider for need in self.needs for provider in need.providers]
        return list(dict.fromkeys([*named, *self.facts_from]))
