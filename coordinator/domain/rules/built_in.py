"""Rules that nobody writes: every plan is held to them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import ClassVar, Literal

from coordinator.domain.conditions import Choices, Conditions
from coordinator.domain.rules.base import Breach, Check, Removal, Rule, breach_by
from coordinator.domain.rules.constraints import AtMost, Constraint, Forbid, Options, same_terms
from coordinator.domain.scenario import Scenario
from shared.protocol.offers import Offer
from shared.times import format_moment
from shared.words import counted, listed


def is_reserved(rule_id: str) -> bool:
    return rule_id in ("every-need-settled", "available") or rule_id.startswith(
        ("lock:", "booked:", "parts:", "fact:")
    )


class EveryNeedSettled(Rule):
    id: str = "every-need-settled"
    kind: Literal["settled"] = "settled"

    def describe(self, scenario: Scenario) -> str:
        return "Every need is settled"

    def breaches(self, conditions: Conditions, choices: Choices) -> Iterator[Breach]:
        for need in conditions.scenario.needs:
            if not need.optional and need.id not in choices and need.id not in conditions.left_out:
                yield breach_by(conditions.scenario, need.id, "has no offer")

    def constraints(self, conditions: Conditions, options: Options) -> Iterator[Constraint]:
        # The planner gives only optional needs the option of staying unsettled.
        return iter(())

    def all_clear(self, conditions: Conditions, choices: Choices) -> str:
        without = [conditions.scenario.label(need) for need in sorted(conditions.left_out - choices.keys())]
        by_choice = f"; {listed(without)} left out by choice" if without else ""
        return f"{counted(len(choices), 'need')} settled{by_choice}"


class Available(Rule):
    removal: ClassVar[Removal] = "more_stock"

    id: str = "available"
    kind: Literal["available"] = "available"

    def describe(self, scenario: Scenario) -> str:
        return "Every chosen offer is still available"

    def breaches(self, conditions: Conditions, choices: Choices) -> Iterator[Breach]:
        stock = _stock(conditions)
        wanted: Counter[tuple[str, str]] = Counter()
        for offer in choices.values():
            wanted[offer.key] += offer.quantity
        for need, offer in choices.items():
            # Cancelling comes last, so a unit that another need gives up is not there in time.
            is_to_be_had = _is_in_stock(conditions, offer) or same_terms(conditions.booked.get(need), offer)
            left = (stock if is_to_be_had else conditions.stock).get(offer.key, wanted[offer.key])
            if fault := _withdrawn(conditions, need, offer) or _short(left, wanted[offer.key]):
                yield Breach(
                    f"{conditions.scenario.label(need)}: {offer.title} {fault}", (need,), {need: fault}
                )

    def constraints(self, conditions: Conditions, options: Options) -> Iterator[Constraint]:
        """Only needs that compete for one offer are left to constrain; see `obtainable`."""
        stock = _stock(conditions)
        takers: dict[tuple[str, str], dict[int, int]] = defaultdict(dict)
        if stock:
            for option, offer in options.each():
                takers[offer.key][option] = offer.quantity
        for key, weights in takers.items():
            if key in stock and sum(weights.values()) > stock[key]:
                yield AtMost(weights, stock[key])

    def check(self, conditions: Conditions, choices: Choices) -> Check:
        """An old reading earns no tick. It blocks nothing either, since taking the hold finds out."""
        check, scenario = super().check(conditions, choices), conditions.scenario
        unsure = {
            need: read_at
            for need, read_at in conditions.unread.items()
            if (offer := choices.get(need))
            and not (offer.standing or offer in conditions.held or offer == conditions.booked.get(need))
        }
        if not (check.ok and unsure):
            return check
        message = last_read(
            [scenario.label(need) for need in unsure], min(unsure.values()), scenario.timezone
        )
        return check.model_copy(
            update={"ok": False, "soft": True, "unknown": True, "message": message, "needs": tuple(unsure)}
        )

    def all_clear(self, conditions: Conditions, choices: Choices) -> str:
        return "all are on offer on the same terms"

    def as_removal(self, scenario: Scenario) -> str:
        return "more stock of the offers that several needs want"


def last_read(labels: list[str], moment: datetime, zone: str) -> str:
    when = format_moment(moment, zone)
    return f"The offers for {listed(labels)} were last read on {when}. No usable answer has come since."


def obtainable(conditions: Conditions, need: str) -> list[Offer]:
    """The offers that a need could have if no other need competed for them. Its booking comes first."""
    currency, booking = conditions.scenario.currency, conditions.booked.get(need)
    offers = [offer for offer in conditions.offers.get(need, ()) if offer.currency == currency]
    if conditions.stock:
        offers = [offer for offer in offers if _is_in_stock(conditions, offer)]
    return [booking, *(offer for offer in offers if not same_terms(offer, booking))] if booking else offers


def _is_in_stock(conditions: Conditions, offer: Offer) -> bool:
    return conditions.stock.get(offer.key, offer.quantity) >= offer.quantity


def _stock(conditions: Conditions) -> Mapping[tuple[str, str], int]:
    """What is booked stays available, whatever the provider has left for others."""
    booked: Counter[tuple[str, str]] = Counter()
    for offer in conditions.booked.values():
        booked[offer.key] += offer.quantity
    owned = {key: units for key, units in booked.items() if conditions.stock.get(key, units) < units}
    return {**conditions.stock, **owned} if owned else conditions.stock


def _withdrawn(conditions: Conditions, need: str, offer: Offer) -> str | None:
    if same_terms(conditions.booked.get(need), offer):
        return None
    if offer.currency != conditions.scenario.currency:
        return f"is priced in {offer.currency}, not {conditions.scenario.currency}"
    if id(offer) in conditions.identities.get(need, ()):
        return None
    namesakes = conditions.namesakes.get((need, offer.id), [])
    if offer in namesakes:
        return None
    changed = any(each.provider == offer.provider for each in namesakes)
    return "is now offered on other terms" if changed else "is no longer offered"


def _short(left: int, wanted: int) -> str | None:
    if wanted <= left:
        return None
    return f"is wanted {wanted} times, with only {left} left" if left else "is sold out"


class _AboutOneNeed(Rule):
    id: str
    need: str

    @property
    def target(self) -> str:
        return self.need


class Lock(_AboutOneNeed):
    removal: ClassVar[Removal] = "unlock"

    kind: Literal["lock"] = "lock"
    key: tuple[str, str] | None

    def describe(self, scenario: Scenario) -> str:
        return f"{scenario.label(self.need)} is locked"

    def breaches(self, conditions: Conditions, choices: Choices) -> Iterator[Breach]:
        if not self._allows(choices.get(self.need)):
            titles = (offer.title for offer in conditions.offers.get(self.need, ()) if offer.key == self.key)
            pinned = next(titles, "an offer that is gone") if self.key else "having no offer"
            words = f"{conditions.scenario.label(self.need)} is locked to {pinned}"
            yield Breach(words, (self.need,))

    def constraints(self, conditions: Conditions, options: Options) -> Iterator[Constraint]:
        yield Forbid([o for o in options.of_need[self.need] if not self._allows(options.offers[o])])

    def all_clear(self, conditions: Conditions, choices: Choices) -> str:
        return "the plan leaves it as it was locked"

    def as_removal(self, scenario: Scenario) -> str:
        return f"unlocking {scenario.label(self.need)}"

    def _allows(self, offer: Offer | None) -> bool:
        return (offer.key if offer else None) == self.key


class KeepBooking(_AboutOneNeed):
    """Not a check on plans: the planner adds it for each booking that it may not give up."""

    removal: ClassVar[Removal] = "give_up_booking"

    kind: Literal["booked"] = "booked"

    def describe(self, scenario: Scenario) -> str:
        return f"{scenario.label(self.need)} stays as booked"

    def breaches(self, conditions: Conditions, choices: Choices) -> Iterator[Breach]:
        if not same_terms(choices.get(self.need), conditions.booked[self.need]):
            yield breach_by(conditions.scenario, self.need, "is already booked")

    def constraints(self, conditions: Conditions, options: Options) -> Iterator[Constraint]:
        kept = options.matching(self.need, conditions.booked[self.need])
        yield Forbid([option for option in options.of_need[self.need] if option not in kept])

    def as_removal(self, scenario: Scenario) -> str:
        return f"giving up the booking for {scenario.label(self.need)}"
