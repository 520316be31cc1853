"""Seeded inputs of any size, at the bundled providers."""

from datetime import timedelta
from itertools import pairwise
from random import Random

from shared.models import Json
from shared.sheets import write_csv
from shared.sheets.writer import Value
from shared.times import real_clock

CITIES = ("london", "paris", "delhi", "goa", "bengaluru")


def dinner(name: str, city: str, day: int, people: int = 2) -> Json:
    query = {"item": city, "earliest": f"+{day}d", "latest": f"+{day + 1}d", "quantity": people}
    return {"id": name, "provider": "restaurants", "query": query}


def tour(needs: int, seed: int) -> Json:
    """A hotel, an outing and two dinners in each of several towns."""
    rng, listed = Random(seed), []
    day = rng.randint(30, 60)
    for stop in range(needs // 4):
        city, nights = rng.choice(CITIES), rng.randint(5, 8)
        days = {"earliest": f"+{day}d", "latest": f"+{day + nights}d"}
        listed += [
            dinner(f"dinner-{stop}", city, day + 1),
            dinner(f"supper-{stop}", city, day + 3),
            {"id": f"room-{stop}", "provider": "hotels", "query": {"item": f"{city}-double", **days}},
            {"id": f"outing-{stop}", "provider": "events", "query": {"item": city, **days}},
        ]
        day += nights + 1
    visits = [need["id"] for need in listed if need["provider"] != "hotels"]
    rules = [
        {"id": "cap", "kind": "budget", "max": str(100_000 * needs)},
        {"id": "apart", "kind": "no_overlap", "gap_minutes": 30, "needs": visits},
    ]
    return {"title": "A tour", "currency": "INR", "timezone": "Asia/Kolkata", "needs": listed, "rules": rules}


def quotes(rows: int, seed: int) -> bytes:
    rng = Random(seed)
    sheet: list[list[Value]] = [
        ["supplier", "title", "price", "currency", "date", "start", "end", "timezone"]
    ]
    for row in range(rows):
        day, hour = real_clock().date() + timedelta(rng.randint(30, 90)), rng.randint(9, 18)
        times = f"{hour:02}:00", f"{hour + 1}:30", "Europe/Berlin"
        sheet.append([f"Caterer {row % 40}", f"Menu {row}", rng.randint(500, 3000), "EUR", day, *times])
    return write_csv(sheet)


def process(steps: int, seed: int) -> list[Json]:
    """One step after another, each 50 to 85% busy."""
    rng, names = Random(seed), ["start", *(f"step-{n}" for n in range(steps)), "end"]
    work = [
        {"kind": "action", "min_minutes": 2, "max_minutes": rng.randint(8, 15), "capacity": 2}
        for _ in range(steps)
    ]
    kinds = [{"kind": "start"}, *work, {"kind": "end"}]
    return [
        *(
            {"op": "add_step", "id": name, "name": name, **kind}
            for name, kind in zip(names, kinds, strict=True)
        ),
        *({"op": "connect_steps", "source": a, "target": b} for a, b in pairwise(names)),
        {"op": "set_demand", "arrivals_per_hour": 12},
    ]
