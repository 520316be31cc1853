"""A restore loses the workspaces that were opened after the copy. Their bookings are not forgotten."""

import shutil
import threading
from datetime import timedelta

import pytest
import urllib3

from providers.kit import tools
from shared.protocol.messages import Ticket
from shared.refusal import Refusal
from tests.support.connectors import a_connected_town
from tests.support.courts import TOKEN, courts_on_a_wire, mapping, standing
from tests.support.providers import KEY, Business, Clock, Customer, gateway_for, offer
from tests.support.stack import sign_in


@pytest.fixture
def town(tmp_path):
    with a_connected_town(tmp_path / "live") as made:
        yield made


def start(town):
    stop = threading.Event()
    stop.set()
    town.coordinator.restored.start(stop)
    for thread in threading.enumerate():
        if thread.name == "restored":
            thread.join()


def copied(town):
    """Returns what starts on the copy."""
    start(town)
    copy = shutil.copytree(town.folder, town.folder.with_name("copy"))
    return lambda: (town.start_from(copy), start(town))


def page(town, path):
    cookie = sign_in(town.at_home("make_link", {}).data["link"])
    return urllib3.request("GET", town.origin + path, headers={"Cookie": cookie}).data.decode()


def lost(town):
    return town.at_home("find_lost", {}).data


def test_only_the_bookings_that_no_workspace_has_are_shown_until_they_are_gone(town):
    van = town.shop("van", {"title": "<b>A van</b>"})
    town.open("van")
    known, restore = town.id, copied(town)
    assert town.run() == "committed"
    adopted = van.ref
    for _ in range(2):
        town.open("van")
        assert town.run() == "committed"
    assert lost(town)["notices"] == []
    restore()

    van.is_away = True
    assert lost(town) == {"notices": [], "silent": ["van"]}
    van.is_away = False
    town.coordinator.services.lost.tick()
    for path in ("/", f"/w/{known}"):
        assert page(town, path).count("here has: “&lt;b&gt;A van") == 2
    assert town.coordinator.services.lost.notices_for("ben", ["van"]) == {}
    first, second = lost(town)["notices"]
    assert {first["booking"]["ref"], second["booking"]["ref"], adopted} == van.booked.keys()

    van.withdraw(first["booking"]["ref"])
    town.at_home("dismiss_lost", {"number": second["number"]})
    assert lost(town)["notices"] == []
    with pytest.raises(Refusal, match="no open notice"):
        town.at_home("dismiss_lost", {"number": second["number"]})


def test_a_copy_from_before_a_rotation_is_told_why_it_gets_no_list(town):
    town.shop("van")
    restore = copied(town)
    town.coordinator.services.key.rotate()
    assert lost(town)["silent"] == []
    restore()
    assert "the key that this provider trusts" in town.at_home("find_lost", {}).summary


def test_a_start_on_a_copy_says_where_later_bookings_cannot_be_found(town):
    with courts_on_a_wire() as (app, wire):
        town.connect(mapping(wire.url, "neither"), COURTS_TOKEN=TOKEN)
        town.need("courts", details={"name": "Ann"})
        restore = copied(town)
        assert town.run() == "committed"
        start(town)
        assert lost(town)["notices"] == []
        restore()
        assert (standing(app), town.state.bookings) == (1, {})
        assert "At courts, no later booking can" in page(town, f"/w/{town.id}")


def test_the_list_comes_in_pages_leaves_out_what_has_ended_and_is_for_the_coordinator_alone(
    tmp_path, monkeypatch
):
    monkeypatch.setattr(tools, "PAGE", 2)
    clock = Clock()
    business = Business(offer(start=clock() + timedelta(hours=1), end=clock() + timedelta(hours=2)), units=9)
    kit = gateway_for(business.backend(), tmp_path, clock)
    for _ in range(3):
        Customer(kit, business.terms).booked()
    Customer(kit, business.terms).booked().cancel()
    Customer(kit, business.terms).holding()
    (audience,) = kit.audiences

    def listed(after=0, key=KEY, **changed):
        claims = {"purpose": "list", "audience": audience, "expires_at": clock() + timedelta(minutes=1)}
        admitted = key.sign(Ticket(**claims | changed))
        return tools.answer(kit, None, "list_bookings", {"ticket": admitted, "after": after})

    first = listed()["data"]
    rest = listed(first["next_after"])["data"]
    assert [each["ref"] for each in first["bookings"] + rest["bookings"]] == business.bookings
    assert "next_after" not in rest
    for wrong in ({"key": kit.key}, {"purpose": "control"}, {"audience": "shop"}, {"expires_at": clock()}):
        assert listed(**wrong)["error"]["code"] == "ticket_invalid"
    clock.advance(hours=3)
    assert listed()["data"]["bookings"] == []
