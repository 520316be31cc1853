"""What the page says and offers when a provider changes its mind or falls silent."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.page import Page
from tests.support.stack import eventually


@pytest.fixture
def booked(move):
    assert move.carry_out() == "committed"
    return move


def test_a_withdrawal_is_a_gap_with_a_repair(booked):
    assert len(Page(booked).texts(".checked")) == 4
    booked.fault("internet", "provider-cancels")
    page = Page(booked)
    assert (page.text("#headline"), page.text("#need-internet .tag")) == (
        "Internet is no longer booked",
        "Withdrawn by the provider",
    )
    page.lead("Find a repair")
    page.book()
    assert (page.text("#wrong dd"), set(booked.confirmed().values())) == ("Nothing.", {1})


def test_a_change_shows_the_difference_and_can_be_accepted(booked):
    booked.fault("mail", "provider-moves")
    page = Page(booked)
    assert page.text("#need-mail .tag") == "Changed by the provider"
    assert "it is now" in page.text("#wrong")
    page.press("Accept it")
    assert (page.text("#need-mail .tag"), booked.phase) == ("Booked", "committed")


def test_all_or_nothing_is_chosen_on_the_card_with_its_fees(move):
    page = Page(move)
    page.lead("Find a plan that works", "Review for approval")
    assert "for at most ₹" in page.text("#all-or-nothing")
    move.fault("internet", "rejected")
    page.press("Approve as all or nothing", "Book now")
    assert (move.settled(), set(move.confirmed().values())) == ("partial", {0})
    assert Page(move).text("#headline") == "The plan failed, and was all or nothing"
    assert len(Page(move, "proposal=A").all("[data-step^='cancel']")) == 3


def test_an_unknown_step_offers_the_ways_out(move):
    move.approve(move.ok("create_proposal")["proposal_id"])
    move.fault("internet", "down")
    with ThreadPoolExecutor() as agent:
        agent.submit(move.call, "commit_proposal")
        eventually(lambda: Page(move).all("[id^='settle-'] form"))
        page = Page(move)
        assert "need do nothing" not in page.text("#guide")
        assert (page.all("#need-internet button"), len(page.all("#propose_undo-movers"))) == ([], 1)
        assert move.act("settle_step", need="internet", booked=True, reason="I rang")["ok"]
    assert Page(move).text("#need-internet .tag") == "Booked, settled by hand"
