"""Past each stated limit comes a clear refusal, and the workspace is as it was."""

import json
from concurrent.futures import ThreadPoolExecutor
from itertools import islice, product
from types import SimpleNamespace

import pytest

from coordinator.adapters.providers import page_route
from coordinator.adapters.providers.page_route import PageRoute
from coordinator.app import offer_reader
from coordinator.domain.proposing import MAX_OPEN_PROPOSALS
from shared.web.site import MAX_REQUEST_BYTES
from tests.support.faulty import InProcess
from tests.support.stack import eventually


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


def test_a_page_carries_one_search_at_a_time_and_no_poll_for_facts():
    route, shop = PageRoute(), SimpleNamespace(name="shop")

    def collected():
        return route.collect("w", "tab", frozenset({"shop"}), 0)

    with pytest.MonkeyPatch.context() as patch, ThreadPoolExecutor() as threads:
        patch.setattr(page_route, "DEADLINE_SECONDS", 60)
        patch.setattr(page_route, "GRACE_SECONDS", 60)
        collected()
        for tool in ("search_offers", "search_offers", "confirm_hold"):
            carried = threads.submit(route, "w", shop, tool, {})
            [call] = eventually(collected)
            assert route("w", shop, "get_facts", {}) is None
            assert tool != "search_offers" or route("w", shop, tool, {}) is None
            route.deliver(call["id"], "answer")
            assert carried.result() == "answer"
