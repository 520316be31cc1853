"""Fees that rise, offers that start, needs that wait for others, and plans that are all or nothing."""

from datetime import timedelta

import pytest

from shared.refusal import Refusal
from tests.support.receipts import problems, reissued
from tests.support.stack import Workspace, eventually


@pytest.fixture
def hotel(town):
    steps = [{"from": town.later(minutes=10), "fee": 400}]
    shop = town.shop("hotel", {"cancel_fees": steps, "final_from": town.later(days=2)}, {"price": 1100})
    town.open("hotel")
    assert town.carry_out() == "committed"
    return shop


def test_the_fee_that_applies_is_shown_approved_and_charged(town, hotel):
    assert town.rows("needs")[0]["terms"].startswith("Free to cancel until")
    town.wait(minutes=11)
    assert town.rows("needs")[0]["terms"].startswith("₹4 to cancel until")
    assert town.ok("propose_undo")["fees"] == "₹4"
    assert (town.carry_out("propose_undo"), hotel.ids) == ("committed", [])
    assert town.receipt()["totals"]["fees"] == 400


def test_an_approval_is_not_overtaken_by_a_higher_fee(town, hotel):
    town.approve(town.ok("propose_undo")["proposal_id"])
    town.wait(minutes=11)
    assert "now costs ₹4" in town.call("commit_proposal")["error"]["message"]
    assert hotel.ids == ["hotel-1"]


def test_a_fee_that_rises_while_the_cancel_is_on_its_way_is_refused(town, hotel):
    town.wait(minutes=9, seconds=50)
    hotel.is_away = True
    town.start("propose_undo")
    town.stalled()
    town.wait(seconds=30)
    hotel.is_away = False
    eventually(lambda: town.wait(seconds=5) or town.coordinator.driver.drive(town.id).phase == "partial")
    assert (hotel.ids, town.receipt()["totals"]["fees"]) == (["hotel-1"], 0)
    assert town.ok("propose_repair")["fees"] == "₹4"


def test_a_booking_that_has_become_final_stays(town, hotel):
    town.wait(days=3)
    assert town.call("propose_undo")["error"]["code"] == "final_booking"
    assert town.receipt()["itinerary"][0]["final"]


def test_the_planner_counts_the_fee_that_applies(town):
    steps = [{"from": town.later(days=1), "fee": 400}]
    shop = town.shop("hotel", {"cancel_fees": steps}, {"price": 800})
    town.open("hotel")
    name = town.ok("create_proposal", start_from="current")["proposal_id"]
    town.ok("modify_proposal", need="hotel", offer="hotel-1")
    town.approve(name)
    town.ok("commit_proposal")
    assert (shop.ids, town.ok("create_proposal")["total"]) == (["hotel-1"], "₹8")
    town.wait(days=2)
    assert town.call("create_proposal")["error"]["code"] == "nothing_to_do"


@pytest.mark.parametrize("stage", ["request_approval", "commit_proposal"])
def test_an_offer_that_starts_meanwhile_is_not_booked(town, stage):
    soon, later = town.later(minutes=5), town.later(days=1)
    shop = town.shop(
        "van", *({"start": s, "end": s + timedelta(hours=1), "price": p} for s, p in [(soon, 1), (later, 2)])
    )
    town.open("van")
    name = town.ok("create_proposal")["proposal_id"]
    if stage == "commit_proposal":
        town.approve(name)
    town.wait(minutes=6)
    assert not town.call(stage, proposal_id=name)["ok"]
    assert "confirm_hold" not in shop.calls
    assert (town.carry_out(), shop.ids) == ("committed", ["van-2"])


def needs_after(**after):
    return [{"id": need, "provider": need, "after": first} for need, first in after.items()]


def test_after_orders_the_calls_and_a_failure_stops_what_follows(town):
    _, _, visa = town.shop("hotel"), town.shop("flight", {"final": True}), town.shop("visa")
    town.open(*needs_after(hotel="flight", flight=["visa"], visa=[]))
    visa.declines = True
    assert (town.carry_out(), town.deeds) == ("partial", [])
    visa.declines = False
    assert town.carry_out("propose_repair") == "committed"
    assert [name for _, name in town.deeds] == ["visa", "flight", "hotel"]
    town.receipt()
    ring = town.call("set_need", need=needs_after(visa="hotel")[0])["error"]["message"]
    assert all(pair in ring for pair in ("visa after hotel", "hotel after flight", "flight after visa"))
    assert town.call("remove_need", need="visa")["error"]["code"] == "still_needed"


@pytest.mark.parametrize(("first", "cause"), [("van", "van after van"), ("vna", "vna")])
def test_an_after_that_cannot_be_met_is_refused_by_name(town, first, cause):
    with pytest.raises(Refusal, match=cause):
        town.open(*needs_after(van=first))


@pytest.fixture
def trip(town):
    shops = town.shop("hotel", {"cancel_fee": 200}), town.shop("car"), town.shop("flight", {"final": True})
    town.open("hotel", "car", "flight")
    return shops


def test_all_or_nothing_cancels_what_it_booked_and_can_be_tried_again(town, trip):
    trip[2].declines = True
    town.start(all_or_nothing=True)
    assert (town.settled(), [each.ids for each in trip]) == ("partial", [[], [], []])
    receipt = town.receipt()
    assert (receipt["totals"]["total"], receipt["approvals"][0]["rolled_back"]) == (200, True)
    trip[2].declines = False
    assert town.carry_out("propose_repair") == "committed"
    assert [len(each.ids) for each in trip] == [1, 1, 1]
    town.receipt()


def test_an_ordinary_approval_cancels_nothing_and_the_audit_knows(town, trip):
    trip[2].declines = True
    assert (town.carry_out(), [len(each.ids) for each in trip]) == ("partial", [1, 1, 0])
    town.carry_out("propose_undo")
    town.start(all_or_nothing=True)
    town.settled()
    entries = town.export()["entries"]
    [each for each in entries if each["kind"] == "ApprovalGranted"][-1]["data"]["all_or_nothing"] = False
    flaws = problems(reissued(entries, town.coordinator.services.key))
    assert "not approved as all or nothing" in flaws[0]


def test_a_final_booking_that_would_stay_is_named_before_and_after(town):
    show, train = town.shop("show", {"final": True}), town.shop("train", {"final": True})
    town.open("show", "train")
    town.ok("create_proposal")
    shown = town.act("show_request", fingerprint=town.ok("request_approval")["fingerprint"])["data"]
    assert shown["all_or_nothing"] == ["Final, and so staying booked even if another fails: show and train."]
    train.declines = True
    town.act("approve", fingerprint=shown["fingerprint"], all_or_nothing=True)
    town.ok("commit_proposal")
    assert (town.settled(), show.ids) == ("partial", ["show-1"])
    assert [each["need"] for each in town.receipt()["troubles"]] == ["show"]


def test_the_passkey_signs_the_choice(town, trip):
    device = town.enrol_passkey()
    town.ok("create_proposal")
    approval = {"fingerprint": town.ok("request_approval")["fingerprint"], "channel": "page"}

    def signed(**choice):
        return device.get(town.act("approve", **approval, **choice)["data"]["options"])

    assert not town.act("approve", **approval, all_or_nothing=True, passkey=signed())["ok"]
    assert town.act("approve", **approval, all_or_nothing=True, passkey=signed(all_or_nothing=True))["ok"]
    assert town.receipt()["approvals"][0]["all_or_nothing"]


def test_a_simulation_charges_the_fee_of_its_scenarios_today(stack):
    """By the real date this stay is long over, and could not be cancelled at all."""
    query = {"item": "goa-double", "earliest": "+20d", "latest": "+22d"}
    plan = {"title": "A stay", "currency": "INR", "timezone": "Asia/Kolkata", "today": "2020-03-01"}
    opened = stack.agent.call(
        None,
        "open_workspace",
        {"plan": plan | {"needs": [{"id": "room", "provider": "hotels", "query": query}]}},
    )
    stay = Workspace(stack, opened["data"]["workspace_id"])
    name = stay.ok("create_proposal", start_from="current")["proposal_id"]
    timed = next(each for each in stay.ok("list_offers", need="room")["offers"] if " until " in each["terms"])
    stay.ok("modify_proposal", need="room", offer=timed["offer"])
    stay.approve(name)
    stay.ok("commit_proposal")
    assert stay.carry_out("propose_undo") == "committed"
    assert [row["status"] for row in stay.ledger("hotels")] == ["cancelled"]
