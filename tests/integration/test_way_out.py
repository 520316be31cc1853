"""A provider that is gone, with a step unknown, holds up nothing else, and the person can settle the step."""

import pytest

from shared.refusal import Refusal
from shared.tools.dispatch import Caller
from tests.support.receipts import problems, reissued
from tests.support.stack import eventually


@pytest.fixture
def shops(town):
    made = town.shop("van", {"cancel_fee": 300}), town.shop("flat", {}, {"price": 1200})
    town.open("van", "flat")
    return made


def stall(town, shop, tool="confirm_hold", maker="create_proposal", lands=True, **arguments):
    shop.silent_from, shop.does_the_work = tool, lands
    town.start(maker, **arguments)
    town.stalled()


def settle(town, booked, **arguments):
    return town.act("settle_step", **{"need": "van", "booked": booked, "reason": "I rang", **arguments})


def comes_back(town, shop):
    shop.is_away = False

    def has_signed():
        town.wait(minutes=8)
        town.watcher.tick()
        return town.receipt()["settlements"][0]["provider_says_booked"] is not None

    eventually(has_signed)


def test_other_needs_are_changed_and_undone_while_a_step_is_unknown(town, shops):
    van, flat = shops
    stall(town, van)
    assert "can settle it by hand" in town.summary
    assert (town.ok("get_workspace")["total"], town.receipt()["totals"]["total"]) == ("₹10", 1000)
    assert town.call("propose_undo", needs=["van"])["error"]["code"] == "commit_unsettled"
    name = town.ok("create_proposal", start_from="current")["proposal_id"]
    town.ok("modify_proposal", need="flat", offer="flat-2")
    town.approve(name)
    town.commit(name)
    assert (town.settled(), flat.ids) == ("partial", ["flat-2"])
    assert town.carry_out("propose_undo", needs=["flat"]) == "partial"
    assert (flat.ids, town.statuses()["van"]) == ([], "unknown")
    town.receipt()
    van.is_away = False
    eventually(lambda: town.coordinator.driver.drive(town.id).phase == "committed")
    assert (van.ids, town.statuses()["van"]) == (["van-1"], "booked")
    town.receipt()


def test_no_plan_books_beside_an_unknown_step(town):
    van, rival = town.shop("van"), town.shop("rival", {"price": 2000})
    town.open({"id": "van", "provider": ["van", "rival"]})
    stall(town, van)
    town.ok("create_proposal", start_from="current")
    town.ok("modify_proposal", need="van", offer="rival-1")
    assert "is unknown, so nothing may replace" in town.call("request_approval")["error"]["message"]
    assert (
        town.call("set_need", need={"id": "van", "provider": "rival"})["error"]["code"] == "commit_unsettled"
    )
    assert rival.ids == []


def test_settling_takes_what_an_approval_takes_and_a_reason(town, shops):
    assert settle(town, True)["error"]["code"] == "not_unknown"
    stall(town, shops[0])
    assert not town.call("settle_step", need="van", booked=True, reason="I think so")["ok"]
    assert settle(town, True, channel="page")["error"]["code"] == "stronger_approval_required"
    assert settle(town, True, reason=" ")["error"]["code"] == "invalid_input"
    assert settle(town, True, need="flat")["error"]["code"] == "not_unknown"
    assert town.phase == "committing"


def test_a_passkey_signs_exactly_what_is_said(town, shops):
    stall(town, shops[0])
    device = town.enrol_passkey()
    assert settle(town, True)["error"]["code"] == "passkey_required"
    signed = device.get(settle(town, True, channel="page")["data"]["options"])
    assert settle(town, False, channel="page", passkey=signed)["error"]["code"] == "passkey_refused"
    assert settle(town, True, channel="page", passkey=signed)["ok"]
    assert town.receipt()["settlements"][0]["how"] == "passkey"


@pytest.mark.parametrize("lands", [True, False])
def test_a_true_word_is_the_persons_until_the_provider_signs_it(town, shops, lands):
    van, _ = shops
    stall(town, van, lands=lands)
    assert settle(town, lands)["phase"] == ("committed" if lands else "partial")
    receipt = town.receipt()
    assert (
        receipt["settlements"][0].items() >= {"booked": lands, "reason": "I rang", "how": "terminal"}.items()
    )
    assert receipt["setbacks"][0]["settled_by_hand"]
    assert [item["need"] for item in receipt["itinerary"] if item["on_word"]] == ["van"] * lands
    comes_back(town, van)
    assert town.phase == ("committed" if lands else "partial")
    assert not any(item["on_word"] for item in town.receipt()["itinerary"])


def test_a_booking_that_was_never_made_becomes_a_gap(town, shops):
    van, _ = shops
    stall(town, van, lands=False)
    settle(town, True)
    comes_back(town, van)
    assert "settled by hand as booked, but Van has now signed that it is not booked" in town.summary
    assert (town.carry_out("propose_repair"), van.ids) == ("committed", ["van-1"])
    town.receipt()


def test_a_booking_that_turns_up_beside_its_replacement_is_surplus(town):
    van, rival = town.shop("van"), town.shop("rival", {"price": 2000})
    town.open({"id": "van", "provider": ["van", "rival"]})
    stall(town, van)
    settle(town, False)
    assert town.carry_out("propose_repair") == "committed"
    comes_back(town, van)
    assert town.phase == "partial"
    assert "signed the opposite of what was settled by hand" in town.summary
    assert (town.carry_out("propose_repair"), van.ids, rival.ids) == ("committed", [], ["rival-1"])
    town.receipt()


def test_a_booking_that_turns_up_alone_is_raised_until_it_is_accepted(town, shops):
    stall(town, shops[0])
    settle(town, False)
    comes_back(town, shops[0])
    assert "has now signed that it is booked" in town.summary
    assert town.act("keep_as_it_is")["phase"] == "committed"


def test_going_without_a_gone_provider_frees_the_planner(town, shops):
    stall(town, shops[0], lands=False)
    settle(town, False)
    assert town.act("keep_as_it_is")["phase"] == "committed"
    assert town.carry_out("propose_undo") == "committed"
    town.ok("set_need", need={"id": "room", "provider": "flat"})
    assert [step["need"] for step in town.ok("create_proposal")["steps"]] == ["room"]


def test_a_cancel_that_never_landed_gives_its_fee_back(town, shops):
    van, _ = shops
    town.carry_out()
    stall(town, van, "cancel_booking", "propose_undo", lands=False, needs=["van"])
    assert settle(town, False)["phase"] == "committed"
    assert town.receipt()["totals"]["fees"] == 300
    comes_back(town, van)
    assert (town.phase, van.ids, town.receipt()["totals"]["fees"]) == ("partial", ["van-1"], 0)
    assert (town.carry_out("propose_repair"), van.ids) == ("committed", [])


@pytest.mark.parametrize(("forged", "flaw"), [("actor", "Only the person"), ("how", "A click or script")])
def test_the_audit_refuses_a_word_that_is_not_the_persons(town, shops, forged, flaw):
    stall(town, shops[0])
    settle(town, True)
    entries = town.export()["entries"]
    word = next(each for each in entries if each["kind"] == "SettledByHand")
    word |= {"actor": "agent"} if forged == "actor" else {"data": word["data"] | {"how": "page"}}
    assert flaw in problems(reissued(entries, town.coordinator.services.key))[0]


def test_a_disconnected_provider_is_no_different_and_the_workspace_can_then_be_deleted(town, shops):
    services = town.coordinator.services
    town.approve(name := town.ok("create_proposal")["proposal_id"])
    services.directory.disconnect("van")
    town.commit(name)
    town.stalled()
    assert (town.carry_out("propose_undo"), shops[1].ids) == ("partial", [])
    with pytest.raises(Refusal, match="under way"):
        services.workspaces.delete(town.id, Caller("human", "page"))
    assert settle(town, False)["ok"]
    services.workspaces.delete(town.id, Caller("human", "page"))
