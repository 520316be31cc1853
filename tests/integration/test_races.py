"""Many callers, two coordinators or rival plans at once."""

import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from tests.support.faulty import InProcess, judged, judged_file

PROVIDERS = ("electricity", "movers", "mail", "internet")


def at_once(*calls):
    start = threading.Barrier(len(calls))

    def when_all_are_ready(call):
        start.wait(30)
        return call()

    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(when_all_are_ready, calls))


def test_fifty_commits_through_two_processes_on_one_database_make_one_set_of_bookings(stack):
    move = judged(stack)
    proposal = move.approved_plan()
    callers = [move, InProcess(stack, stack.data, move.id)] * 25
    answers = at_once(*(partial(each.call, "commit_proposal", proposal_id=proposal) for each in callers))
    assert [answer["error"] for answer in answers] == [None] * 50
    assert move.settled() == "committed"
    assert [move.statuses(provider) for provider in PROVIDERS] == [["confirmed"]] * 4
    assert move.story().count("Started to commit") == 1
    move.assert_promises()


def test_an_agent_cannot_bring_its_own_idempotency_key(stack):
    move = judged(stack)
    proposal = move.approved_plan()
    first = move.ok("commit_proposal", proposal_id=proposal)
    retry = move.call("commit_proposal", proposal_id=proposal, idempotency_key="second-try")
    assert retry["error"]["code"] == "invalid_input"
    assert move.ok("commit_proposal", proposal_id=proposal) == first
    assert [move.statuses(provider) for provider in PROVIDERS] == [["confirmed"]] * 4


def test_approve_revoke_commit_books_nothing(stack):
    move = judged(stack)
    proposal = move.approved_plan()
    assert move.act("revoke", reason="Not this week")["ok"]
    refusal = move.call("commit_proposal", proposal_id=proposal)["error"]
    assert refusal["code"] == "approval_required"
    assert "revoked: Not this week" in refusal["message"]
    assert not any(move.confirmed().values())


def test_approving_and_rejecting_at_once_has_one_winner(stack):
    move = judged(stack)
    proposal = move.ok("create_proposal")["proposal_id"]
    fingerprint = move.ok("request_approval")["fingerprint"]
    clicks = [partial(move.act, name, fingerprint=fingerprint) for name in ("approve", "approve", "reject")]
    approved, again, rejected = (answer["ok"] for answer in at_once(*clicks))
    assert approved == again != rejected
    assert move.story().count("Approved fingerprint") == approved
    assert move.call("commit_proposal", proposal_id=proposal)["ok"] == approved
    assert move.confirmed() == dict.fromkeys(PROVIDERS, int(approved))


def test_of_ten_plans_that_want_the_last_slot_one_wins_and_the_others_are_told(stack):
    # Each plan also wants something that nobody contests, to show what becomes of a loser's other holds.
    plans = []
    for number, other in enumerate(["mail"] * 9 + ["movers"]):
        needs = [{"id": "net", "provider": "internet"}, {"id": "other", "provider": other}]
        plans.append(plan := judged_file(stack, needs, plans[0].id if plans else None))
        offers = sorted(row["offer"] for row in plan.ok("list_offers", need="other")["offers"])
        plan.ok("lock_need", need="other", offer=offers[number % 3])
        plan.ok("create_proposal")
    answers = at_once(*(partial(plan.call, "request_approval") for plan in plans))
    refusals = [answer["summary"] for answer in answers if not answer["ok"]]
    assert ["is sold out" in summary for summary in refusals] == [True] * 9
    for plan, answer in zip(plans, answers, strict=True):
        if answer["ok"]:
            assert plan.carry_out() == "committed"
        else:
            plan.ok("discard_proposal", proposal_id="A")
            plan.audit.store.wait(plan.id, lambda state: not state.reservations, 20)
    rows = {row.ref: row for plan in plans for row in plan.audit.rows(plan.audit.store.load(plan.id))}
    assert [row.status for row in rows.values() if row.status != "released"] == ["confirmed"] * 2
