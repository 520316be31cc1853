"""Seeded planning problems of several shapes. Each hides a known plan, so it has at least one."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, datetime, time, timedelta
from itertools import pairwise
from random import Random

from coordinator.domain.problem import Problem
from coordinator.domain.rules import Budget, Capacity, DailyWindow, NoOverlap, Order, Rule
from coordinator.domain.scenario import Need, Scenario
from coordinator.planner import plan
from shared.protocol.offers import Offer, Resource

FIRST_DAY = datetime(2027, 3, 1, tzinfo=UTC)
QUARTER = timedelta(minutes=15)
# Offers start from 08:00 to 18:00 and last 1 to 3 hours; the rule allows 09:00 to 19:00.
HOURS = DailyWindow(id="hours", not_before=time(9), not_after=time(19))


def _visits(rng: Random, needs: int, offers: int, days: int, rules: Sequence[Rule], lane: int) -> Problem:
    """Each run of `lane` needs can be done in order, one at a time, at a high price."""
    listed: dict[str, list[Offer]] = {}
    per_day = -(-lane // days)
    for place in range(needs):
        day, turn = divmod(place % lane, per_day)
        slots = [(day, 36 + turn * (40 // per_day), min(8, 40 // per_day), 2000)]
        slots += [
            (rng.randrange(days), rng.randrange(32, 73), rng.randint(4, 12), rng.randint(500, 2000))
            for _ in range(offers - 1)
        ]
        listed[f"n{place}"] = [
            Offer(
                provider=f"p{place}",
                id=f"o{number}",
                title="Visit",
                price=price * 100,
                currency="INR",
                start=FIRST_DAY + timedelta(days=day) + start * QUARTER,
                end=FIRST_DAY + timedelta(days=day) + (start + length) * QUARTER,
            )
            for number, (day, start, length, price) in enumerate(slots)
        ]
    return posed(listed, [Budget(id="budget", max=needs * 200_000), HOURS, *rules])


def posed(offers: dict[str, list[Offer]], rules: Sequence[Rule], optional: Sequence[str] = ()) -> Problem:
    scenario = Scenario(
        name="benchmark",
        title="Benchmark",
        currency="INR",
        timezone="UTC",
        today=FIRST_DAY.date(),
        needs=tuple(Need(id=need, label=need, optional=need in optional) for need in offers),
    )
    return Problem(scenario, offers, rules=rules)


def _orders(pairs: Sequence[tuple[int, int]]) -> list[Rule]:
    return [Order(id=f"order-{a}-{b}", first=f"n{a}", then=f"n{b}") for a, b in pairs]


def _one_diary(rng: Random, needs: int, offers: int, per_day: int) -> Problem:
    orders = _orders([(place, place + 1) for place in range(0, needs, 5)])
    return _visits(rng, needs, offers, needs // per_day, [NoOverlap(id="diary"), *orders], needs)


def tight(rng: Random, needs: int, offers: int) -> Problem:
    """Five visits in each ten-hour day."""
    return _one_diary(rng, needs, offers, per_day=5)


def loose(rng: Random, needs: int, offers: int) -> Problem:
    """One visit a day."""
    return _one_diary(rng, needs, offers, per_day=1)


def order_chains(rng: Random, needs: int, offers: int) -> Problem:
    """Two chains, each through half of the needs, in one diary."""
    half = needs // 2
    orders = _orders([*pairwise(range(half)), *pairwise(range(half, needs))])
    return _visits(rng, needs, offers, half, [NoOverlap(id="diary"), *orders], needs)


def many_groups(rng: Random, needs: int, offers: int) -> Problem:
    """A separate full day for every five needs."""
    diaries = [
        NoOverlap(id=f"diary-{first}", needs=tuple(f"n{place}" for place in range(first, first + 5)))
        for first in range(0, needs, 5)
    ]
    return _visits(rng, needs, offers, 1, diaries, lane=5)


def capacity(rng: Random, needs: int, offers: int, rate_step: int = 0) -> Problem:
    """One diary, and a person for every five needs. The work fills the team, with 15% overload allowed."""
    problem = _one_diary(rng, needs, offers, per_day=2)
    people = [Resource(id=f"r{number}", label="Person", capacity=100) for number in range(needs // 5)]
    efforts = [rng.choice([10, 15, 20, 25, 30]) for _ in range(needs)]

    def loaded(place: int, offer: Offer) -> Offer:
        if offer.id == "o0":
            return offer.model_copy(update={"loads": {people[place // 5].id: 20}})
        person = rng.randrange(len(people))
        terms = {"loads": {people[person].id: efforts[place]}, "price": offer.price + person * rate_step}
        return offer.model_copy(update=terms)

    return replace(
        problem,
        rules=[*problem.rules, Capacity(id="capacity", max_overload_percent=15)],
        offers={
            need: [loaded(place, offer) for offer in listed]
            for place, (need, listed) in enumerate(problem.offers.items())
        },
        resources={person.id: person for person in people},
    )


def packed_capacity(rng: Random, needs: int, offers: int) -> Problem:
    """People's rates differ, so the best plan fills the cheap ones to the brim: bin packing, in effect."""
    return capacity(rng, needs, offers, rate_step=5_000)


def cheap_is_heavy(rng: Random, needs: int, offers: int) -> Problem:
    """The cheaper an offer, the more work it is, so every person's limit binds: many knapsacks at once."""
    problem = capacity(rng, needs, offers)

    def weighed(offer: Offer) -> Offer:
        effort = 10 + (200_000 - offer.price) // 7_500 + rng.randint(0, 4)
        return (
            offer
            if offer.id == "o0"
            else offer.model_copy(update={"loads": dict.fromkeys(offer.loads, effort)})
        )

    return replace(
        problem, offers={need: list(map(weighed, listed)) for need, listed in problem.offers.items()}
    )


def infeasible(rng: Random, needs: int, offers: int) -> Problem:
    """The tight family with a budget just under its optimum, so that no shortcut proves it."""
    problem = tight(rng, needs, offers)
    cheapest = plan(problem, patience=20).total
    assert cheapest is not None
    return replace(problem, rules=[Budget(id="budget", max=cheapest - 1), *problem.rules[1:]])


FAMILIES: dict[str, Callable[[Random, int, int], Problem]] = {
    "tight": tight,
    "loose": loose,
    "order chains": order_chains,
    "many groups": many_groups,
    "capacity": capacity,
    "packed capacity": packed_capacity,
    "cheap is heavy": cheap_is_heavy,
    "infeasible": infeasible,
}
