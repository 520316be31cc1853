import pytest

from benchmarks.crashes import campaign
from coordinator.app.wiring import workspace_store
from coordinator.domain import approving
from shared.times import real_clock
from tests.support.faulty import InProcess, stand_in


@pytest.mark.slow
def test_a_commit_finishes_by_itself_after_kill_9():
    crashes = list(campaign(range(2, 5)))
    assert {crash.victim == "coordinator" for crash in crashes} == {True, False}
    assert any(crash.mid_commit for crash in crashes)
    assert [crash.violations for crash in crashes] == [[]] * 3


def test_an_agent_that_retries_after_a_crash_gets_the_commit_that_had_begun(stack, tmp_path):
    move = InProcess(stack, tmp_path)
    proposal = move.approved_plan()
    # A store with no driver: the approval is used up, and the process gets no further.
    dying = workspace_store(move.audit.journal, move.coordinator.services.key, real_clock)
    dying.change(move.id, "agent", lambda state: approving.start_commit(state, proposal, real_clock()))
    assert not any(move.confirmed().values())

    restarted = InProcess(stack, tmp_path, move.id)
    stop = restarted.coordinator.start_background()
    assert restarted.ok("commit_proposal", proposal_id=proposal)["status"] == "committed"
    stop.set()
    assert move.story().count("Started to commit") == 1
    move.assert_promises()


def test_a_full_disk_sends_no_call_and_loses_no_approval(stack, tmp_path):
    with stand_in(stack.layout.site("internet").address) as internet:
        move = InProcess(stack, tmp_path, internet=internet.url)
        proposal = move.approved_plan()
        db = move.coordinator.store.journal.db
        db.rows("PRAGMA max_page_count = 1")  # SQLite raises this to the present size.
        internet.calls.clear()

        refusal = move.call("commit_proposal", proposal_id=proposal)["error"]
        assert refusal["code"] == "storage_failed"
        assert "disk is full" in refusal["message"]
        assert move.drive().phase == "approved"
        assert internet.calls == []
        assert not any(move.confirmed().values())

        db.rows("PRAGMA max_page_count = 100000")
        assert move.ok("commit_proposal", proposal_id=proposal)["status"] == "committed"
        move.assert_promises()
