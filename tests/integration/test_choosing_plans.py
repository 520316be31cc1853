"""Several plans, other rules tried out, and ways out of an impasse."""

import pytest

from shared.tools.paging import OUTPUT_BUDGET, size


def decisions(workspace):
    return [change for change in workspace.changes() if change["actor"] != "system"]


@pytest.mark.parametrize("scenario", ["move", "trip"])
def test_a_choice_is_short_and_each_plan_can_be_booked(stack, scenario):
    workspace = stack.open(scenario)
    answer = workspace.call("create_proposal", count=5)
    plans = answer["data"]["proposals"]
    assert size(answer) <= OUTPUT_BUDGET
    assert len({plan["title"] for plan in plans}) == len(plans) > 1
    assert plans[0]["offers"]
    assert all(plan["differs"] for plan in plans[1:])
    before = decisions(workspace)
    assert workspace.ok("create_proposal", count=5)["proposals"] == plans
    assert decisions(workspace) == before
    workspace.ok("request_approval", proposal_id=plans[-1]["proposal_id"])


def test_more_money_that_buys_nothing_is_said_to_and_changes_nothing(stack):
    trip = stack.open("trip")
    before = decisions(trip)
    answer = trip.call("create_proposal", what_if=[{"id": "budget", "max": "500,000"}], count=5)
    assert "gains nothing" in answer["summary"]
    assert answer["data"]["then"]["total"] == answer["data"]["now"]["total"]
    assert any("possible_now" not in plan for plan in answer["data"]["other_plans"])
    assert size(answer) <= OUTPUT_BUDGET
    assert decisions(trip) == before


def test_an_impossible_supposition_leaves_no_impasse(move):
    before = move.changes()
    data = move.ok("create_proposal", what_if={"kind": "budget", "max": 100})
    assert data["then"] == "infeasible"
    assert data["ways_out"] == [f"a budget of {data['now']['total']} would do"]
    assert move.changes() == before


def test_aims_and_suppositions_combine(stack):
    trip = stack.open("trip")
    free = trip.ok("create_proposal", optimise=["most:stars"], what_if=[{"id": "budget", "drop": True}])
    assert free["then"]["title"] == "Highest stars"
    cheapest = trip.ok("create_proposal", optimise=["cost"])
    assert free["then"]["total"] != cheapest["total"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"what_if": [{"id": "budgte", "max": 1}]}, 'Did you mean "budget"?'),
        ({"what_if": [{"id": "budget", "max": "lots"}]}, "max"),
        ({"what_if": [{"max": 1}]}, "an id, a kind or both"),
        ({"optimise": ["most:star"]}, 'Did you mean "stars"?'),
        ({"optimise": ["nicest"]}, "most:ATTRIBUTE"),
        ({"count": 6}, "count"),
        ({"count": 2, "start_from": "current"}, "start_from"),
    ],
)
def test_a_mistake_is_named(stack, arguments, words):
    error = stack.open("trip").call("create_proposal", **arguments)["error"]
    assert error["code"] == "invalid_input"
    assert words in error["message"] + error["fix"]


def test_only_the_person_takes_a_way_out_and_takes_it_whole(move):
    move.act("set_rule", rule={"id": "budget", "kind": "budget", "max": 100})
    move.act("set_rule", rule={"id": "soon", "kind": "deadline", "at": "2020-01-01"})
    assert "would do together" in move.call("create_proposal")["error"]["fix"]
    way = {"rules": [{"id": "budget", "kind": "budget", "max": 9000}], "remove": ["soon"]}
    before = decisions(move)
    assert move.call("relax", **way)["error"]["code"] == "human_only"
    assert move.act("relax", **way, unlock=["nobody"])["error"]["code"] == "unknown_target"
    assert decisions(move) == before
    assert move.act("relax", **way)["ok"]
    move.ok("create_proposal")


def test_after_a_commit_the_choice_is_among_other_plans(move):
    move.carry_out()
    answer = move.call("create_proposal", count=3)
    assert answer["summary"].startswith("What is booked is still the best plan")
    assert len(answer["data"]["proposals"]) == 2
    assert "gains nothing" in move.call("create_proposal", what_if={"id": "budget", "drop": True})["summary"]


def test_a_supposition_advises_only_what_was_not_tried(stack):
    more = [{"id": "budget", "max": "500,000"}]
    answer = stack.open("move").call("create_proposal", what_if=more, optimise=["cost"])
    assert "Add `count` to see" in answer["summary"]
