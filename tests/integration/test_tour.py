"""The guided tour tells only what happened, whatever the person presses."""

import json
from base64 import b64encode

import pytest

from coordinator.ui.tools.tour_position import OFF_SCRIPT
from tests.support.page import Page
from tests.support.stack import Workspace

START = "Take the guided tour"
ARMED = {"provider": "movers", "fault": "slot-lost"}


def finish(page):
    """Presses the main button until the tour ends. Returns all that it said."""
    said = []
    while page.all("#tour-play"):
        assert len(said) < 25, said
        page.press(page.text(".primary"))
        said += page.texts("#tour [aria-live]")
    return " ".join(said)


def approved_in_the_tour(move):
    page = Page(move)
    page.press(START)
    page.lead("Next", "Next", "Approve")
    return page


def test_booking_from_the_card_narrates_no_failure_and_arms_nothing(move):
    page = approved_in_the_tour(move)
    page.press("Book now")
    assert OFF_SCRIPT in page.text("#tour")
    assert "fails" not in finish(page)
    assert set(move.confirmed().values()) == {1}
    assert "Nothing is armed" in page.text("#faults > summary")


def test_after_a_revocation_the_tour_asks_again_and_finishes(move):
    page = approved_in_the_tour(move)
    page.press("Revoke")
    assert "fails" not in finish(page)
    assert set(move.confirmed().values()) == {1}


def test_the_persons_own_presses_count_as_the_scripts_steps(move):
    page = Page(move)
    page.press(START, "Find a plan that works", "Review for approval", "Approve")
    said = finish(page)
    assert "The internet booking fails" in said and OFF_SCRIPT not in said
    assert [row["status"] for row in move.ledger("internet")][-1] == "confirmed"
    page.press("Undo all")
    assert page.all("#tour") == []


def test_a_fault_that_finds_nothing_to_strike_is_not_left_armed(stack):
    story = [{"say": "On.", "by": "agent", "call": call} for call in ("create_proposal", "request_approval")]
    story += [
        {"say": "Yes.", "by": "person", "call": "approve"},
        {"say": "Uh-oh.", "by": "person", "call": "arm_fault", "arguments": ARMED},
        {"say": "It fails.", "by": "agent", "call": "commit_proposal"},
    ]
    needs = [{"id": "mail", "provider": "mail"}, {"id": "van", "provider": "movers", "optional": True}]
    written = {"title": "Post", "currency": "INR", "timezone": "UTC", "needs": needs, "story": story}
    content = b64encode(json.dumps(written).encode()).decode()
    opened = stack.terminal.act("open_file", {"filename": "post.json", "content": content})
    page = Page(Workspace(stack, opened["workspace_id"]))
    page.press(START)
    assert "fails" not in finish(page)
    assert "Nothing is armed" in page.text("#faults > summary")


@pytest.mark.parametrize(("who", "on_script"), [("maya", True), ("lena", False)])
def test_starting_after_an_absence_tells_of_that_absence(stack, who, on_script):
    launch = stack.open("launch-recovery")
    launch.act("set_absence", resource=who)
    page = Page(launch)
    page.press(START)
    said = page.text("#tour")
    assert "on track" not in said
    assert ("Her testing lands" in said, OFF_SCRIPT in said) == (on_script, not on_script)
