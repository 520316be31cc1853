"""What rules judge a plan by: the needs, what can be had for them, and what is already booked."""

from collections import defaultdict
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from typing import Any, Self

from coordinator.domain.cancellation import Cancellation, cancellation_at
from coordinator.domain.scenario import Scenario
from coordinator.domain.traits import Trait
from shared.protocol.offers import Offer, Resource

Choices = Mapping[str, Offer]
"""Need id to offer. A need that is left out has no offer."""


@dataclass(frozen=True)
class Conditions:
    scenario: Scenario
    offers: Mapping[str, Sequence[Offer]]
    """What each need can have, with what this workspace already holds or has booked."""
    stock: Mapping[tuple[str, str], int] = field(default_factory=dict)
    """Units that this workspace can get, by `Offer.key`. An offer that is not listed is unlimited."""
    resources: Mapping[str, Resource] = field(default_factory=dict)
    locks: Mapping[str, tuple[str, str] | None] = field(default_factory=dict)
    """Need id to the `Offer.key` it is pinned to, or None if it is pinned to having no offer."""
    booked: Choices = field(default_factory=dict)
    surplus: Sequence[tuple[str, Offer]] = ()
    """Bookings that were replaced but not cancelled, by need. A plan may still go back to one."""
    fees_paid: int = 0
    left_out: frozenset[str] = frozenset()
    """Needs that the person has chosen to go without."""
    unread: Mapping[str, datetime] = field(default_factory=dict)
    """The needs whose offers could not be read again, each with when they last were."""
    held: Sequence[Offer] = ()
    cancellations: Sequence[tuple[Offer, Cancellation]] = ()
    """For the bookings that no longer cost to cancel what they did at first."""
    unknown: frozenset[str] = frozenset()
    """Needs with a step whose outcome is unknown. `booked` holds what each may have."""

    def cancellation(self, booking: Offer) -> Cancellation:
        moved_on = (applies for offer, applies in self.cancellations if offer == booking)
        return next(moved_on, None) or cancellation_at(booking)

    def loss_on_giving_up(self, booking: Offer) -> int:
        return self.cancellation(booking).loss(booking)

    @property
    def immovable(self) -> list[str]:
        """The needs whose booking no plan may give up."""
        booked = self.booked.items()
        return [need for need, offer in booked if need in self.unknown or self.cancellation(offer).final]

    @property
    def every_booking(self) -> list[tuple[str, Offer]]:
        return [*self.booked.items(), *self.surplus]

    @cached_property
    def identities(self) -> Mapping[str, frozenset[int]]:
        """Of each need's offers. A plan is usually made of those very objects, so no terms are compared."""
        return {need: frozenset(map(id, offers)) for need, offers in self.offers.items()}

    @cached_property
    def namesakes(self) -> Mapping[tuple[str, str], list[Offer]]:
        """By need and offer id. Weighing each offer of a need checks the whole plan each time."""
        index = defaultdict(list)
        for need, offers in self.offers.items():
            for offer in offers:
                index[need, offer.id].append(offer)
        return dict(index)

    @cached_property
    def arranged(self) -> frozenset[str]:
        return frozenset(need.id for need in self.scenario.needs if need.arranged)

    @cached_property
    def ever_away(self) -> Mapping[str, Resource]:
        return {name: each for name, each in self.resources.items() if each.absent or each.away}

    def needs_stating(self, trait: Trait) -> frozenset[str]:
        """Those for which some offer states it."""
        if trait not in self._stating:
            needs = (need for need, offers in self.offers.items() if any(map(trait.is_stated_by, offers)))
            self._stating[trait] = frozenset(needs)
        return self._stating[trait]

    @cached_property
    def _stating(self) -> dict[Trait, frozenset[str]]:
        return {}

    @cached_property
    def memo(self) -> dict[object, Any]:
        """Where a function of these conditions may keep an answer, under its own name."""
        return {}

    def spending_on(self, needs: Container[str]) -> Self:
        """With no money in it but that for these needs' bookings."""
        return replace(
            self,
            scenario=self.scenario.model_copy(update={"already_spent": 0}),
            booked={need: offer for need, offer in self.booked.items() if need in needs},
            surplus=[(need, offer) for need, offer in self.surplus if need in needs],
            fees_paid=0,
        )

    def offers_beside(self, choices: Choices, need: str) -> Sequence[Offer]:
        """A part is listed in every quantity. Of each offer this gives the one that best fills the gap."""
        offers, asked = self.offers.get(need, ()), self.scenario.need(need)
        if not asked.split:
            return offers
        others = (part for part in self.scenario.parts[asked.part_of or need] if part != need)
        gap = asked.query.quantity - sum(choices[part].quantity for part in others if part in choices)
        worst_first = sorted(
            offers, key=lambda o: (o == choices.get(need), o.quantity <= gap, -abs(gap - o.quantity))
        )
        best = {offer.key: offer for offer in worst_first}
        return [offer for offer in offers if best[offer.key] is offer]

    def total(self, choices: Choices) -> int:
        """What the person ends up having paid, with the fees for bookings that `choices` gives up."""
        given_up = (offer for need, offer in self.every_booking if choices.get(need) != offer)
        fees = self.fees_paid + sum(map(self.loss_on_giving_up, given_up))
        return self.scenario.already_spent + fees + sum(offer.price for offer in choices.values())
