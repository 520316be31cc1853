"""The OCTO connector, judged by the supplier's own records."""

from datetime import UTC, datetime, timedelta
from functools import partial

import pytest

from shared.refusal import Refusal
from tests.support.connectors import FAULTS, books_exactly_once
from tests.support.octo import TOKEN, create_app, standing
from tests.support.providers import serving
from tests.support.wire import wire_to

DAY = str(datetime.now(UTC).date() + timedelta(days=5))
ANN = {"name": "Ann van Dam", "email": "ann@example.org"}


@pytest.fixture
def tours():
    app = create_app()
    with serving(lambda origin: app) as url, wire_to(url) as wire:
        yield app, wire


def connect(town, wire, token=TOKEN, **changes):
    table = {"kind": "octo", "name": "tours", "url": wire.url, "token_env": "TOKEN", "lag_seconds": 0.3}
    return town.connect(table | changes, TOKEN=token)


def opened(town, wire, **query):
    connect(town, wire)
    town.need("tours", query={"item": "boat", "earliest": DAY, "latest": DAY, **query}, details=ANN)


def offers(town):
    return {each.terms.title: each.terms for each in town.state.listings["tours"]}


def test_it_passes_check_provider(town, tours):
    app, wire = tours
    assert connect(town, wire, days_ahead=2, products=["Boat #1"]).data["guarantee"] == "held"
    town.check_provider("tours")
    assert app.bookings and standing(app) == 0


@pytest.mark.parametrize("fault", FAULTS)
def test_it_books_exactly_once(town, tours, fault):
    app, wire = tours
    opened(town, wire, quantity=2)
    books_exactly_once(town, wire, fault, book="/confirm", cancel="/cancel", standing=partial(standing, app))
    [booking] = app.bookings.values()
    assert (len(booking["unitItems"]), booking["contact"]["fullName"]) == (2, ANN["name"])


def test_a_repeated_hold_is_looked_up(town, tours):
    app, wire = tours
    opened(town, wire)
    wire.on_next("^POST /bookings/ ", lambda deliver: deliver() and deliver())
    assert (town.run(), len(app.bookings), standing(app)) == ("committed", 1, 1)
    assert town.receipt()["itinerary"][0]["confirmation"] == "T100"


def test_a_booking_that_a_late_confirm_revives_is_cancelled_again_even_after_a_restart(town, tours):
    app, wire = tours
    opened(town, wire)
    wire.delay("/confirm")
    assert town.run() == "committed"
    town.host.tidy()
    assert standing(app) == 1
    town.run("propose_undo")
    town.restart_connectors()
    wire.delayed.pop()()
    assert standing(app) == 1
    town.host.tidy()
    assert standing(app) == 0


def test_a_hold_that_the_supplier_dropped_is_never_confirmed(town, tours):
    app, wire = tours
    opened(town, wire)
    town.approve(name := town.ok("create_proposal")["proposal_id"])
    next(iter(app.bookings.values()))["status"] = "CANCELLED"
    town.commit(name)
    assert (town.settled(), wire.count("/confirm"), standing(app)) == ("partial", 0, 0)


def test_a_hold_at_another_price_is_given_back(town, tours):
    app, wire = tours
    opened(town, wire)
    app.surcharge = 1000
    town.ok("create_proposal")
    assert "another price" in town.call("request_approval")["error"]["message"]
    assert (len(app.bookings), standing(app)) == (1, 0)


def test_only_adult_tickets_are_offered_unless_another_is_asked_for(town, tours):
    opened(town, tours[1], item=None, quantity=3)
    found = offers(town)
    assert {title: each.price for title, each in found.items()} == {
        "Boat, Adult": 7500,
        "Museum, Adult": 7500,
    }
    museum = found["Museum, Adult"]
    assert "10:00–17:00" in museum.when("UTC")
    assert museum.final_from == museum.end - timedelta(hours=1)
    opened(town, tours[1], item="boat-senior")
    assert offers(town)["Boat, Senior"].price == 1500


def test_a_wrong_file_fails_at_connect_naming_the_key(town, tours):
    wire = tours[1]
    wrong = {"token_env": {"token": "x"}, "url": {"url": wire.url + "/v9"}, "products": {"products": ["Bus"]}}
    for key, change in wrong.items():
        with pytest.raises(Refusal, match=f": {key}: "):
            connect(town, wire, **change)
