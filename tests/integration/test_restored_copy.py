"""A coordinator that is put back from a plain copy of its folder books nothing twice, and says so."""

import json
import shutil

import pytest

from coordinator.accounts.keys import journal_key
from coordinator.receipt.document import issue
from coordinator.receipt.verifying import verify
from coordinator.scenario_file import read_scenario
from shared.tools.dispatch import Caller
from tests.support.faulty import InProcess, stand_in
from tests.support.stack import eventually

ONE_EACH = {"electricity": 1, "movers": 1, "mail": 1, "internet": 1}


@pytest.fixture
def move(stack, tmp_path):
    return InProcess(stack, tmp_path / "live")


@pytest.fixture
def copy(move, tmp_path):
    """Call it to copy the folder, and call what that returns to start on the copy."""

    def take():
        move.drive()
        shutil.copytree(tmp_path / "live", tmp_path / "copy")
        return lambda **addresses: InProcess(move.stack, tmp_path / "copy", move.id, **addresses)

    return take


def state_of(move):
    return move.coordinator.store.load(move.id)


def verdict(move, **expected):
    journal = move.coordinator.store.journal
    return verify(issue(journal.read(move.id), journal_key(journal)).model_dump_json().encode(), expected)


def assert_agrees_with_ledgers(move):
    booked = {(each.offer.provider, each.offer.id) for each in state_of(move).bookings.values()}
    assert booked == {(name, row["offer"]) for name in ONE_EACH for row in move.ledger(name, "confirmed")}
    assert verdict(move).problems == ()


@pytest.mark.parametrize("moment", ["opened", "proposed", "held", "approved"])
def test_bookings_made_after_the_copy_are_adopted(move, copy, moment):
    steps = {
        "opened": lambda: None,
        "proposed": lambda: move.ok("create_proposal"),
        "held": lambda: move.ok("request_approval"),
        "approved": lambda: move.approve("A"),
        "committed": lambda: move.ok("commit_proposal"),
    }
    for name, step in steps.items():
        step()
        if name == moment:
            restore = copy()
    assert move.settled() == "committed"

    restored = restore()
    for tool in ("commit_proposal", "request_approval", "create_proposal"):
        assert not restored.call(tool)["ok"]
    assert restored.phase == "committed"
    assert restored.confirmed() == ONE_EACH
    assert "adopted" in restored.call("get_workspace")["summary"]
    assert "adopted" in restored.call("get_receipt")["summary"]
    assert_agrees_with_ledgers(restored)
    assert "approval is lost" in str(verdict(restored, passkey={"any"}).problems)

    assert restored.carry_out("propose_undo") == "committed"
    assert sum(restored.confirmed().values()) == 0
    assert verdict(restored).ok


def test_a_start_on_a_copy_adopts_without_being_asked(move, copy):
    restore = copy()
    move.fault("internet", "price-changed")
    assert move.carry_out() == "partial"
    assert move.carry_out("propose_repair") == "committed"
    restored = restore()
    stop = restored.coordinator.start_background()
    eventually(lambda: len(state_of(restored).bookings) == 4)
    stop.set()
    assert_agrees_with_ledgers(restored)
    assert restored.ok("get_receipt")["total"] == move.ok("get_receipt")["total"]


def test_what_the_lost_commit_failed_to_book_can_be_repaired(move, copy):
    restore = copy()
    move.fault("internet", "slot-lost")
    assert move.carry_out() == "partial"
    restored = restore()
    assert restored.carry_out() == "committed"
    assert restored.confirmed() == ONE_EACH
    assert_agrees_with_ledgers(restored)


def test_lost_holds_are_released_and_a_lost_undo_keeps_its_fees(move, copy):
    restore = copy()
    move.carry_out()
    move.carry_out("propose_undo")
    move.ok("create_proposal")
    move.ok("request_approval")
    restored = restore()
    assert restored.carry_out() == "committed"
    assert restored.statuses("movers") == ["cancelled", "released", "confirmed"]
    assert state_of(restored).fees_paid == state_of(move).fees_paid > 0
    assert_agrees_with_ledgers(restored)


def test_another_offer_is_not_booked_beside_one_that_the_first_look_missed(stack, move, copy, monkeypatch):
    move.ok("create_proposal")
    restore = copy()
    move.ok("modify_proposal", need="movers", offer="van-express")
    move.approve("A")
    move.ok("commit_proposal")
    assert move.settled() == "committed"
    restored = restore()
    monkeypatch.setattr(restored.coordinator.services.reader, "_reconcile", lambda state: state)
    assert "booked already" in restored.call("request_approval")["summary"]
    eventually(lambda: len(state_of(restored).bookings) == 4)
    assert [row["offer"] for row in restored.ledger("movers")] == ["van-express"]
    assert_agrees_with_ledgers(restored)


def test_a_provider_that_was_silent_at_the_start_is_asked_again(stack, move, copy):
    restore = copy()
    move.carry_out()
    with stand_in(stack.layout.site("internet").address) as internet:
        internet.spoil = lambda: [b"HTTP/1.0 503 Down\r\n\r\n"]
        restored = restore(internet=internet.url)
        assert not restored.call("create_proposal")["ok"]
        assert len(state_of(restored).bookings) == 3
        internet.spoil = None
        eventually(lambda: restored.ok("list_conflicts") and len(state_of(restored).bookings) == 4)
        assert_agrees_with_ledgers(restored)


def test_a_lost_change_leaves_the_new_booking_and_not_the_old(move, copy):
    move.carry_out()
    restore = copy()
    proposal = move.ok("create_proposal", start_from="current")["proposal_id"]
    move.ok("modify_proposal", need="movers", offer="van-express")
    move.approve(proposal)
    move.ok("commit_proposal")
    assert move.settled() == "committed"
    restored = restore()
    restored.call("create_proposal")
    assert state_of(restored).bookings["movers"].offer.id == "van-express"
    assert not state_of(restored).surplus
    assert_agrees_with_ledgers(restored)


def test_a_commit_that_the_copy_caught_half_way_does_not_redo_its_repair(stack, move, tmp_path):
    def copy_before_any_call(state):
        if state.is_committing and not (tmp_path / "copy").exists():
            shutil.copytree(tmp_path / "live", tmp_path / "copy")

    move.approved_plan()
    move.fault("internet", "slot-lost")
    move.coordinator.store.changed.connect(copy_before_any_call)
    move.ok("commit_proposal")
    assert move.settled() == "partial"
    assert move.carry_out("propose_repair") == "committed"
    restored = InProcess(stack, tmp_path / "copy", move.id)
    assert state_of(restored).is_committing
    stop = restored.coordinator.start_background()
    assert restored.settled() == "committed"
    stop.set()
    assert restored.confirmed() == ONE_EACH
    assert_agrees_with_ledgers(restored)


def test_a_booking_at_one_provider_keeps_its_competitor_from_being_booked(stack, move, tmp_path):
    need = {"id": "visit", "provider": ["mail", "internet"]}
    plan = {"title": "Either", "currency": "INR", "timezone": "UTC", "needs": [need]}
    file = read_scenario(json.dumps(plan).encode(), "either.json")
    move.id = move.coordinator.services.workspaces.open(file, Caller("human", "scripted")).id
    move.ok("create_proposal")
    shutil.copytree(tmp_path / "live", tmp_path / "copy")
    assert state_of(move).proposals["A"].choices["visit"].provider == "mail"
    move.ok("modify_proposal", need="visit", offer="fibre-afternoon")
    move.approve("A")
    move.ok("commit_proposal")
    assert move.settled() == "committed"
    restored = InProcess(stack, tmp_path / "copy", move.id)
    assert not restored.call("request_approval")["ok"]
    assert restored.statuses("mail") == []
    assert_agrees_with_ledgers(restored)
