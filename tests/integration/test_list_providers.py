"""From what list_providers says to a booked plan that no file has foreseen."""

import json
import threading
from datetime import date, timedelta

import pytest
from flask import Flask, request

from providers.bundled import PROVIDERS
from providers.kit import Backend, SiteConfig, Stock, add_provider
from shared.tools.paging import size
from tests.support.faulty import Judged
from tests.support.providers import offer, serving
from tests.support.stack import Workspace


def listed(stack, **arguments):
    envelope = stack.agent.call(None, "list_providers", arguments)
    assert envelope["ok"], envelope
    return {row["provider"]: row for row in envelope["data"]["providers"]}


@pytest.fixture
def connected(stack, tmp_path, request):
    """Serves a shop with these offers and connects it. `before` runs ahead of each request."""

    def connect(name, offers, before=lambda: None):
        def make_app(origin):
            app, backend = Flask(name), Backend(offers, print, print, lambda ref: "none")
            add_provider(app, SiteConfig(name, origin, tmp_path / name, stack.origin), name.title(), backend)
            app.before_request(before)
            return app

        server = serving(make_app)
        stack.terminal.act("connect_provider", {"url": server.__enter__()})
        request.addfinalizer(lambda: stack.terminal.act("disconnect_provider", {"provider": name}))
        return server

    return connect


def test_the_overview_names_every_simulation_in_one_short_answer(stack):
    rows, offset = [], 0
    while offset is not None:  # Other tests leave providers connected.
        data = stack.agent.call(None, "list_providers", {"offset": offset})["data"]
        rows, offset = rows + data["providers"], data["next_offset"]
    simulations = [row for row in rows if not row["real"]]
    assert [row["provider"] for row in simulations if row["sells"]] == list(PROVIDERS)
    assert size(simulations) < 2700


def test_a_trip_written_from_the_entries_is_booked_as_asked(stack):
    entries = listed(stack, provider=["flights", "hotels", "restaurants"])
    assert {"delhi-goa", "goa-delhi"} <= {*entries["flights"]["items"]}
    assert "Thai" in entries["restaurants"]["tags"]["cuisine"]
    assert entries["hotels"]["attributes"]["stars"] == {"min": 2, "max": 5}
    assert "phone" in entries["restaurants"]["details"]["optional"]
    out = date.fromisoformat(entries["hotels"]["dates"].split()[-1]) - timedelta(30)
    back = out + timedelta(5)

    def need(name, provider, item, first, last, quantity):
        query = {"item": item, "earliest": str(first), "latest": str(last), "quantity": str(quantity)}
        return {"id": name, "provider": provider, "query": query, "arranged": {"title": ""}, "label": None}

    plan = {
        "title": "Six in Goa",
        "currency": entries["flights"]["currency"],
        "timezone": "Asia/Kolkata",
        "needs": [
            need("out", "flights", "delhi-goa", out, out, 6),
            need("back", "flights", "goa-delhi", back, back, 6),
            need("rooms", "hotels", "goa-double", out, back, 3),
            need("dinner", "restaurants", "goa", out, out, 6),
        ],
        "rules": [
            {"id": "stars", "kind": "limit", "attribute": "stars", "min": 4, "needs": "rooms"},
            {"id": "land", "kind": "order", "first": "out", "then": "dinner", "gap_minutes": 300},
        ],
    }
    opened = stack.agent.call(None, "open_workspace", {"plan": json.dumps(plan), "scenario": ""})
    assert opened["ok"], opened
    trip = Judged(stack, opened["data"]["workspace_id"])
    trip.approved_plan()
    assert trip.call("commit_proposal")["phase"] == "committed"
    trip.assert_promises()
    [rooms] = trip.ledger("hotels")
    assert (rooms["offer"], rooms["status"]) == (f"calangute-double.{out}.5n", "confirmed")
    assert trip.statuses("flights") + trip.statuses("restaurants") == ["confirmed"] * 3


def test_a_workspace_has_the_tool_too_and_counts_from_its_own_today(stack):
    need = {"id": "clean", "provider": "cleaners"}
    plan = {"title": "T", "currency": "INR", "timezone": "UTC", "today": "2031-05-01", "needs": [need]}
    workspace = Workspace(
        stack, stack.agent.call(None, "open_workspace", {"plan": plan})["data"]["workspace_id"]
    )
    entries = workspace.ok("list_providers", provider=["cleaners", "movers"])["providers"]
    assert [each["dates"] for each in entries] == ["2031-05-01 to 2032-05-01"] * 2
    assert "cleaners" in workspace.call("list_providers", provider="cleaner")["error"]["fix"]


def test_a_kit_shop_names_its_items_and_one_that_cannot_is_searched(stack, connected):
    stock = [Stock(offer(provider="bikes", tags={"size": "Large"}, attributes={"gears": 7}), 3, "tandem")]
    servers = [connected("bikes", lambda: stock), connected("boats", lambda query: stock)]
    entries = listed(stack, provider=["bikes", "boats"])
    for entry in entries.values():
        assert (entry["real"], entry["max_quantity"], entry["tags"]) == (True, 3, {"size": ["Large"]})
    assert (entries["bikes"]["items"], entries["boats"].get("items")) == (["tandem"], None)
    assert "may sell more" in entries["boats"]["note"]
    for server in servers:
        server.__exit__(None, None, None)
    assert listed(stack, provider="bikes")["bikes"]["status"] == "down"


def test_a_hung_provider_is_asked_once_and_keeps_nobody_from_the_others(stack, connected):
    wake, asked = threading.Event(), []

    def hang():
        # Its list of bookings is asked for in the background, at a moment of the coordinator's choosing.
        if request.method == "POST" and request.path != "/tools/list_bookings":
            asked.append(request.path)
            wake.wait(30)

    server = connected("sleepy", lambda: [Stock(offer(provider="sleepy"))], hang)
    for _ in range(2):
        rows = listed(stack)
        assert (rows["sleepy"]["status"], rows["electricity"]["currency"]) == ("slow", "INR")
    wake.set()
    assert listed(stack, provider="sleepy")["sleepy"]["currency"] == "INR"
    assert asked == ["/tools/describe_offers"]
    server.__exit__(None, None, None)
