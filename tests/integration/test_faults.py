"""Every named fault, and the recovery from it, on real processes."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from shared.protocol.messages import AT_ONCE, FAULTS
from tests.support.faulty import InProcess, judged, judged_file
from tests.support.stack import eventually

# The statuses of the provider's refs once the commit is over, and what the history says on the way.
HEALED = {
    "hold-expired": (["released", "confirmed"], "internet refused the booking: The hold has lapsed."),
    "error": (["confirmed"], "internet answered the booking: confirmed"),
    "slow": (["confirmed"], "internet answered the booking: confirmed"),
    "rate-limited": (["confirmed"], "internet answered the booking: confirmed"),
    "reply-lost": (["confirmed"], "internet answered the look-up: confirmed"),
    "garbled": (["confirmed"], "unknown outcome. Monsoon Fibre sent an answer that is not JSON."),
    "late": (["released", "confirmed"], "internet answered the release: released"),
}
REPAIRED = {
    "slot-lost": "is sold out",
    "price-changed": "The price changed from ₹1,000 to ₹1,100.",
    "rejected": "The provider declined the booking.",
}
ONE_EACH = {"electricity": 1, "movers": 1, "mail": 1, "internet": 1}


def test_no_fault_is_left_out():
    assert {*HEALED, *REPAIRED, *AT_ONCE, "down", "cancel-fails"} == FAULTS.keys()


@pytest.mark.parametrize("fault", HEALED)
def test_a_passing_fault_heals_under_the_same_approval(stack, fault):
    move, (statuses, told) = judged(stack), HEALED[fault]
    move.fault("internet", fault)
    assert move.carry_out() == "committed"
    assert move.statuses("internet") == statuses
    assert told in move.story()
    move.assert_promises()


@pytest.mark.parametrize("fault", REPAIRED)
def test_a_lasting_fault_is_named_and_repaired_under_a_new_approval(stack, fault):
    move = judged(stack)
    proposal = move.approved_plan()
    move.fault("internet", fault)
    outcome = move.call("commit_proposal", proposal_id=proposal)
    assert outcome["phase"] == "partial"
    assert REPAIRED[fault] in outcome["summary"]
    assert move.confirmed() == {**ONE_EACH, "internet": 0}
    assert move.carry_out("propose_repair") == "committed"
    assert move.confirmed() == ONE_EACH
    move.assert_promises()


def test_while_a_provider_is_down_its_step_is_unknown_and_nothing_may_replace_it(stack):
    move = judged(stack)
    proposal = move.approved_plan()
    move.fault("internet", "down")
    with ThreadPoolExecutor() as agent:
        agent.submit(move.call, "commit_proposal", proposal_id=proposal)
        eventually(lambda: "Whether Internet was booked is unknown" in move.call("get_workspace")["summary"])
        for tool in ("propose_repair", "create_proposal", "request_approval"):
            assert move.call(tool)["error"]["code"] == "commit_unsettled"
        assert move.call("propose_undo", needs=["internet"])["error"]["code"] == "commit_unsettled"
        move.fault("internet", "clear")
    assert move.settled() == "committed"
    assert move.statuses("internet") == ["released", "confirmed"]
    move.assert_promises()


def test_a_repair_that_fails_is_repaired(stack):
    move = judged(stack)
    for maker, fault in (("create_proposal", "slot-lost"), ("propose_repair", "rejected")):
        move.fault("internet", fault)
        assert move.carry_out(maker) == "partial"
    assert move.carry_out("propose_repair") == "committed"
    assert move.confirmed() == ONE_EACH
    move.assert_promises()


def test_a_discarded_proposal_gives_back_its_holds(stack):
    move = judged(stack)
    move.ok("discard_proposal", proposal_id=move.approved_plan())
    move.assert_promises()
    assert [move.statuses(provider) for provider in ONE_EACH] == [["released"]] * 4


def test_an_undo_shows_fees_keeps_what_is_final_and_needs_its_own_approval(stack):
    trip = judged(stack, "trip")
    trip.carry_out()
    undo = trip.ok("propose_undo")
    assert undo["final_and_staying"] == {"flight": "₹76,000"}
    assert next(step for step in undo["steps"] if step["need"] == "transfer")["fee"] == "₹400"
    refused = trip.call("commit_proposal", proposal_id=undo["proposal_id"])
    assert refused["error"]["code"] == "approval_required"
    assert trip.statuses("transfers") == ["confirmed"]
    assert trip.carry_out("propose_undo") == "committed"
    assert [trip.statuses(name) for name in ("flights", "transfers")] == [["confirmed"], ["cancelled"]]
    assert trip.call("propose_undo")["error"]["code"] == "final_booking"
    trip.assert_promises()


def test_a_replacement_that_cannot_be_booked_cancels_nothing(stack):
    trip = trip_without_its_flight(stack)
    trip.fault("transfers", "rejected")
    assert trip.carry_out("propose_repair") == "partial"
    assert trip.statuses("transfers") == ["confirmed", "released"]
    assert trip.statuses("flights")[-1] == "held"
    trip.assert_promises()


def test_a_failed_cancel_leaves_a_surplus_booking_that_the_next_repair_cancels(stack):
    trip = trip_without_its_flight(stack)
    trip.fault("transfers", "cancel-fails")
    assert commit_with_short_mandates(trip, trip.approved_plan("propose_repair")) == "partial"
    assert trip.statuses("transfers") == ["confirmed", "confirmed"]
    assert [step["do"] for step in trip.ok("propose_repair")["steps"]] == ["cancel"]
    assert trip.carry_out("propose_repair") == "committed"
    assert trip.statuses("transfers") == ["cancelled", "confirmed"]
    trip.assert_promises()


def test_a_cancel_that_fails_is_never_shown_as_undone_and_the_others_are(stack):
    move = judged(stack)
    move.carry_out()
    move.fault("movers", "cancel-fails")
    assert commit_with_short_mandates(move, move.approved_plan("propose_undo")) == "partial"
    assert move.confirmed() == {**dict.fromkeys(ONE_EACH, 0), "movers": 1}
    assert "is still booked. The provider declined the cancellation." in move.call("get_workspace")["summary"]
    assert move.carry_out("propose_repair") == "committed"
    assert move.statuses("movers") == ["cancelled"]
    move.assert_promises()


def test_a_repair_cancels_a_booking_that_the_plan_dropped_and_failed_to_cancel(stack):
    plan = judged_file(stack, [{"id": "mail", "provider": "mail", "optional": True}])
    offer = plan.ok("list_offers", need="mail")["offers"][0]["offer"]
    plan.fault("mail", "cancel-fails")
    for edit, outcome in (({"offer": offer}, "committed"), ({"clear": True}, "partial")):
        proposal = plan.ok("create_proposal", start_from="current")["proposal_id"]
        plan.ok("modify_proposal", need="mail", **edit)
        plan.approve(proposal)
        assert commit_with_short_mandates(plan, proposal) == outcome
    assert plan.carry_out("propose_repair") == "committed"
    assert plan.statuses("mail") == ["cancelled"]
    plan.assert_promises()


@pytest.mark.parametrize("fault", ["reply-lost", "garbled", "error"])
def test_a_cancel_with_no_answer_is_settled_at_once(stack, fault):
    move = judged(stack)
    move.carry_out()
    move.fault("movers", fault)
    move.ok("commit_proposal", proposal_id=move.approved_plan("propose_undo"))
    assert move.settled(seconds=10) == "committed"
    assert move.statuses("movers") == ["cancelled"]
    move.assert_promises()


def trip_without_its_flight(stack):
    trip = judged(stack, "trip")
    trip.fault("flights", "slot-lost")
    assert trip.carry_out() == "partial"
    return trip


def commit_with_short_mandates(workspace, proposal):
    """A failed cancel is certain only once its mandate has expired, which a slow clock brings forward."""
    second = InProcess(workspace.stack, workspace.stack.data, workspace.id)
    second.offset = timedelta(seconds=-17)
    second.ok("commit_proposal", proposal_id=proposal)
    return workspace.settled()
