import pytest

from tests.support.process_studio import Session, add, connect, demand, disconnect, update


@pytest.fixture
def studio(tmp_path):
    studio = Session(tmp_path)
    assert studio.person("set_policies", approval_above=500)["ok"]
    return studio


@pytest.mark.parametrize("fork", [None, "trial"])
def test_a_shortcut_is_refused_with_its_path_and_the_way_forward_works(studio, fork):
    studio.agent("fork_process", name="trial")
    error = studio.refusal(studio.agent, "connect_steps", source="check", target="pay", up_to=600, fork=fork)
    assert (error["path"], error["min_amount"]) == (["start", "check", "pay"], "500.01")
    assert "Check the order → Pay the refund for amounts up to $500" in error["fix"]
    assert studio.agent("connect_steps", source="check", target="pay", up_to=500, fork=fork)["ok"]


def test_a_batch_is_judged_by_its_result(studio):
    rewire = [
        connect("check", "pay"),
        disconnect("check", "size"),
        add("director", "approval", owner="Finance"),
        connect("check", "director", above=300),
        connect("director", "pay"),
    ]
    assert studio.refusal(studio.agent, "edit_batch", operations=rewire[:3])["code"] == "refund_policy"
    assert studio.agent("edit_batch", operations=rewire)["ok"]


@pytest.mark.parametrize(
    "dodge",
    [
        [update("pay", pays_refund=False), add("decoy", pays_refund=True)],
        [{"op": "delete_step", "step": "pay"}, add("pay"), add("decoy", pays_refund=True)],
        [add("stamp", "approval"), connect("size", "stamp", above=500), connect("stamp", "pay")],
        [update("approve", owner="Bot")],
        [demand(max_amount=500)],
        [demand(currency="INR")],
    ],
)
def test_only_the_person_changes_what_the_proof_is_about(studio, dodge):
    assert studio.refusal(studio.agent, "edit_batch", operations=dodge)["code"] == "refund_policy"
    assert studio.person("edit_batch", operations=dodge)["ok"]


def test_widening_the_range_is_proved_too(studio):
    assert studio.agent("connect_steps", source="check", target="pay", above=800)["ok"]
    assert studio.refusal(studio.agent, "set_demand", max_amount=900)["min_amount"] == "800.01"


def test_a_policy_that_does_not_hold_cannot_be_set(studio):
    assert studio.refusal(studio.person, "set_policies", approval_above=100)["min_amount"] == "100.01"
    assert studio.agent("get_policies")["summary"].startswith("Proved for every amount above $500")


def test_undo_cannot_bring_a_breach_back(studio):
    studio.person("edit_batch", operations=[connect("size", "pay", up_to=9), connect("size", "approve")])
    assert studio.person("set_policies", approval_above=9)["ok"]
    assert studio.refusal(studio.person, "step_history", direction="undo")["code"] == "refund_policy"


def test_a_locked_field_holds_until_the_person_unlocks_it(studio):
    studio.person("lock_field", step="approve", field="duration")
    assert studio.refusal(studio.agent, "update_step", step="approve", max_minutes=9)["code"] == "locked"
    assert studio.refusal(studio.agent, "delete_step", step="approve")["code"] == "locked"
    assert studio.agent("update_step", step="approve", capacity=2)["ok"]
    studio.person("unlock_field", step="approve", field="duration")
    assert studio.agent("update_step", step="approve", max_minutes=9)["ok"]


def test_no_deletion_keeps_every_step_but_those_that_a_fork_added(studio):
    studio.person("set_policies", no_deletion=True)
    studio.agent("fork_process", name="trial")
    for fork in (None, "trial"):
        assert studio.refusal(studio.agent, "delete_step", step="check", fork=fork)["code"] == "no_deletion"
    swap = [{"op": "delete_step", "step": "approve"}, add("approve")]
    assert studio.refusal(studio.agent, "edit_batch", operations=swap)["code"] == "no_deletion"
    studio.agent("edit_batch", fork="trial", operations=[add("note")])
    assert studio.agent("delete_step", fork="trial", step="note")["data"]["changed"]


@pytest.mark.parametrize(
    "action", ["set_policies", "unlock_field", "apply_fork", "decline_fork", "step_history"]
)
def test_the_persons_actions_are_no_tools(studio, action):
    assert action not in studio.tools()
    assert studio.refusal(studio.agent, action)["code"] == "human_only"


def test_a_decoy_cannot_take_the_place_of_the_ends_in_an_unmarked_process(studio):
    studio.person("update_step", step="pay", pays_refund=False)
    raised = connect("size", "approve", above=999), connect("size", "pay", up_to=999)
    dodge = [*raised, add("decoy", after="approve", pays_refund=True)]
    assert studio.refusal(studio.agent, "edit_batch", operations=dodge)["code"] == "refund_policy"


def test_a_locked_cost_keeps_its_currency(studio):
    studio.person("set_policies")
    studio.person("lock_field", step="check", field="cost")
    assert "in USD, is locked" in studio.refusal(studio.agent, "set_demand", currency="INR")["message"]


@pytest.mark.parametrize(("who", "applies"), [("agent", False), ("person", True)])
def test_a_fork_from_before_the_policy_changes_its_subject_only_by_the_persons_hand(studio, who, applies):
    studio.person("set_policies")
    studio.person("fork_process", name="trial")
    getattr(studio, who)("update_step", fork="trial", step="approve", owner="Bot")
    studio.person("set_policies", approval_above=500)
    assert studio.agent("request_apply", fork="trial")["ok"] == applies
