"""A seeded holiday that uses the everyday rules: three stays, nine dinners and eighteen outings."""

from datetime import time, timedelta
from random import Random

from benchmarks.planning_families import FIRST_DAY, QUARTER, posed
from coordinator.domain import rules
from coordinator.domain.problem import Problem
from shared.protocol.offers import Offer, Place

DAYS, OFFERS = 12, 200
STAYS, DINNERS, OUTINGS = (
    tuple(f"{kind}{number}" for number in range(count))
    for kind, count in (("stay", 3), ("dinner", 9), ("outing", 18))
)
EXTRAS = OUTINGS[-6:]
TAGS = {"stay": ("chain", 8), "dinner": ("cuisine", 14), "outing": ("theme", 20)}


def holiday(rng: Random, travel_kmh: float | None = None) -> Problem:
    # A city about 11 km across.
    places = [Place(name=f"Place {n}", lat=rng.uniform(0, 0.1), lon=rng.uniform(0, 0.1)) for n in range(60)]
    offers = {
        need: [_offer(rng, need, number, places) for number in range(OFFERS)]
        for need in (*STAYS, *DINNERS, *OUTINGS)
    }
    calls = [FIRST_DAY + timedelta(days=day, hours=11) for day in range(1, DAYS, 3)]
    asked = [
        rules.Budget(id="budget", max=6_000_000),
        rules.Budget(id="food", max=900_000, needs=DINNERS),
        rules.Same(id="one-chain", tag="chain", needs=STAYS),
        rules.Limit(id="stars", attribute="stars", min=3, each=True, needs=STAYS),
        rules.Match(id="diet", tag="cuisine", none_of=("cuisine0", "cuisine1"), needs=DINNERS),
        rules.Different(id="variety", tag="cuisine", needs=DINNERS),
        rules.Different(id="one-a-day", by="day", needs=DINNERS),
        rules.Cover(id="musts", tag="theme", values=tuple(f"theme{n}" for n in range(6)), needs=OUTINGS),
        rules.Count(id="extras", min=3, max=4, needs=EXTRAS),
        rules.Same(id="day-out", by="day", needs=OUTINGS[:3]),
        rules.Near(id="walkable", max_km=3, needs=OUTINGS[:3]),
        rules.During(id="close-by", need=OUTINGS[3], within=STAYS[1]),
        rules.Earliest(id="landed", at=FIRST_DAY + timedelta(hours=14), needs=OUTINGS),
        rules.DailyWindow(
            id="weekdays", not_before=time(9), weekdays=("mon", "tue", "wed", "thu"), needs=OUTINGS
        ),
        rules.Busy(id="calls", spans=[{"start": at, "end": at + 6 * QUARTER} for at in calls], needs=OUTINGS),
        rules.NoOverlap(id="diary", gap_minutes=15, travel_kmh=travel_kmh, needs=(*DINNERS, *OUTINGS)),
    ]
    return posed(offers, asked, EXTRAS)


def _offer(rng: Random, need: str, number: int, places: list[Place]) -> Offer:
    kind = need.rstrip("0123456789")
    tag, values = TAGS[kind]
    day, stars = rng.randrange(DAYS), rng.randint(1, 5)
    start, length = (
        (rng.randrange(72, 84), 6) if kind == "dinner" else (rng.randrange(32, 68), rng.randint(4, 12))
    )
    price = rng.randint(500, 2000)
    if kind == "stay":
        day, start, length = STAYS.index(need) * DAYS // 3, 60, 4 * 96 - 16
        price = 3 * price + 1000 * stars
    begins = FIRST_DAY + timedelta(days=day) + start * QUARTER
    return Offer(
        provider=f"{kind}-{rng.randrange(3)}",
        id=f"{need}-{number}",
        title=kind,
        price=100 * price,
        currency="INR",
        start=begins,
        end=begins + length * QUARTER,
        cancel_fee=rng.choice([0, 0, 20 * price, 50 * price]),
        attributes={"stars": stars} if kind == "stay" else {},
        tags={tag: (f"{tag}{rng.randrange(values)}",)},
        place=rng.choice(places),
    )
