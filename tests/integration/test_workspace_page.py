"""What the workspace page says and offers once the person leaves the scripted path."""

import re

import pytest

from tests.support.page import Page, fetch, words


@pytest.fixture
def booked(move):
    assert move.carry_out() == "committed"
    return move


def choose(workspace, need, title):
    Page(workspace, f"need={need}").press(f"Choose {title}")


def test_each_need_has_one_row_and_the_rest_is_folded_away(move):
    page = Page(move)
    for button in ("Find a plan that works", "Review for approval", "Approve", "Book now"):
        assert (len(page.all(".line[data-status]")), page.all(".panel[open]")) == (4, [])
        assert page.text("#total") == "₹0"
        page.lead(button)
    assert page.text("#total") == "₹4,550"


def test_approve_stands_only_beside_the_plan_that_it_approves(move):
    move.ok("create_proposal")
    move.ok("request_approval")
    assert Page(move).text("#gist") == "4 steps · total ₹4,550"
    assert Page(move, "proposal=current").texts(".primary") == ["Go to the request"]


def test_choosing_by_hand_starts_from_what_was_on_screen(move):
    before = Page(move).texts(".need .what")
    choose(move, "internet", "Next-morning installation")
    after = Page(move).texts(".need .what")
    assert [row for row in after if row not in before] == [Page(move).text("#need-internet .what")]
    assert "Next-morning" in Page(move).text("[data-step='confirm internet']")


def test_a_failed_change_can_be_tried_again_swapped_or_given_up(booked):
    page = Page(booked)
    choose(booked, "internet", "Next-morning installation")
    booked.fault("internet", "rejected")
    page.book()
    assert "“Afternoon installation” is still booked" in page.text("#wrong")
    assert page.texts("#next > *") == ["Try again", "Pick another offer", "Keep things as they are"]
    assert Page(booked, page.all("#next a")[0]["href"][1:]).all("#need-internet #offers button")
    page.lead("Try again")
    assert "Next-morning" in page.text("[data-step='confirm internet']")
    page.press("Discard", "Keep things as they are")
    assert (page.text("#wrong dd"), page.text("#total")) == ("Nothing.", "₹4,550")


def test_an_accepted_gap_reads_as_the_persons_choice(move):
    page = Page(move)
    page.lead("Find a plan that works")
    move.fault("internet", "slot-lost")
    page.book()
    page.press("Go without Internet")
    assert "Left out by choice: Internet" in page.text("#booked")
    assert "Left out by choice" in page.text("#need-internet")
    assert page.text("#wrong dd") == "Nothing."


def test_a_need_cleared_in_a_draft_can_be_gone_without(move):
    page = Page(move, "need=mail")
    page.lead("Find a plan that works")
    page.press("Leave it out")
    page.lead("Go without Mail forwarding")
    page.book()
    assert move.confirmed() == {"electricity": 1, "movers": 1, "mail": 0, "internet": 1}
    assert page.text("#headline") == "The rest is booked, exactly once"


def test_the_booking_of_a_removed_need_stays_in_view_until_it_is_cancelled(booked):
    page = Page(booked)
    booked.ok("remove_need", need="mail")
    assert "still booked ₹200" in page.text("#need-mail")
    assert page.text("#total") == "₹4,550"
    page.lead("Cancel it", "Review for approval")
    assert "Cancel:" in page.text("[data-decision] [data-step='cancel mail']")


def test_undos_add_up_to_one_approval_and_a_lock_offers_unlock(booked):
    page = Page(booked)
    page.press("Lock: Movers", "Undo: Mail forwarding", "Undo: Internet", "Undo: Movers", "Keep: Internet")
    assert {each["data-step"] for each in page.all("[data-step]")} == {"cancel mail", "cancel movers"}
    assert (page.texts("#undo-all"), len(booked.rows("proposals"))) == (["Undo all"], 1)
    page.lead("Unlock Movers", "Review for approval")
    refund = page.text("#refund dd")
    assert f"refund {refund}" in page.text("#gist")
    page.lead("Approve", "Cancel now")
    assert booked.confirmed() == {"electricity": 1, "movers": 0, "mail": 0, "internet": 1}
    assert f"Refunded {refund}" in words(fetch(booked.stack, f"{booked.page}/receipt").select_one(".totals"))

    sites = (f"{booked.stack.layout.site(name).origin}/s/{booked.id}/" for name in ("mail", "movers"))
    totals = [fetch(booked.stack, site).select(".refunds b")[1].text for site in sites]
    assert f"₹{sum(int(re.sub(r'[^0-9]', '', each)) for each in totals):,}" == refund


def test_a_final_booking_gives_no_refund_and_the_total_counts_it(stack):
    trip = stack.open("trip")
    trip.carry_out()
    choose(trip, "flight", "Late-morning saver to Heathrow")
    page = Page(trip)
    assert "No refund" in page.text("[data-step='cancel flight']")
    assert (page.text("#refund dd"), page.text("#total")) == ("₹0", "₹114,400")
    assert page.texts("#figures dd b")[0] == "₹196,400"
    page.lead("Discard")


def test_an_agents_impossible_shows_with_its_ways_out(move):
    move.ok("add_rule", rule={"id": "cap", "kind": "budget", "max": "4000"})
    assert move.call("create_proposal")["error"]["code"] == "impossible"
    page = Page(move)
    assert page.text("#headline") == "No plan keeps every rule"
    assert "₹4,550 would do" in page.text("#impasse")
    page.lead("Relax this rule", "Find a plan that works")


def test_a_check_with_nothing_to_check_gets_no_tick(booked):
    page = Page(booked)
    page.press("Undo all")
    page.lead("Review for approval", "Approve", "Cancel now")
    assert [each["aria-label"] for each in page.all("#check-budget .sign")] == ["Nothing to check"]


def test_a_rejection_stops_being_news_with_the_next_proposal(move):
    page = Page(move)
    move.ok("create_proposal")
    move.act("reject", fingerprint=move.ok("request_approval")["fingerprint"])
    assert page.text("#ended") == "You rejected proposal A."
    page.press("Discard", "Find a plan that works")
    assert page.all("#ended") == []


def test_the_timeline_and_the_receipt_name_providers_and_needs_as_people_do(booked):
    choose(booked, "internet", "Next-morning installation")
    choose(booked, "mail", Page(booked, "need=mail").all("#offers button")[0]["aria-label"][7:])
    receipt = fetch(booked.stack, f"{booked.page}/receipt").select_one(".history")
    for text in (Page(booked).text("#happenings"), words(receipt)):
        assert "Monsoon Fibre answered the booking" in text
        assert "Changed Mail forwarding in proposal B" in text
        assert not re.search(r"\b(mail|internet|movers|electricity) (answered|to)\b", text)


def test_a_date_in_another_year_says_so_and_a_need_says_why_nothing_is_on_sale(move):
    move.act("set_rule", rule={"id": "typo", "kind": "deadline", "at": "2020-03-05 10:00"})
    assert Page(move).text("#check-typo").count("Thu 5 Mar 2020 10:00") >= 2
    need = {"label": "Cleaner", "provider": "cleaners", "query": {"earliest": "+900d"}}
    assert move.act("add_need", need=need)["ok"]
    assert "Nothing is on sale for Cleaner, because of its dates" in Page(move).text("#need-cleaner")
