"""Rules about sums: money, and any number that offers carry."""

from collections.abc import Iterator, Sequence
from typing import Annotated, ClassVar, Literal

from coordinator.domain.conditions import Choices, Conditions
from coordinator.domain.rules.base import Adjustment, Breach, Ids, Rule, breach_by
from coordinator.domain.rules.bounded import Bounded
from coordinator.domain.rules.constraints import AtMost, Constraint, Options
from coordinator.domain.rules.fields import NEEDS, RuleField
from coordinator.domain.rules.offer_rule import ScopedRule
from coordinator.domain.scenario import Scenario
from coordinator.domain.traits import Trait
from coordinator.domain.unknown_terms import is_stand_in
from shared.models import MAX_NUMBER, Count, Id
from shared.money import format_money
from shared.protocol.offers import Offer


def cost_weights(conditions: Conditions, options: Options) -> dict[int, int]:
    """What each option adds to `conditions.total({})`. Keeping a booking saves the loss of giving it up."""
    weights = {option: offer.price for option, offer in options.each()}
    for need, booking in conditions.every_booking:
        for option in options.matching(need, booking):
            weights[option] -= conditions.loss_on_giving_up(booking)
    return weights


def attribute_weights(name: str, conditions: Conditions, options: Options, sign: int = 1) -> dict[int, int]:
    """For minimising. An offer that does not state it counts as worse than all of its need's that do."""
    weights: dict[int, int] = {}
    for need in conditions.needs_stating(Trait("attribute", name)):
        own = list(options.each([need]))
        if all(name in offer.attributes for _, offer in own):
            weights |= {option: sign * offer.attributes[name] for option, offer in own}
            continue
        stated = [sign * o.attributes[name] for o in conditions.offers[need] if name in o.attributes]
        unstated, booking = sign * (max(stated) + 1), conditions.booked.get(need)
        weights |= {option: sign * offer.attributes.get(name, unstated) for option, offer in own}
        if booking and name not in booking.attributes:
            # What a booking leaves unsaid is no reason to give it up.
            weights |= dict.fromkeys(options.matching(need, booking), min(stated))
    return dict(sorted(weights.items()))


class Budget(Rule):
    """The total, with what is already spent and any cancellation fees, is at most `max`.

    With `needs`, it counts only their prices, and the fees for giving up their bookings.
    """

    title: ClassVar[str] = "Budget"

    kind: Literal["budget"] = "budget"
    max: Annotated[Count, RuleField("money", "At most", "5000")]
    needs: Annotated[Ids, NEEDS] = ()

    def describe(self, scenario: Scenario) -> str:
        return f"Spend at most {format_money(self.max, scenario.currency)}{self.scope(scenario)}"

    def breaches(self, conditions: Conditions, choices: Choices) -> Iterator[Breach]:
        if (total := self._total(conditions, choices)) > self.max:
            yield Breach(self._compared(conditions.scenario, total, "over"), self.needs)
            return
        for need in self._unpriced(conditions):
            text = f"the total cannot be checked: the price of {conditions.scenario.label(need)} is not known"
            yield Breach(text, self.needs, is_unknown=True)

    def constraints(self, conditions: Conditions, options: Options) -> Iterator[Constraint]:
        weights = cost_weights(self._counted(conditions), options.only(self.needs))
        yield AtMost(weights, self.max - self._total(conditions, {}))
        if self._unpriced(conditions):
            yield AtMost({}, -1)

    def all_clear(self, conditions: Conditions, choices: Choices) -> str:
        return self._compared(conditions.scenario, self._total(conditions, choices), "within")

    def adjustments(self) -> Sequence[Adjustment]:
        objective = None if self.needs else "cost"
        return [Adjustment(MAX_NUMBER - self.max, lambda more: self.changed(max=self.max + more), objective)]

    def as_suggestion(self, scenario: Scenario) -> str:
        return f"a budget of {format_money(self.max, scenario.currency)}{self.scope(scenario)}"

    def _counted(self, conditions: Conditions) -> Conditions:
        return conditions.spending_on(self.needs) if self.needs else conditions

    def _unpriced(self, conditions: Conditions) -> list[str]:
        """No plan can cancel such a booking, so it counts in every one."""
        return [need for need, offer in self._counted(conditions).every_booking if is_stand_in(offer)]

    def _total(self, conditions: Conditions, choices: Choices) -> int:
        counted = {need: choices[need] for need in self.needs if need in choices} if self.needs else choices
        return self._counted(conditions).total(counted)

    def _compared(self, scenario: Scenario, total: int, relation: str) -> str:
        spent, allowed = (format_money(amount, scenario.currency) for amount in (total, self.max))
        return f"total {spent} is {relation} the {allowed} budget"


class Limit(Bounded, ScopedRule):
    """Bounds an attribute's sum or, with `each`, its value in each offer."""

    title: ClassVar[str] = "Limit on an attribute"

    kind: Literal["limit"] = "limit"
    attribute: Annotated[Id, RuleField("attribute", "Attribute", "stops")]
    each: Annotated[bool, RuleField("flag", "Bound each offer, not the sum")] = False

    def describe(self, scenario: Scenario) -> str:
        subject = f"Each offer’s {self._name}" if self.each else f"Total {self._name}"
        return f"{subject} is {self.bounds}{self.scope(scenario)}"

    @property
    def traits(self) -> Sequence[Trait]:
        return (Trait("attribute", self.attribute),)

    @property
    def judges_the_whole(self) -> bool:
        return not self.each

    @property
    def judges_each_alone(self) -> bool:
        return self.each

    def faults(self, conditions: Conditions, covered: Choices) -> Iterator[Breach]:
        if self.each:
            for need, offer in covered.items():
                if fault := self._fault_in(offer):
                    yield breach_by(conditions.scenario, need, f"has {self._name} {fault}")
        elif fault := self.out_of_bounds(self._sum(covered)):
            needs = tuple(need for need, offer in covered.items() if offer.attributes[self.attribute])
            yield Breach(f"total {self._name} is {fault}", needs)

    def limits(self, conditions: Conditions, covered: Options) -> Iterator[Constraint]:
        if self.each:
            yield covered.forbid(self._fault_in)
            return
        yield from self.keep_in_bounds({option: o.attributes[self.attribute] for option, o in covered.each()})

    def as_suggestion(self, scenario: Scenario) -> str:
        if self.each or self.min is not None:
            return super().as_suggestion(scenario)
        return f"a limit of {self.max:,} on {self._name}"

    def finding(self, conditions: Conditions, covered: Choices) -> str | None:
        if not covered:
            return None
        return "every offer is in range" if self.each else f"total {self._name} is {self._sum(covered):,}"

    @property
    def _name(self) -> str:
        return self.attribute.replace("_", " ")

    def _sum(self, covered: Choices) -> int:
        return sum(offer.attributes[self.attribute] for offer in covered.values())

    def _fault_in(self, offer: Offer) -> str | None:
        return self.out_of_bounds(offer.attributes[self.attribute])
