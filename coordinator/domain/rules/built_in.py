"""Rules that nobody writes: every plan is held to them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import Literal

from coordinator.domain.problem import Choices, Problem
from coordinator.domain.rules.base import Breach, Rule, breach_by
from coordinator.domain.rules.constraints import AtMost, Constraint, Forbid, Options, same_terms
from coordinator.domain.scenario import Scenario
from shared.offers import Offer
from shared.words import counted


def is_reserved(rule_id: str) -> bool:
    return rule_id in ("every-need-settled", "available") or rule_id.startswith(("lock:", "booked:"))


class EveryNeedSettled(Rule):
    id: str = "every-need-settled"
    kind: Literal["settled"] = "settled"

    def describe(self, scenario: Scenario) -> str:
        return "Every need is settled"

    def breaches(self, problem: Problem, choices: Choices) -> Iterator[Breach]:
        for need in problem.scenario.needs:
            if not need.optional and need.id not in choices:
                yield breach_by(problem.scenario, need.id, "has no offer")

    def constraints(self, problem: Problem, options: Options) -> Iterator[Constraint]:
        # The planner gives only optional needs the option of staying unsettled.
        return iter(())

    def all_clear(self, problem: Problem, choices: Choices) -> str:
        return f"{counted(len(choices), 'need')} settled"


class Available(Rule):
    id: str = "available"
    kind: Literal["available"] = "available"

    def describe(self, scenario: Scenario) -> str:
        return "Every chosen offer is still available"

    def breaches(self, problem: Problem, choices: Choices) -> Iterator[Breach]:
        stock = _stock(problem)
        wanted: Counter[tuple[str, str]] = Counter()
        for offer in choices.values():
            wanted[offer.key] += offer.quantity
        for need, offer in choices.items():
            left = stock.get(offer.key, wanted[offer.key])
            if fault := _withdrawn(problem, need, offer) or _short(left, wanted[offer.key]):
                yield Breach(f"{problem.scenario.label(need)}: {offer.title} {fault}", (need,), {need: fault})

    def constraints(self, problem: Problem, options: Options) -> Iterator[Constraint]:
        """Only needs that compete for one offer are left to constrain; see `obtainable`."""
        stock = _stock(problem)
        takers: dict[tuple[str, str], dict[int, int]] = defaultdict(dict)
        if stock:
            for option, offer in options.each():
                takers[offer.key][option] = offer.quantity
        for key, weights in takers.items():
            if key in stock and sum(weights.values()) > stock[key]:
                yield AtMost(weights, stock[key])

    def all_clear(self, problem: Problem, choices: Choices) -> str:
        return "all are on offer on the same terms"

    def as_removal(self, scenario: Scenario) -> str:
        return "more stock of the offers that several needs want"


def obtainable(problem: Problem, need: str) -> list[Offer]:
    """The offers that a need could have if no other need competed for them. Its booking comes first."""
    currency, stock, booking = problem.scenario.currency, problem.stock, problem.booked.get(need)
    offers = [
        offer
        for offer in problem.offers.get(need, ())
        if offer.currency == currency
        and (not stock or stock.get(offer.key, offer.quantity) >= offer.quantity)
    ]
    return [booking, *(offer for offer in offers if not same_terms(offer, booking))] if booking else offers


def _stock(problem: Problem) -> Mapping[tuple[str, str], int]:
    """What is booked stays available, whatever the provider has left for others."""
    booked: Counter[tuple[str, str]] = Counter()
    for offer in problem.booked.values():
        booked[offer.key] += offer.quantity
    owned = {key: units for key, units in booked.items() if problem.stock.get(key, units) < units}
    return {**problem.stock, **owned} if owned else problem.stock


def _withdrawn(problem: Problem, need: str, offer: Offer) -> str | None:
    if same_terms(problem.booked.get(need), offer):
        return None
    if offer.currency != problem.scenario.currency:
        return f"is priced in {offer.currency}, not {problem.scenario.currency}"
    namesakes = problem.namesakes.get((need, offer.id), [])
    if offer in namesakes:
        return None
    changed = any(each.provider == offer.provider for each in namesakes)
    return "is now offered on other terms" if changed else "is no longer offered"


def _short(left: int, wanted: int) -> str | None:
    if wanted <= left:
        return None
    return f"is wanted {wanted} times, with only {left} left" if left else "is sold out"


class Lock(Rule):
    id: str
    kind: Literal["lock"] = "lock"
    need: str
    key: tuple[str, str] | None

    def describe(self, scenario: Scenario) -> str:
        return f"{scenario.label(self.need)} is locked"

    def breaches(self, problem: Problem, choices: Choices) -> Iterator[Breach]:
        if not self._allows(choices.get(self.need)):
            titles = (offer.title for offer in problem.offers.get(self.need, ()) if offer.key == self.key)
            pinned = next(titles, "an offer that is gone") if self.key else "having no offer"
            words = f"{problem.scenario.label(self.need)} is locked to {pinned}"
            yield Breach(words, (self.need,))

    def constraints(self, problem: Problem, options: Options) -> Iterator[Constraint]:
        yield Forbid([o for o in options.of_need[self.need] if not self._allows(options.offers[o])])

    def all_clear(self, problem: Problem, choices: Choices) -> str:
        return "the plan leaves it as it was locked"

    def as_removal(self, scenario: Scenario) -> str:
        return f"unlocking {scenario.label(self.need)}"

    def _allows(self, offer: Offer | None) -> bool:
        return (offer.key if offer else None) == self.key


class KeepBooking(Rule):
    """Not a check on plans: the planner adds it for each booking that it may not give up."""

    id: str
    kind: Literal["booked"] = "booked"
    need: str

    def describe(self, scenario: Scenario) -> str:
        return f"{scenario.label(self.need)} stays as booked"

    def breaches(self, problem: Problem, choices: Choices) -> Iterator[Breach]:
        if not same_terms(choices.get(self.need), problem.booked[self.need]):
            yield breach_by(problem.scenario, self.need, "is already booked")

    def constraints(self, problem: Problem, options: Options) -> Iterator[Constraint]:
        kept = options.matching(self.need, problem.booked[self.need])
        yield Forbid([option for option in options.of_need[self.need] if option not in kept])

    def as_removal(self, scenario: Scenario) -> str:
        return f"giving up the booking for {scenario.label(self.need)}"


def rules_in_force(problem: Problem) -> list[Rule]:
    locks = (Lock(id=f"lock:{need}", need=need, key=key) for need, key in problem.locks.items())
    return [EveryNeedSettled(), Available(), *locks, *problem.rules]
