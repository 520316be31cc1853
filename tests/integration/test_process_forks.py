from datetime import timedelta

import pytest

from providers.showcase.process.domain.forks import MAX_FORKS
from tests.support.process_studio import Session


@pytest.fixture
def studio(tmp_path):
    studio = Session(tmp_path)
    studio.agent("fork_process", name="more", purpose="A second manager")
    studio.agent("update_step", fork="more", step="approve", capacity=2)
    studio.agent("simulate_process", fork="more", cases=300)
    return studio


def ask(studio):
    data = studio.agent("request_apply", fork="more")["data"]
    assert data["status"] == "requires_user_action"
    return data["fingerprint"]


def test_a_fork_changes_nothing_until_the_person_applies_it_once(studio):
    compared = studio.agent("compare_fork", fork="more")["data"]
    assert compared["changes"] == ["changed Manager approves (capacity 1 → 2)"]
    assert len(set(compared["figures"]["Slow case (P95)"].values()) - {"not simulated"}) == 2
    fingerprint, asked = ask(studio), studio.version
    assert (ask(studio), studio.version, studio.step("approve")["capacity"]) == (fingerprint, asked, 1)

    first, second = (studio.person("apply_fork", fingerprint=fingerprint) for _ in range(2))
    assert first == second
    assert (studio.step("approve")["capacity"], first["phase"]) == (2, "simulated")
    request, *decision = studio.agent("get_changes_since", version=asked - 1)["data"]["changes"]
    assert (request["actor"], {change["actor"] for change in decision}) == ("agent", {"human"})
    assert "compare_fork" not in studio.tools()
    studio.person("step_history", direction="undo")
    assert studio.step("approve")["capacity"] == 1


def test_a_fork_whose_base_moved_is_stale_and_says_why(studio):
    studio.person("update_step", step="check", capacity=5)
    for tool in ("request_apply", "simulate_process", "lay_out"):
        error = studio.refusal(studio.agent, tool, fork="more")
        assert error["code"] == "stale_fork"
        assert "Check the order (capacity 3 → 5)" in error["message"]
    assert studio.agent("compare_fork", fork="more")["data"]["stale"]
    assert "This fork is stale" in studio.page("fork=more")


def test_dragging_a_step_keeps_the_request_and_survives_the_fork(studio):
    fingerprint = ask(studio)
    studio.person("update_step", step="approve", x=-500)
    assert studio.person("apply_fork", fingerprint=fingerprint)["ok"]
    assert [studio.step("approve")[field] for field in ("x", "capacity")] == [-500, 2]


@pytest.mark.parametrize(
    ("who", "tool", "arguments", "reason"),
    [
        ("agent", "update_step", {"fork": "more", "step": "approve", "capacity": 50}, "the fork"),
        ("agent", "update_step", {"fork": "more", "step": "pay", "x": 900}, "the fork"),
        ("agent", "simulate_process", {"fork": "more", "cases": 100}, "its figures"),
        ("agent", "discard_fork", {"fork": "more"}, "discarded"),
        ("person", "update_step", {"step": "pay", "cost": 1}, "cost 0.80 → 1.00"),
        ("person", "lock_field", {"step": "approve", "field": "capacity"}, "the policies"),
    ],
)
def test_any_change_to_what_was_shown_voids_the_request(studio, who, tool, arguments, reason):
    fingerprint = ask(studio)
    getattr(studio, who)(tool, **arguments)
    assert reason in studio.refusal(studio.person, "apply_fork", fingerprint=fingerprint)["message"]


def test_a_declined_lapsed_or_mistaken_request_applies_nothing(studio):
    fingerprint = ask(studio)
    assert studio.refusal(studio.person, "apply_fork", fingerprint="0" * 64)["code"] == "wrong_fingerprint"
    studio.person("decline_fork", fingerprint=fingerprint)
    assert "rejected" in studio.refusal(studio.person, "apply_fork", fingerprint=fingerprint)["message"]
    ask(studio)
    studio.skipped = timedelta(minutes=16)
    assert "expired" in studio.refusal(studio.person, "apply_fork", fingerprint=fingerprint)["message"]


def test_a_fork_must_run_and_keep_policies_set_after_its_edits(studio):
    studio.agent("disconnect_steps", fork="more", source="pay", target="refunded")
    assert studio.refusal(studio.agent, "request_apply", fork="more")["code"] == "invalid_graph"
    studio.agent("connect_steps", fork="more", source="pay", target="refunded")
    studio.person("lock_field", step="approve", field="capacity")
    assert studio.refusal(studio.agent, "request_apply", fork="more")["code"] == "locked"


def test_a_removed_step_is_still_drawn_in_the_fork(studio):
    studio.agent("delete_step", fork="more", step="declined")
    assert 'class="step end removed"' in studio.page("fork=more")


def test_forks_are_limited(studio):
    assert all(studio.agent("fork_process", name=f"f{n}")["ok"] for n in range(MAX_FORKS - 1))
    assert studio.refusal(studio.agent, "fork_process", name="extra")["code"] == "too_large"


def test_steps_that_a_fork_moves_are_listed(studio):
    studio.agent("update_step", fork="more", step="pay", x=900)
    ask(studio)
    assert "moves Pay the refund" in studio.page()
