"""A scenario as the engine sees it: absolute times, and money in minor units."""

from datetime import date
from typing import Literal

from shared.models import Count, Id, Json, Label, Model, Text
from shared.protocol.offers import Currency, Offer, Query, Resource
from shared.times import Zone

OBJECTIVES = ("cost", "changes", "peak_load", "finish")
"""What a policy can minimise, besides the sum of an attribute, written `attribute:NAME`."""


class Need(Model):
    id: Id
    label: Label
    providers: tuple[Id, ...] = ()
    query: Query = Query()
    optional: bool = False
    offers: tuple[Offer, ...] = ()
    """Listed in the file, for planning alone; nobody can book them."""


class Policy(Model):
    """Ordered objectives, each minimised in turn."""

    id: Id
    label: Label
    objectives: tuple[str, ...]
    while_unlocked: tuple[Id, ...] = ()
    """If given, the policy is the default only while one of these needs is unlocked."""


class StoryStep(Model):
    """One beat of a guided tour."""

    say: Text
    by: Literal["agent", "person", "nobody"] = "nobody"
    call: str | None = None
    arguments: Json = {}  # noqa: RUF012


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

    def need(self, need_id: str) -> Need:
        return next(need for need in self.needs if need.id == need_id)

    def label(self, need_id: str) -> str:
        return self.need(need_id).label

    @property
    def providers(self) -> list[str]:
        named = [provider for need in self.needs for provider in need.providers]
        return list(dict.fromkeys([*named, *self.facts_from]))
