"""Past each stated limit comes a clear refusal, and the workspace is as it was."""

import json
from itertools import islice, product

import pytest

from coordinator.app import offer_reader
from coordinator.domain.proposing import MAX_OPEN_PROPOSALS
from shared.web.site import MAX_REQUEST_BYTES
from tests.support.faulty import InProcess


@pytest.mark.parametrize(
    ("rule", "code", "cause"),
    [
        ({"id": "x" * MAX_REQUEST_BYTES}, "too_large", "larger than 262,144 bytes"),
        (json.loads("[" * 250 + "]" * 250), "invalid_input", "recursion limit"),
    ],
    ids=["size", "nesting"],
)
def test_an_outsize_request_is_refused(move, rule, code, cause):
    before = move.call("get_workspace")
    refusal = move.call("add_rule", rule=rule)["error"]
    assert refusal["code"] == code
    assert cause in refusal["message"]
    assert move.call("get_workspace") == before


def test_open_proposals_are_limited_and_discarding_one_makes_room(move):
    listed = {
        need: move.ok("list_offers", need=need)["offers"] for need in ("electricity", "movers", "internet")
    }
    # The worst first, so that the planner's own plan is not among them.
    for offers in islice(product(*map(reversed, listed.values())), MAX_OPEN_PROPOSALS):
        name = move.ok("create_proposal", start_from="current")["proposal_id"]
        for need, offer in zip(listed, offers, strict=True):
            move.ok("modify_proposal", proposal_id=name, need=need, offer=offer["offer"])
    assert move.call("create_proposal")["error"]["code"] == "too_many_proposals"
    move.ok("discard_proposal", proposal_id="A")
    assert move.carry_out() == "committed"


def test_a_search_with_too_many_offers_is_refused(stack, tmp_path, monkeypatch):
    move = InProcess(stack, tmp_path)
    monkeypatch.setattr(offer_reader, "MAX_OFFERS_PER_SEARCH", 2)
    refusal = move.call("create_proposal")["error"]
    assert refusal["code"] == "too_many_offers"
    assert "Narrow" in refusal["fix"]
