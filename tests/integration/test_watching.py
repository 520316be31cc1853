"""What a provider does to a booking after the commit is noticed, told and repaired."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
import urllib3

from coordinator.app.wiring import build
from tests.support.receipts import export, problems
from tests.support.stack import eventually


def slot(town, days, **terms):
    start = town.later(days=days).replace(microsecond=0)
    return {"start": start, "end": start + timedelta(hours=1), **terms}


@pytest.fixture
def van(town):
    shop = town.shop("van", slot(town, 2, cancel_fee=300), slot(town, 3, price=1500))
    town.shop("flat", slot(town, 5))
    town.open("van", "flat", rules=[{"id": "first", "kind": "order", "first": "van", "then": "flat"}])
    assert town.carry_out() == "committed"
    return shop


def nudge(town, **hint):
    return urllib3.request("POST", f"{town.origin}/nudge", json=hint)


def test_a_withdrawal_is_noticed_on_reading_costs_nothing_and_is_repaired(town, van):
    van.withdraw(van.ref)
    town.wait(seconds=31)
    eventually(lambda: "Van has withdrawn “van-1” (van). No fee" in town.summary)
    assert (town.phase, town.statuses()) == ("partial", {"van": "withdrawn", "flat": "booked"})
    assert town.carry_out("propose_repair") == "committed"
    assert town.deeds[2:] == [("book", "van")]
    receipt = town.receipt()
    assert (receipt["totals"]["fees"], receipt["totals"]["total"]) == (0, 2000)
    (setback,) = receipt["setbacks"]
    assert (setback["kind"], setback["recovery"]["approval"]) == ("withdrawn", 2)


def test_a_booking_that_was_simply_deleted_is_withdrawn_too(town, van):
    van.booked.clear()
    town.wait(seconds=31)
    eventually(lambda: town.statuses()["van"] == "withdrawn")
    assert town.receipt()["totals"]["fees"] == 0


def test_looks_that_bring_no_news_are_spaced_out_and_not_journalled(town, van):
    version, checked = town.state.version, town.rows("needs")[0]["checked"]
    assert "get_status" not in van.calls
    town.wait(seconds=31)
    eventually(lambda: town.rows("needs")[0]["checked"] > checked)
    town.watcher.tick()
    assert (van.calls.count("get_status"), town.state.version) == (1, version)


def test_a_tick_loads_no_workspace_whose_bookings_cannot_be_stale_yet(town, van, monkeypatch):
    monkeypatch.setattr("coordinator.app.watcher.FRESH_SECONDS", 600)
    monkeypatch.setattr("coordinator.app.watcher.READER_SECONDS", 1200)
    store, loaded = town.coordinator.store, []
    town.watcher.read(town.coordinator.driver.drive(town.id))  # That leaves no driver running.
    town.watcher.tick()
    load = store.load
    monkeypatch.setattr(store, "load", lambda workspace: loaded.append(workspace) or load(workspace))
    town.watcher.tick()
    assert loaded == []
    town.wait(seconds=601)
    town.watcher.tick()
    eventually(lambda: "get_status" in van.calls)


def test_a_provider_that_is_away_leaves_the_old_time_and_the_booking(town, van):
    checked, van.is_away = town.rows("needs")[0]["checked"], True
    town.wait(seconds=31)
    row = town.rows("needs")[0]
    assert (row["status"], row["checked"]) == ("booked", checked)
    assert "get_status" in van.calls


def test_a_waiting_agent_is_told(town, van):
    with ThreadPoolExecutor() as agent:
        waiting = agent.submit(town.ok, "get_changes_since", version=town.state.version, wait_seconds=20)
        van.withdraw(van.ref)
        town.wait(seconds=31)
        eventually(lambda: town.watcher.tick() or waiting.done())
    assert "Van has withdrawn" in waiting.result()["changes"][0]["what"]


def test_with_no_reader_one_replica_looks_on_the_slow_schedule_until_the_booking_ends(town, van):
    replicas = [build(town.settings, town.now).services.watcher for _ in range(2)]

    def tick(**time):
        town.wait(**time)
        for each in replicas:
            each.tick()
        return van.calls.count("get_status")

    assert (tick(minutes=0), tick(minutes=90)) == (0, 0)
    tick(hours=5)
    eventually(lambda: tick(minutes=0) == 1)
    tick(days=3)
    assert tick(hours=7) == 1
    assert town.phase == "committed"


def test_a_nudge_brings_a_look_at_once_and_is_only_a_hint(town, van):
    ref = van.ref
    assert [nudge(town, provider=name, ref=ref).status for name in ("flat", "nobody")] == [202, 202]
    assert nudge(town, provider="van").status == 400
    assert "get_status" not in van.calls
    for _ in range(10):
        nudge(town, provider="van", ref=ref)
    eventually(lambda: "get_status" in van.calls)
    assert van.calls.count("get_status") <= 2
    assert town.phase == "committed"
    van.withdraw(ref)
    nudge(town, provider="van", ref=ref)
    town.wait(seconds=3)
    eventually(lambda: town.watcher.tick() or town.phase == "partial")


def test_a_withdrawal_after_a_lost_confirm_reply_costs_nothing_and_verifies(town):
    shop = town.shop("van", {"cancel_fee": 300})
    town.open("van")
    shop.silent_from = "confirm_hold"
    town.start()
    town.stalled()
    shop.withdraw(shop.ref)
    shop.is_away = False
    assert town.settled() == "partial"
    receipt = town.receipt()
    assert (receipt["totals"]["fees"], receipt["itinerary"][0]["status"]) == (0, "withdrawn")


def moved(town, shop, days, **terms):
    shop.move(**slot(town, days, **terms))
    town.wait(seconds=31)
    eventually(lambda: "Van has changed" in town.summary)


def test_a_changed_booking_can_be_accepted_and_then_cancelled(town, van):
    moved(town, van, 4)
    assert (town.phase, town.statuses()["van"]) == ("partial", "changed")
    assert town.act("keep_as_it_is")["phase"] == "committed"
    assert town.receipt()["setbacks"][0]["accepted"]
    assert town.carry_out("propose_undo", needs=["van"]) == "committed"
    assert (van.ids, town.receipt()["totals"]["fees"]) == ([], 300)


def test_a_plan_that_keeps_a_changed_booking_accepts_it(town, van):
    moved(town, van, 4)
    assert not town.receipt()["setbacks"][0]["accepted"]
    town.shop("mail", slot(town, 7))
    town.ok("set_need", need={"id": "mail", "provider": "mail"})
    assert town.carry_out() == "committed"
    assert (van.ids, town.receipt()["setbacks"][0]["accepted"]) == (["van-1"], True)


def test_a_changed_booking_shows_what_it_breaks_and_is_replaced(town, van):
    moved(town, van, 6, cancel_fee=0)
    assert "it is now free to cancel. That fails 1 check" in town.summary
    assert town.carry_out("propose_repair") == "committed"
    assert (van.ids, town.receipt()["totals"]["fees"]) == (["van-2"], 0)


def test_a_repair_offers_another_booking_even_if_the_change_breaks_nothing(town, van):
    moved(town, van, 4)
    assert [step["do"] for step in town.ok("propose_repair")["steps"]] == ["book", "cancel"]


def test_a_change_voids_an_approval_that_built_on_the_booking(town, van):
    town.approve(town.ok("propose_undo", needs=["van"])["proposal_id"])
    moved(town, van, 4, cancel_fee=900)
    assert town.call("commit_proposal")["error"]["code"] == "approval_required"
    assert van.ids == ["van-1"]


@pytest.mark.parametrize("fault", ["provider-cancels", "provider-moves"])
def test_a_simulations_fault_strikes_at_once(move, fault):
    assert move.carry_out() == "committed"
    assert move.act("arm_fault", provider="movers", fault=fault)["phase"] == "partial"
    assert move.carry_out("propose_repair") == "committed"
    assert set(move.confirmed().values()) == {1}
    receipt = export(move)
    assert (problems(receipt), receipt["summary"]["totals"]["fees"]) == ([], 0)
