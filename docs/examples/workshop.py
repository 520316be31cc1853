"""A bicycle workshop's site, as it was before it had heard of Planpact."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta

from flask import Flask

app = Flask(__name__)


@contextmanager
def database() -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect("workshop.db")) as db, db:
        db.execute("CREATE TABLE IF NOT EXISTS jobs (slot TEXT PRIMARY KEY, customer TEXT NOT NULL)")
        yield db


def free_slots() -> dict[str, datetime]:
    today = datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0)
    starts = [today + timedelta(days=day, hours=hour) for day in (1, 2) for hour in (9, 11)]
    with database() as db:
        taken = {slot for (slot,) in db.execute("SELECT slot FROM jobs")}
    return {slot: start for start in starts if (slot := f"{start:%Y%m%d-%H}") not in taken}


def add_job(slot: str, customer: str) -> bool:
    """Whether the slot is now this customer's."""
    with database() as db:
        db.execute("INSERT OR IGNORE INTO jobs VALUES (?, ?)", (slot, customer))
        return db.execute("SELECT customer FROM jobs WHERE slot = ?", (slot,)).fetchone() == (customer,)


@app.get("/")
def home() -> dict[str, list[str]]:
    return {"free": list(free_slots())}


@app.post("/walk-in/<slot>")
def walk_in(slot: str) -> dict[str, bool]:
    return {"booked": slot in free_slots() and add_job(slot, "walk-in")}
