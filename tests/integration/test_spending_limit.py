"""A plan above someone's limit needs a second person."""

import json

import pytest

from coordinator.receipt.audit import Audit
from coordinator.receipt.history import History
from tests.support.members import Member
from tests.support.stack import Workspace


def limited(crowd, amount, currency="INR"):
    asha, ben = Member(crowd), Member(crowd, "ben")
    crowd.terminal.act(
        "set_limit", {"name": asha.name, "amount": amount, "currency": currency, "approver": ben.name}
    )
    hers = asha.open()
    return asha, ben, hers, hers.ok("request_approval", proposal_id=hers.ok("create_proposal")["proposal_id"])


def test_a_large_plan_is_booked_only_once_both_have_approved_and_the_audit_checks_that(crowd):
    asha, ben, hers, asked = limited(crowd, "100")
    answer, friend = {"fingerprint": asked["fingerprint"]}, Member(crowd)
    assert hers.act("share_workspace", name=friend.name, role="approver")["ok"]
    for person in (asha, asha, friend):
        assert f"waits for {ben.name}" in person.try_act("approve", answer, hers.id)["summary"]
    assert hers.call("commit_proposal")["error"]["code"] == "approval_required"
    assert set(hers.confirmed().values()) == {0}
    assert f"waits for {ben.name}".encode() in ben.get(f"/w/{hers.id}").data
    offered = [b">Approve</button>" in each.get(f"/w/{hers.id}").data for each in (asha, friend, ben)]
    assert offered == [False, False, True]
    other_scope = Workspace(ben, hers.id).act("approve", **answer, all_or_nothing=True)
    assert other_scope["error"]["code"] == "already_approved"
    ben.act("approve", answer, hers.id)
    hers.ok("commit_proposal")
    assert (hers.settled(), set(hers.confirmed().values())) == ("committed", {1})
    assert f"({asha.name} and {ben.name})".encode() in asha.get(f"/w/{hers.id}/receipt").data

    receipt = json.loads(asha.get(f"/w/{hers.id}/receipt.json").data)

    def problems(change):
        entries = [each for entry in receipt["entries"] if (each := change(entry))]
        return [flaw.message for flaw in Audit(History.of(entries), receipt["coordinator_key"]).problems]

    assert problems(lambda entry: entry) == []
    for forgery in (
        lambda entry: None if entry["kind"] == "ApprovalEndorsed" else entry,
        lambda entry: entry | {"person": ben.name},
        lambda entry: entry | {"person": friend.name} if entry["kind"] == "ApprovalGranted" else entry,
    ):
        assert "spending limit" in problems(forgery)[0]
    assert hers.carry_out("propose_undo") == "committed"


@pytest.mark.parametrize(("currency", "phase"), [("INR", "approved"), ("EUR", "awaiting_approval")])
def test_one_approval_is_enough_within_the_limit_in_its_own_currency(crowd, currency, phase):
    _, ben, hers, asked = limited(crowd, "1000000", currency)
    assert hers.act("approve", fingerprint=asked["fingerprint"])["phase"] == phase
    assert ben.listed() == ([] if phase == "approved" else [hers.id])


def test_a_limit_that_makes_no_sense_is_refused(crowd):
    for limit in ({"currency": "EUR"}, {}, {"currency": "ZZZ"}, {"currency": "JPY", "amount": "1.5"}):
        refusal = crowd.terminal.try_act("set_limit", {"name": "owner", "amount": "5", **limit})
        assert refusal["error"]["code"] == "invalid_input"
