"""Seeded problems that mix every kind of rule and are small enough to solve by trying everything."""

from datetime import UTC, date, datetime, time, timedelta
from itertools import product

from coordinator.domain import rules
from coordinator.domain.problem import Problem
from coordinator.domain.scenario import Need, Scenario
from shared.protocol.offers import Offer, Place, Resource
from shared.spans import BusyTimes, Span

MORNING = datetime(2027, 3, 5, 3, 30, tzinfo=UTC)  # 09:00 on a Friday in the scenario's zone.
FRIDAY = date(2027, 3, 5)
CUISINES = ["Thai", "thai", "Cafe", "Greek"]
PLACES = [
    Place(name=f"P{n}", lat=12.9 + north, lon=77.6 + east)
    for n, (north, east) in enumerate([(0, 0), (0, 0.05), (0.1, 0.1), (0.6, 0)])
]


def random_problem(rng):
    names = ["a", "b", "c", "d"][: rng.randint(2, 4)]
    offers = {need: [_offer(rng, need, number) for number in range(rng.randint(1, 4))] for need in names}
    if rng.random() < 0.3:
        offers["b"].append(offers["a"][0])
    needs = tuple(Need(id=name, label=name.upper(), optional=rng.random() < 0.25) for name in names)
    scenario = Scenario(
        name="random",
        title="Random",
        currency="INR",
        timezone="Asia/Kolkata",
        today=FRIDAY,
        already_spent=rng.choice([0, 3]),
        needs=needs,
    )
    locked = [need for need in names if rng.random() < 0.12]
    return Problem(
        scenario,
        offers,
        rules=[random_rule(rng, names, f"r{number}") for number in range(rng.randint(1, 5))],
        stock={offers["a"][0].key: rng.choice([0, 1, 1, 2])} if rng.random() < 0.4 else {},
        resources={resource.id: resource for resource in _resources(rng)},
        locks={need: rng.choice([None, *(offer.key for offer in offers[need] * 2)]) for need in locked},
        surplus=[("b", offers["b"][0])] if rng.random() < 0.2 else (),
        fees_paid=rng.choice([0, 2]),
    )


def every_plan(problem):
    """Includes plans that leave out a required need; the checks must refuse those."""
    for offers in product(*([None, *listed] for listed in problem.offers.values())):
        yield {need: offer for need, offer in zip(problem.offers, offers, strict=True) if offer}


def _resources(rng):
    for name in ("ann", "bo", "cy"):
        skills = tuple(skill for skill in ("qa", "web") if rng.random() < 0.7)
        capacity = rng.choice([0, 7, 10, 10, 10])
        yield Resource(id=name, label=name, capacity=capacity, skills=skills, absent=rng.random() < 0.15)
    yield Resource(id="pool", label="Pool", capacity=0, person=False, skills=("qa",))


def _offer(rng, need, number):
    start = MORNING + timedelta(hours=rng.choice([0, 1, 2, 3, 4, 5, 14, 15, 24, 25]))
    times = {"start": start, "end": start + timedelta(hours=rng.choice([0, 1, 1, 2, 3]))}
    carriers = ["ann", "bo", "cy", "ann", "bo", "pool", "unheard-of"]
    return Offer(
        provider=need if rng.random() < 0.6 else "mall",
        id=f"{need}{number}",
        title=f"Offer {number}",
        price=rng.randint(0, 9),
        currency="INR",
        final=rng.random() < 0.2,
        cancel_fee=rng.randint(0, 3),
        standing=number == 0 and rng.random() < 0.3,
        loads={rng.choice(carriers): rng.randint(0, 9) for _ in range(rng.randint(0, 2))},
        supplies={rng.choice(carriers): rng.randint(1, 9)} if rng.random() < 0.3 else {},
        skill=rng.choice([None, "qa", "web"]),
        attributes={"fuss": rng.randint(-2, 4)} if rng.random() < 0.7 else {},
        tags={"cuisine": rng.sample(CUISINES, rng.choice([1, 1, 2]))} if rng.random() < 0.9 else {},
        place=rng.choice(PLACES) if rng.random() < 0.9 else None,
        end_place=rng.choice(PLACES) if rng.random() < 0.3 else None,
        **(times if rng.random() < 0.85 else {}),
    )


def random_rule(rng, names, rule_id):
    some = tuple(rng.sample(names, rng.choice([0, 0, 1, 2])))
    first, then = rng.sample(names, 2)
    gap = rng.choice([0, 0, 60, 90])
    low, high = rng.choice([(None, 2), (1, None), (0, 3)])
    opens, shuts = rng.choice([(time(10), None), (None, time(13)), (time(10), time(14))])
    night = rng.choice([(time(23), time(1)), (time(11), time(0)), (time(12), time(10)), (None, None)])
    respect = rng.choice(
        [{"tag": "cuisine"}, {"tag": "Cuisine"}, {"by": "day"}, {"by": "provider"}, {"by": "offer"}]
    )
    several = tuple(rng.sample(names, rng.choice([0, 2, len(names)])))
    hour = MORNING + timedelta(hours=rng.randint(0, 5))
    busy = (Span(start=hour, end=hour + timedelta(hours=1)),)
    calendar = BusyTimes(
        known=Span(start=MORNING - timedelta(hours=9), end=MORNING + timedelta(hours=25)), spans=busy
    )
    kind, fields = rng.choice(
        [
            (rules.Budget, {"max": rng.randint(5, 25)}),
            (rules.DailyWindow, {"not_before": opens, "not_after": shuts, "needs": some}),
            (rules.NoOverlap, {"gap_minutes": gap, "needs": some}),
            (rules.Order, {"first": first, "then": then, "gap_minutes": gap}),
            (rules.Order, {"first": first, "then": then, "gap_minutes": gap, "max_gap_minutes": gap + 60}),
            (rules.Deadline, {"at": MORNING + timedelta(hours=rng.randint(3, 8)), "needs": some}),
            (rules.Limit, {"attribute": "fuss", "min": low, "max": high, "each": gap > 0, "needs": some}),
            (rules.Capacity, {"max_overload_percent": rng.choice([0, 15, 50])}),
            (rules.Capacity, {"resources": ("ann", "pool")}),
            (rules.Skills, {}),
            (rules.Budget, {"max": rng.randint(2, 12), "needs": (first, then)}),
            (
                rules.DailyWindow,
                {"not_before": night[0], "not_after": night[1], "weekdays": ("fri",), "needs": some},
            ),
            (
                rules.NoOverlap,
                {"gap_minutes": gap // 3, "travel_kmh": rng.choice([4.5, 30]), "needs": several},
            ),
            (rules.During, {"need": first, "within": then}),
            (rules.Earliest, {"at": hour, "needs": some}),
            (rules.Busy, rng.choice([{"spans": busy}, {"calendar": calendar}]) | {"needs": some}),
            (
                rules.Match,
                {"tag": "cuisine", rng.choice(["any_of", "none_of"]): ("THAI", "Sushi"), "needs": some},
            ),
            (rules.Same, respect | {"needs": several}),
            (rules.Different, respect | {"needs": several}),
            (rules.Cover, {"tag": "cuisine", "values": ("thai", "Greek"), "needs": several}),
            (rules.Near, {"max_km": rng.choice([0, 6, 16.5]), "needs": several}),
            (rules.Count, {"min": low, "max": high and high - 1, "needs": several}),
            (
                rules.DeliveryDate,
                {
                    "planned": FRIDAY + timedelta(days=rng.randint(-1, 2)),
                    "by": FRIDAY + timedelta(days=rng.randint(0, 5)),
                    "slips_above": rng.choice([50, 100]),
                    "points_per_day": rng.choice([5, 20]),
                },
            ),
        ]
    )
    return kind(id=rule_id, soft=rng.random() < 0.2, **fields)
