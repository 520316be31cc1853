"""Paths on which the product once said something untrue.

Each runs twice: as it is, and with its fix taken out, to show that a walk's checks would notice.
"""

from random import Random

import pytest

from coordinator.app import drafts, planning
from coordinator.domain import evaluation, proposing
from coordinator.domain.events import committing
from coordinator.domain.situation import Situation
from coordinator.domain.workspace import intents_of
from coordinator.scenario_file.names import KnownNames
from tests.walk.claims import minor, says_nothing_is_wrong

pytestmark = pytest.mark.slow


def booked(walk, scenario="move"):
    walker = walk(scenario)
    walker.agent("create_proposal")
    assert walker.carry_out()["phase"] == "committed"
    return walker


def half_booked(walk):
    walker = walk("move")
    walker.agent("create_proposal")
    walker.person("arm_fault", provider="internet", fault="slot-lost")
    assert walker.carry_out()["phase"] == "partial"
    return walker


def changed(walker, need, offer, fault=None):
    walker.agent("create_proposal", start_from="current")
    walker.agent("modify_proposal", need=need, offer=offer)
    if fault:
        walker.person("arm_fault", provider=need, fault=fault)
        walker.carry_out()
    return walker


def wrong(walker):
    return walker.page.select_one("#wrong").text


def a_misspelt_rule(walk):
    walk("trip").mistype_a_rule(Random(0))


def a_failed_change_is_tried_again(walk):
    move = changed(booked(walk), "internet", "fibre-next-day", "rejected")
    assert move.press_main()["ok"]
    assert move.carry_out()["phase"] == "committed"
    assert move.truth.booked_needs()["internet"].offer == "fibre-next-day"


def a_failed_cancel_counts_in_full(walk):
    move = changed(booked(walk), "movers", "van-express", "cancel-fails")
    assert move.truth.ledgers().total == 730_000
    assert move.press_main()["ok"]
    move.carry_out()
    assert move.truth.ledgers().total == 495_000


def an_undo_leaves_another_failure_in_view(walk):
    move = half_booked(walk)
    move.agent("propose_undo", needs=["mail"])
    move.carry_out()
    assert "Internet was not booked" in wrong(move)
    move.press_main()
    move.carry_out()
    assert move.truth.booked_needs().keys() == {"electricity", "movers", "internet"}
    assert says_nothing_is_wrong(move.page)


def an_undo_is_no_cleared_draft(walk):
    move = booked(walk)
    move.agent("create_proposal", start_from="current")
    move.agent("modify_proposal", need="mail", clear=True)
    assert move.agent("propose_undo", needs=["mail"])["data"]["proposal_id"] == "C"


def a_final_booking_refunds_nothing(walk):
    trip = changed(booked(walk, "trip"), "flight", "air-flex")
    assert minor(trip.workspace.ok("modify_proposal", need="flight", offer="air-flex")["refund"]) == 0


def the_list_shows_a_failure_under_a_draft(walk):
    half_booked(walk).agent("propose_repair")


def the_page_shows_what_the_agent_was_told(walk):
    move = walk("move")
    move.person("set_rule", rule={"id": "budget", "kind": "budget", "max": "3000"})
    assert move.agent("create_proposal")["error"]["code"] == "impossible"
    assert move.press_main()["ok"]
    assert move.agent("create_proposal")["ok"]


def _keeping_every_booking(repair):
    return lambda problem, intended, unwanted: repair(problem, intended)


def _whatever_its_kind(state, kind, choices):
    return next((each for each in state.fresh_proposals if each.choices == choices), None)


def _at_its_cancel_fee(state, booking, cancel=evaluation._cancel):
    return cancel(state, booking).model_copy(update={"fee": booking.offer.cancel_fee})


def _by_phase(situation):
    return "draft" if situation.state.phase == "draft" else _OVERVIEW(situation)


_OVERVIEW = Situation.overview.fget

# For each path: what to put back, and the check that must then fail.
REVERSALS = {
    a_misspelt_rule: ((KnownNames, "check_rule", lambda *_: None), "rule: checks nothing"),
    a_failed_change_is_tried_again: (
        (planning.planner, "repair", _keeping_every_booking(planning.planner.repair)),
        "main button: always refuses",
    ),
    a_failed_cancel_counts_in_full: (
        (Situation, "problem_now", property(lambda situation: situation.problem)),
        "get_workspace: total",
    ),
    an_undo_leaves_another_failure_in_view: (
        (committing, "intents_of", lambda state, plan, kind: intents_of(state, plan, "plan")),
        "get_workspace: troubles",
    ),
    an_undo_is_no_cleared_draft: ((proposing, "same_proposal", _whatever_its_kind), "undo: something other"),
    a_final_booking_refunds_nothing: (
        (evaluation, "_cancel", _at_its_cancel_fee),
        "proposal: its steps do not add up",
    ),
    the_list_shows_a_failure_under_a_draft: (
        (Situation, "overview", property(_by_phase)),
        "list: hides a failure",
    ),
    the_page_shows_what_the_agent_was_told: (
        (drafts, "record_impasse", lambda *_: None),
        "page: hides an impossibility",
    ),
}


@pytest.mark.parametrize("path", REVERSALS)
def test_every_claim_on_the_path_is_true(walk, path):
    path(walk)


@pytest.mark.parametrize("path", REVERSALS)
@pytest.mark.slow
def test_without_its_fix_a_check_fails(walk, path, monkeypatch):
    reversal, complaint = REVERSALS[path]
    monkeypatch.setattr(*reversal)
    with pytest.raises(AssertionError, match=complaint):
        path(walk)


def test_a_failed_change_that_cannot_be_retried_is_kept(walk):
    move = changed(booked(walk), "internet", "fibre-next-day", "slot-lost")
    assert "“Afternoon installation” is still booked" in wrong(move)
    move.offers("internet")
    while not says_nothing_is_wrong(move.page):
        assert len(move.trail) < 14 and move.press_main()
    assert (move.workspace.phase, move.truth.ledgers().total) == ("committed", 455_000)


def test_an_accepted_gap_reads_as_the_persons_choice(walk):
    move = half_booked(walk)
    assert move.agent("keep_as_it_is")["error"]["code"] == "human_only"
    assert "Left out by choice: Internet" in move.person("keep_as_it_is")["summary"]
    assert says_nothing_is_wrong(move.page)
    assert {"need": "Internet", "status": "Left out by choice"} in move.workspace.ok("get_receipt")[
        "itinerary"
    ]
    assert [step["need"] for step in move.agent("create_proposal")["data"]["steps"]] == ["internet"]


def test_undoing_a_recovery_brings_its_cause_back_into_view(walk):
    launch = walk("launch-recovery")
    launch.person("set_absence", resource="lena")
    launch.agent("create_proposal")
    launch.carry_out()
    launch.agent("propose_undo")
    launch.carry_out()
    assert "Lena" in wrong(launch)
    assert launch.press_main()["ok"]


def test_the_receipt_gives_both_prices(walk):
    move = walk("move")
    move.agent("create_proposal")
    move.person("arm_fault", provider="internet", fault="price-changed")
    move.carry_out()
    new_price = move.agent("propose_repair")["data"]["steps"][0]["price"]
    [setback] = move.workspace.ok("get_receipt", section="setbacks")["setbacks"]
    assert f"from ₹1,000 to {new_price}" in setback["failure"]
