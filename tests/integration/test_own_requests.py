"""An agent opens a plan of its own, and changes its needs before and after a commit."""

import json
import tomllib
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import pytest

from tests.support.requests import assert_receipt_verifies, opened, page_of, shown, try_open
from tests.support.stack import Workspace, eventually

MOVERS = {"id": "movers", "label": "Movers", "provider": "movers"}
MAIL = {"id": "mail", "label": "Mail", "provider": "mail"}
TICKETS = {"id": "tickets", "provider": "events", "query": {"quantity": 2}}


def statuses(workspace, provider):
    return sorted(row["status"] for row in workspace.ledger(provider) if row["status"] != "released")


def test_a_plan_needs_only_needs_and_its_rules_are_the_agents_own(stack):
    envelope = try_open(stack, MOVERS, MAIL, rules=[{"id": "cap", "kind": "budget", "max": 1}])
    assert (envelope["data"]["currency"], envelope["data"]["timezone"]) == ("INR", "Asia/Kolkata")
    plan = Workspace(stack, envelope["data"]["workspace_id"])
    assert plan.call("create_proposal")["error"]["code"] == "impossible"
    plan.ok("remove_rule", rule_id="cap")
    assert plan.carry_out() == "committed"
    assert plan.confirmed(["movers", "mail"]) == {"movers": 1, "mail": 1}


def test_an_agent_cannot_remove_a_rule_of_the_persons(move):
    assert move.call("remove_rule", rule_id="budget")["error"]["code"] == "persons_rule"
    assert "budget" in [row["id"] for row in move.rows("rules")]


@pytest.mark.parametrize(
    ("plan", "named"),
    [
        ({"needs": [{"id": "a", "provider": "nobody"}]}, "'nobody'"),
        ({"needs": [{"id": "a", "provider": "../movers"}]}, "needs[a].provider"),
        ({"needs": [MOVERS], "story": [{"say": "Go", "by": "person", "call": "approve"}]}, "story"),
        ({"needs": [{**MOVERS, "query": {"earliest": "soon"}}]}, "needs[movers].query.earliest"),
        ({"needs": [{**MOVERS, "id": f"n{n}"} for n in range(201)]}, "200"),
        (
            {"needs": [{"id": "a", "offers": [{"id": "x", "price": 1, "provider": "movers"}]}, MOVERS]},
            "is both a provider",
        ),
        ({"needs": [MOVERS, TICKETS]}, "Asia/Kolkata and Europe/London"),
    ],
)
def test_a_bad_plan_names_its_fault_and_opens_nothing(stack, plan, named):
    before = stack.terminal.act("list_workspaces", {"limit": 1000})["workspaces"]
    refused = stack.agent.call(None, "open_workspace", {"plan": plan})
    assert named in json.dumps(refused["error"])
    assert len(stack.terminal.act("list_workspaces", {"limit": 1000})["workspaces"]) == len(before)


def test_the_same_plan_again_is_the_same_workspace_or_names_the_one_that_booked_it(stack):
    details = {"notes": uuid4().hex}
    first = opened(stack, MOVERS, details=details)
    assert opened(stack, MOVERS, details=details, title="Reworded").id == first.id
    first.carry_out()
    assert try_open(stack, MOVERS, details=details)["data"]["same_plan_as"] == first.id


def test_an_added_need_is_booked_beside_what_stands(stack, tmp_path):
    plan = opened(stack, MOVERS)
    plan.carry_out()
    added = plan.call("set_need", need=MAIL)
    assert added["next"][0] == "create_proposal"
    assert plan.call("set_need", need=MAIL)["version"] == added["version"]
    request = shown(plan)
    assert [(step["do"], step["need"]) for step in request["steps"]] == [("book", "mail"), ("keep", "movers")]
    assert "Need added: Mail: at Pigeon Post" in request["changes"]
    assert statuses(plan, "mail") == ["held"]
    assert plan.carry_out() == "committed"
    assert statuses(plan, "movers") == statuses(plan, "mail") == ["confirmed"]
    assert_receipt_verifies(plan, tmp_path)


@pytest.mark.parametrize("maker", ["create_proposal", "propose_repair"])
def test_only_the_booking_that_no_longer_fits_is_replaced(stack, maker, tmp_path):
    ride = {"id": "ride", "provider": "transfers"}
    plan = opened(stack, ride, {"id": "room", "provider": "hotels", "query": {"item": "double"}})
    plan.carry_out()
    changed = plan.ok(
        "set_need", need={"id": "room", "provider": "hotels", "query": {"item": "double", "quantity": 2}}
    )
    assert "fee" in changed["still_booked_until_approved"][0]
    assert "no longer fits" in plan.call("get_workspace")["summary"]
    page_of(plan)
    assert statuses(plan, "hotels") == ["confirmed"]
    assert plan.carry_out(maker) == "committed"
    assert statuses(plan, "hotels") == ["cancelled", "confirmed"]
    assert statuses(plan, "transfers") == ["confirmed"]
    assert_receipt_verifies(plan, tmp_path)


def test_a_booking_that_still_fits_stays_and_so_does_one_whose_need_is_put_back(stack):
    plan = opened(stack, MOVERS, MAIL)
    plan.carry_out()
    assert plan.ok("set_need", need={**MOVERS, "query": {"latest": "+60d"}})["keeps"]
    assert "keeps" not in plan.ok("set_need", need={**MOVERS, "query": {"earliest": "+50d"}})
    plan.ok("remove_need", need="movers")
    assert plan.phase == "partial"
    assert plan.ok("set_need", need=MOVERS)["keeps"]
    assert plan.phase == "committed"
    assert statuses(plan, "movers") == ["confirmed"]


def test_a_removed_needs_booking_stands_until_its_cancellation_is_approved(move, tmp_path):
    move.carry_out()
    total = move.ok("get_workspace")["total"]
    assert move.ok("remove_need", need="internet")["rules_that_name_it"] == ["power-first"]
    assert move.ok("get_workspace")["total"] == total
    assert {"need": "internet", "status": "surplus"}.items() <= move.rows("needs")[-1].items()
    assert "Internet" in page_of(move)
    request = shown(move, "propose_repair")
    assert [step["need"] for step in request["steps"] if step["do"] != "keep"] == ["internet"]
    assert statuses(move, "internet") == ["confirmed"]
    assert_receipt_verifies(move, tmp_path)


def test_the_first_approval_shows_how_an_agent_got_round_a_rule_of_the_persons(move, tmp_path):
    move.ok("remove_need", need="electricity")
    changes = shown(move)["changes"]
    assert changes[0] == "Need removed: Electricity: at Deccan Spark"
    assert "Electricity (removed) ends before Internet starts" in changes[1]
    assert changes[0] in page_of(move)
    assert move.carry_out() == "committed"
    move.ok("remove_need", need="mail")
    assert move.carry_out("propose_repair") == "committed"
    assert move.confirmed() == {"electricity": 0, "movers": 1, "mail": 0, "internet": 1}
    assert_receipt_verifies(move, tmp_path)


def test_any_edit_of_a_need_voids_the_approval_and_a_locked_need_cannot_be_edited(stack):
    plan = opened(stack, MOVERS, MAIL)
    plan.approve(plan.ok("create_proposal")["proposal_id"])
    plan.ok("set_need", need={**MAIL, "label": "Post"})
    assert plan.call("commit_proposal")["error"]["code"] == "approval_required"
    plan.ok("lock_need", need="movers", offer=plan.ok("list_offers", need="movers")["offers"][0]["offer"])
    assert plan.call("remove_need", need="movers")["error"]["code"] == "locked"
    assert plan.call("set_need", need={**MOVERS, "optional": True})["error"]["code"] == "locked"


def test_a_need_cannot_be_edited_in_mid_commit_nor_outgrow_a_final_booking(stack):
    trip = stack.open("trip")
    trip.approve(trip.ok("create_proposal")["proposal_id"])
    trip.fault("hotels", "slow")
    with ThreadPoolExecutor() as pool:
        pool.submit(trip.ok, "commit_proposal")
        eventually(lambda: trip.phase == "committing")
        assert trip.call("remove_need", need="transfer")["error"]["code"] == "commit_unsettled"
    assert trip.settled() == "committed"
    three = {"id": "flight", "provider": "flights", "query": {"quantity": 3}}
    assert trip.call("set_need", need=three)["error"]["code"] == "final_booking"
    assert trip.call("remove_need", need="flight")["error"]["code"] == "final_booking"


def test_rules_can_refer_to_a_need_that_is_already_arranged(stack, tmp_path):
    keys = {"id": "keys", "arranged": {"start": "+7d 09:00", "end": "+7d 13:00"}}
    plan = opened(
        stack, keys, MOVERS, rules=[{"id": "in", "kind": "order", "first": "keys", "then": "movers"}]
    )
    verdicts = [row["verdict"] for row in plan.ok("list_offers", need="movers")["offers"]]
    assert any("before keys ends" in verdict for verdict in verdicts)
    assert [step["need"] for step in shown(plan)["steps"] if step["do"] == "book"] == ["movers"]
    page_of(plan)
    assert plan.carry_out() == "committed"
    page_of(plan)
    assert_receipt_verifies(plan, tmp_path)


@pytest.mark.parametrize("scenario", ["move", "trip", "launch-recovery"])
def test_a_saved_workspace_opens_to_the_same_plan(stack, scenario, tmp_path):
    first = stack.open(scenario)
    first.ok(
        "set_need",
        need={"id": "call", "label": 'A "call"', "arranged": {"start": "+2d 11:00", "end": "+2d 12:00"}},
    )
    first.ok("set_details", details={"name": "Ása \\ O'Neil"})
    if scenario == "move":
        first.ok("remove_need", need="electricity")
    saved = page_of(first, "/scenario.toml")
    assert ("power-first named a need that was removed" in saved) == (scenario == "move")
    upload = {"filename": "saved.toml", "content": b64encode(saved.encode()).decode()}
    second = Workspace(stack, stack.terminal.act("open_file", upload)["workspace_id"])
    assert tomllib.loads(page_of(second, "/scenario.toml")) == tomllib.loads(saved)
    if scenario == "launch-recovery":
        for each in (first, second):
            each.act("set_absence", resource="maya")
    plans = [
        each.rows("needs", proposal_id=each.ok("create_proposal")["proposal_id"]) for each in (first, second)
    ]
    assert plans[0] == plans[1]


def test_the_terminal_saves_a_workspace_and_overwrites_nothing(move, tmp_path):
    path = tmp_path / "plan.toml"
    assert move.stack.cli("save", move.id, path).returncode == 0
    assert path.read_text() == page_of(move, "/scenario.toml")
    assert "File exists.\nGive another name" in move.stack.cli("save", move.id, path).stderr


def test_a_replacement_says_when_the_old_booking_holds_the_stock(stack):
    query = {"item": "goa-double", "earliest": "+34d", "latest": "+37d", "quantity": 4}
    rooms = {"id": "rooms", "provider": "hotels", "query": query}
    plan = opened(stack, rooms)
    assert plan.carry_out() == "committed"
    plan.ok("set_need", need=rooms | {"query": query | {"quantity": 5}})
    assert 'aria-label="Undo: rooms"' in page_of(plan)
    repair = plan.call("propose_repair")
    assert "keeping every booking but rooms" in repair["summary"]
    (note,) = repair["data"]["notes"]
    assert "cannot be had for 5 while your booking for 4 stands" in note
    assert note in page_of(plan)
    plan.ok("discard_proposal", proposal_id=repair["data"]["proposal_id"])
    plan.act("keep_as_it_is", needs=["rooms"])
    page = page_of(plan)
    assert ">Cancel it<" in page
    assert "Left out by choice: rooms" not in page
    assert [step["do"] for step in plan.ok("propose_repair")["steps"]] == ["cancel"]
