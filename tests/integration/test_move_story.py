import pytest

PROVIDERS = ["electricity", "movers", "mail", "internet"]
ONE_EACH = dict.fromkeys(PROVIDERS, 1)


def test_a_lost_slot_is_repaired_under_a_new_approval(move):
    assert any("overlap" in row["problem"] for row in move.ok("list_conflicts")["conflicts"])
    first = move.ok("create_proposal")["proposal_id"]
    assert "commit_proposal" not in move.tools()
    assert move.call("commit_proposal", proposal_id=first)["error"]["code"] == "approval_required"
    old_fingerprint = move.approve(first)
    assert "commit_proposal" in move.tools()

    move.fault("internet", "slot-lost")
    assert move.call("commit_proposal", proposal_id=first)["phase"] == "partial"
    assert move.confirmed() == {**ONE_EACH, "internet": 0}
    kept = {provider: move.ledger(provider) for provider in PROVIDERS[:3]}

    assert move.call("create_proposal")["error"]["code"] == "repair_first"
    repair = move.ok("propose_repair")
    reasons = " ".join(row["why"] for row in repair["rejected"])
    assert "overlaps" in reasons
    assert "budget" in reasons
    assert (
        move.call("commit_proposal", proposal_id=repair["proposal_id"])["error"]["code"]
        == "approval_required"
    )
    move.ok("request_approval", proposal_id=repair["proposal_id"])
    assert move.act("approve", fingerprint=old_fingerprint)["error"]["code"] == "wrong_fingerprint"
    move.approve(repair["proposal_id"])
    assert move.call("commit_proposal", proposal_id=repair["proposal_id"])["phase"] == "committed"

    assert move.confirmed() == ONE_EACH
    assert {provider: move.ledger(provider) for provider in kept} == kept
    assert move.ok("commit_proposal", proposal_id=first)["status"] == "partial"
    assert move.confirmed() == ONE_EACH


@pytest.mark.parametrize("provider", PROVIDERS[:3])
def test_the_fault_can_be_at_any_provider(move, provider):
    move.fault(provider, "slot-lost")
    assert move.carry_out() == "partial"
    assert move.carry_out("propose_repair") == "committed"
    assert move.confirmed() == ONE_EACH


def test_ten_runs_give_the_same_figures(stack):
    def run():
        move = stack.open()
        move.fault("internet", "slot-lost")
        move.carry_out()
        move.carry_out("propose_repair")
        data = move.ok("get_workspace")
        for row in data["needs"]:  # A code and a time are each run's own.
            assert row.pop("confirmation")
            assert row.pop("checked")
        return {name: value for name, value in data.items() if name != "page"}

    first, *others = (run() for _ in range(10))
    assert others == [first] * 9
