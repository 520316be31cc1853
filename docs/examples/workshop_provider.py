from datetime import timedelta
from pathlib import Path

from workshop import add_job, app, database, free_slots

from providers.kit import Backend, Declined, Offer, SiteConfig, Stock, add_provider


def offers():
    service = {"provider": "workshop", "title": "Bicycle service", "price": 90000, "currency": "INR"}
    for slot, start in free_slots().items():
        yield Stock(Offer(id=slot, start=start, end=start + timedelta(hours=1), **service), units=1)


def book(ref, terms):
    if not add_job(terms.id, customer=ref):
        raise Declined("Someone else has taken that slot.", "sold_out")


def cancel(ref, terms):
    with database() as db:
        db.execute("DELETE FROM jobs WHERE customer = ?", (ref,))


def find(ref):
    with database() as db:
        job = db.execute("SELECT 1 FROM jobs WHERE customer = ?", (ref,)).fetchone()
    return "confirmed" if job else "none"


config = SiteConfig("workshop", origin="http://127.0.0.1:9000", data=Path("planpact-provider"))
add_provider(app, config, "Spoke & Chain", Backend(offers, book, cancel, find, lag_seconds=0))
