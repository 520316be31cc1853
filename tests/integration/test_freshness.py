"""What is shown as available was read lately, and reading again costs the journal only what changed."""

import threading
from datetime import timedelta

import urllib3
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st

from coordinator.app import freshness
from coordinator.domain.listing_changes import difference
from coordinator.domain.situation import Situation
from shared.protocol.offers import Listing
from shared.tools.dispatch import Caller
from tests.support.faulty import InProcess, stand_in
from tests.support.providers import offer
from tests.support.receipts import export, problems
from tests.support.stack import eventually
from tests.unit.test_launch_model import FILE

DOWN = [b"HTTP/1.0 503 Down\r\n\r\n"]


def available(move):
    situation = Situation(move.coordinator.store.load(move.id))
    return next(check for check in situation.checks_of(situation.draft) if check.id == "available")


def test_a_reload_shows_that_the_planned_slot_has_gone(stack, move):
    def check():
        page = urllib3.request("GET", move.page, headers={"Cookie": stack.cookie()}).data
        return BeautifulSoup(page, "html.parser").select_one("#check-available").text

    move.ok("create_proposal")
    assert "✓" in check()
    assert stack.open("move", compete_with=move.id).carry_out() == "committed"
    # A busy machine may answer after the page has stopped waiting.
    eventually(lambda: "no longer offered" in check())
    assert problems(export(move)) == []


def test_offers_that_cannot_be_read_again_earn_no_tick_and_say_when_they_were_read(stack, tmp_path):
    with stand_in(stack.layout.site("internet").address) as internet:
        move = InProcess(stack, tmp_path, internet=internet.url)
        move.ok("create_proposal")
        internet.spoil = lambda: DOWN
        listed = move.call("list_offers", need="internet")
        assert "were last read on" in listed["summary"]
        assert listed["data"]["offers"]
        again = move.call("get_workspace")
        assert (again["version"], "offers_last_read" in again["data"]) == (listed["version"], True)
        check = available(move)
        assert (check.ok, check.unknown, check.needs) == (False, True, ("internet",))
        internet.spoil = None
        assert "offers_last_read" not in move.ok("get_workspace")
        assert available(move).ok


def test_a_page_does_not_wait_for_a_provider_that_hangs(stack, tmp_path, monkeypatch):
    monkeypatch.setattr(freshness, "PAGE_WAIT_SECONDS", 0.2)
    answer = threading.Event()
    with stand_in(stack.layout.site("internet").address) as internet:
        move = InProcess(stack, tmp_path, internet=internet.url)
        move.ok("create_proposal")
        move.offset, internet.spoil = timedelta(minutes=5), lambda: answer.wait(15) and DOWN
        shown = move.coordinator.services.freshness.for_page(move.coordinator.store.load(move.id))
        assert "internet" in shown.unread
        internet.spoil = None
        answer.set()
        eventually(lambda: available(move).ok)


def test_tasks_that_no_proposal_changes_are_read_again_only_when_due(stack, tmp_path, monkeypatch):
    launch = InProcess(stack, tmp_path)
    launch.id = launch.coordinator.services.workspaces.open(FILE, Caller("human", "scripted")).id
    launch.act("set_absence", resource="maya")
    launch.ok("create_proposal")
    read = []
    reader = launch.coordinator.services.freshness._reader
    monkeypatch.setattr(reader, "refresh_offers", lambda state, needs: read.extend(needs))
    monkeypatch.setattr(freshness, "FRESH_FOR", timedelta(minutes=4))
    launch.ok("get_workspace")
    assert "regression" in read and "payments" not in read
    launch.offset = timedelta(minutes=5)
    launch.ok("get_workspace")
    assert "payments" in read


def test_one_offer_that_sells_is_all_that_is_journalled(stack, move):
    move.ok("list_offers", need="internet")
    stack.open("move", compete_with=move.id).carry_out()
    move.ok("list_offers", need="internet")
    *_, read = (entry["data"] for entry in export(move)["entries"])
    assert (read["listings"], len(read["splices"]["internet"]["removed"])) == ({"internet": []}, 1)


listings = st.lists(
    st.builds(
        lambda name, units: Listing(terms=offer(name), available=units),
        st.sampled_from("abcdef"),
        st.integers(1, 2),
    )
)


@given(listings, listings)
def test_a_difference_gives_back_the_new_list(old, new):
    splice, added = difference(old, new)
    assert splice.apply(old, added) == tuple(new)
