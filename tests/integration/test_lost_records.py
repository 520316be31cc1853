"""A provider or a journal that has lost its records: nothing reads as booked, free or stuck that is not."""

import sqlite3
from contextlib import closing

import pytest

from coordinator.app.wiring import build
from coordinator.domain.effects import changing_outcomes, looks
from coordinator.domain.situation import Situation
from tests.support.stack import eventually


@pytest.fixture
def van(town):
    shop = town.shop("van", {"cancel_fee": 300}, {"price": 1500})
    town.open("van")
    return shop


def forget(town, shop):
    """The kit keeps its key and loses its rows."""
    with closing(sqlite3.connect(town.folder / shop.name / "provider.db")) as db, db:
        db.execute("DELETE FROM reservations")
    shop.restart()


def look(town):
    state, coordinator = town.state, town.coordinator
    found = [coordinator.driver.perform(state, each) for each in looks(state, town.now())]
    return coordinator.store.change(town.id, "system", lambda now: changing_outcomes(now, found))


def restart_from(town, version):
    with town.coordinator.store.journal.db.transaction() as db:
        db.execute("DELETE FROM entries WHERE stream = ? AND seq > ?", (town.id, version))
        db.execute("UPDATE streams SET version = ?, wake_at = NULL WHERE id = ?", (version, town.id))
    town.coordinator = build(town.settings, town.now)
    return town.coordinator.services.reader.try_refresh(town.state, [])


def test_a_booking_that_its_provider_has_never_heard_of_is_unknown_and_then_withdrawn(town, van):
    assert town.carry_out() == "committed"
    van.booked.clear()
    forget(town, van)
    (trouble,) = Situation(look(town)).troubles
    assert (trouble.kind, trouble.cause) == (
        "booking_unknown",
        "The provider no longer knows of this booking.",
    )
    eventually(lambda: town.statuses() == {"van": "withdrawn"})
    assert town.carry_out("propose_repair") == "committed"
    assert town.receipt()["totals"]["fees"] == 0


def test_such_a_booking_can_be_settled_by_hand_if_the_provider_then_goes(town, van):
    assert town.carry_out() == "committed"
    van.booked.clear()
    forget(town, van)
    van.silent_from, van.does_the_work = "release_hold", False
    look(town)
    assert town.act("settle_step", need="van", booked=False, reason="I rang")["ok"]
    assert (town.phase, town.state.doubts, town.receipt()["totals"]["total"]) == ("partial", [], 0)


def test_a_paid_cancel_that_the_journal_lost_keeps_its_fee(town, van):
    assert town.carry_out() == "committed"
    version = town.state.version
    assert town.carry_out("propose_undo") == "committed"
    assert restart_from(town, version).fees_paid == 300
    assert "for a fee of ₹3" in town.summary
    assert town.receipt()["totals"]["fees"] == 300


def test_a_lost_booking_that_was_withdrawn_has_still_used_its_approval(town, van):
    town.ok("create_proposal")
    assert town.act("approve", fingerprint=town.ok("request_approval")["fingerprint"])["ok"]
    version = town.state.version
    town.commit("A")
    assert town.settled() == "committed"
    van.withdraw(van.ref)
    assert restart_from(town, version).approval.status == "void"
    assert town.call("commit_proposal")["summary"].endswith("to have been booked already.")
    assert town.deeds == [("book", "van")]


def test_a_booking_is_found_behind_refs_that_both_sides_have_lost(town, van):
    version, van.declines = town.state.version, True
    assert town.carry_out() == "partial"
    van.declines = False
    assert town.carry_out("propose_repair") == "committed"
    forget(town, van)
    assert restart_from(town, version).bookings["van"].ref == van.ref


def test_none_from_a_provider_that_could_not_check_does_not_end_the_search(town, van):
    version, find = town.state.version, van.find
    assert town.carry_out() == "committed"
    van.find = lambda ref: find(ref) if van.declines else 1 / 0
    forget(town, van)
    assert not restart_from(town, version).bookings
    van.declines = True
    eventually(lambda: town.coordinator.services.reader.try_refresh(town.state, []).bookings)


def test_a_second_booking_that_is_final_holds_up_no_proposal(town):
    van, flat = town.shop("van", {"final": True}), town.shop("flat")
    rival = town.shop("rival", {"price": 1500})
    town.open({"id": "van", "provider": ["van", "rival"]}, "flat")
    van.silent_from = "confirm_hold"
    town.start()
    town.stalled()
    assert town.act("settle_step", need="van", booked=False, reason="I rang")["ok"]
    assert town.carry_out("propose_repair") == "committed"
    van.is_away = False
    assert [each.offer.id for each in look(town).surplus] == ["van-1"]
    assert not Situation(town.state).can_repair
    town.carry_out("propose_undo", needs=["flat"])
    assert (flat.ids, van.ids, rival.ids) == ([], ["van-1"], ["rival-1"])
