import pytest

from shared.tools.paging import OUTPUT_BUDGET, size
from tests.support.stack import eventually
from tests.support.stories import bundled_scenario


def other_offer(workspace, need, proposal_id="A"):
    offers = workspace.ok("list_offers", need=need, proposal_id=proposal_id)["offers"]
    return next(row["offer"] for row in offers if row["verdict"] != "selected")


def offer_in(workspace, need, proposal_id="A"):
    return next(
        row["offer"] for row in workspace.rows("needs", proposal_id=proposal_id) if row["need"] == need
    )


def test_repeats_change_nothing(move):
    calls = [
        ("add_rule", {"rule": {"id": "mine", "kind": "budget", "max": 4900, "soft": True}}),
        ("create_proposal", {}),
        ("simulate_proposal", {}),
        ("request_approval", {}),
        ("discard_proposal", {"proposal_id": "A"}),
        ("lock_need", {"need": "mail", "offer": move.ok("list_offers", need="mail")["offers"][0]["offer"]}),
    ]
    for tool, arguments in calls:
        first = move.ok(tool, **arguments)
        decided = [change for change in move.changes() if change["actor"] == "agent"]
        assert move.ok(tool, **arguments) == first
        assert [change for change in move.changes() if change["actor"] == "agent"] == decided


def test_an_edit_can_be_undone_and_redone_and_shows_who_made_it(move):
    move.ok("create_proposal")
    before, after = offer_in(move, "mail"), other_offer(move, "mail")
    version = move.act("modify_proposal", need="mail", offer=after)["version"]
    assert move.changes()[-1] | {"what": ""} == {
        "version": version,
        "actor": "human",
        "what": "",
        "before": {"mail": before},
        "after": {"mail": after},
    }
    undone = move.call("modify_proposal", history="undo", expected_version=version)
    assert offer_in(move, "mail") == before
    assert (
        move.call("modify_proposal", history="undo", expected_version=version)["error"]["code"]
        == "stale_version"
    )
    move.ok("modify_proposal", history="redo", expected_version=undone["version"])
    assert offer_in(move, "mail") == after


def test_a_real_change_voids_the_approval_and_an_identical_one_does_not(move):
    move.approve(move.ok("create_proposal")["proposal_id"])
    move.ok("modify_proposal", need="mail", offer=offer_in(move, "mail"))
    assert move.phase == "approved"
    move.act("modify_proposal", need="mail", offer=other_offer(move, "mail"))
    refused = move.call("commit_proposal")
    assert "What it covered was changed by hand" in refused["summary"]
    assert sum(move.confirmed().values()) == 0


def test_only_the_person_loosens(move):
    move.ok("create_proposal")
    move.ok("lock_need", need="mail", offer=offer_in(move, "mail"))
    other = other_offer(move, "mail")
    assert move.call("lock_need", need="mail", offer=other)["error"]["code"] == "locked"
    assert move.call("modify_proposal", need="mail", offer=other)["error"]["code"] == "locked"
    for action, arguments in [("unlock_need", {"need": "mail"}), ("remove_rule", {"rule_id": "budget"})]:
        expected = "persons_rule" if action == "remove_rule" else "human_only"
        assert move.call(action, **arguments)["error"]["code"] == expected
        assert move.act(action, **arguments)["ok"]
    move.ok("modify_proposal", need="mail", offer=other)


def test_with_two_drafts_the_agent_must_say_which(move):
    move.ok("create_proposal")
    move.ok("modify_proposal", need="mail", offer=other_offer(move, "mail"))
    assert move.ok("create_proposal")["proposal_id"] == "B"
    assert "A, B" in move.call("request_approval")["error"]["fix"]


def test_the_tour_stops_for_the_person_and_a_double_click_plays_one_step(move):
    approval = [step.call for step in bundled_scenario("move").story].index("approve")
    for step in range(approval):
        assert [move.act("advance_tour", step=step)["data"]["step"] for _ in range(2)] == [step + 1] * 2
    assert move.act("advance_tour", step=approval)["error"]["code"] == "awaiting_person"
    assert move.phase == "awaiting_approval"


@pytest.mark.parametrize("scenario", ["move", "launch-recovery", "trip"])
def test_every_reading_fits_the_output_budget(stack, scenario):
    workspace = stack.open(scenario)
    if scenario == "launch-recovery":
        workspace.act("set_absence", resource="maya")
    workspace.ok("create_proposal")
    calls = [
        (tool, {}) for tool in ("simulate_proposal", "compare_proposals", "explain_tools", "list_conflicts")
    ]
    calls += [("get_changes_since", {"version": version}) for version in range(5)]
    calls += [("list_offers", {"need": need.id}) for need in bundled_scenario(scenario).needs]
    sections = ("needs", "rules", "proposals", "loads", "steps", "risk")
    calls += [("get_workspace", {"section": section, "proposal_id": "A"}) for section in sections]
    for tool, arguments in calls:
        envelope = workspace.call(tool, **arguments)
        assert envelope["ok"]
        assert size(envelope) <= OUTPUT_BUDGET, envelope


def test_a_rejection_lets_go_of_the_holds(move):
    move.ok("create_proposal")
    move.act("reject", fingerprint=move.ok("request_approval")["fingerprint"])
    eventually(lambda: [row["status"] for row in move.ledger("movers")] == ["released"])


def test_a_draft_that_the_person_broke_is_not_sent_for_approval(move):
    move.ok("create_proposal")
    move.act("modify_proposal", need="movers", offer="van-dawn")
    envelope = move.call("get_workspace")
    assert "fails 1 check" in envelope["summary"]
    assert "request_approval" not in envelope["next"]


def test_planning_just_after_a_discard_gives_the_same_plan(move):
    totals = set()
    for _ in range(8):
        proposal = move.ok("create_proposal")
        totals.add(proposal["total"])
        move.ok("request_approval")
        move.ok("discard_proposal", proposal_id=proposal["proposal_id"])
    assert totals == {"₹4,550"}
