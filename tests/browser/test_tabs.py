"""One workspace, several hands: other tabs, closed tabs, and an agent at work while the person types."""

import pytest
from playwright.sync_api import expect

from tests.support.tab import MARKUP

pytestmark = pytest.mark.slow

PROVIDERS = ["electricity", "movers", "mail", "internet"]


def test_two_tabs_follow_every_change(plain_tab):
    move = plain_tab.open("move")
    tabs = [plain_tab, plain_tab.another()]
    for amount in ("4,900", "4,800", "4,700"):
        move.ok("add_rule", rule={"id": "cap", "kind": "budget", "max": amount})
        for tab in tabs:
            tab.sees("body", f"₹{amount}")


def test_closing_the_tab_that_carries_a_commit_loses_nothing(tab):
    move = tab.open("move")
    move.approve(move.ok("create_proposal")["proposal_id"])
    move.fault("movers", "slow")
    watcher, carrier = tab, tab.another()
    carrier.relays_for(PROVIDERS)
    carrier.page.get_by_role("button", name="Book now").click()
    carrier.sees("[data-step='confirm movers']", "Being booked")
    carrier.page.close()

    watcher.in_phase("committed")
    assert move.confirmed() == dict.fromkeys(PROVIDERS, 1)
    watcher.relays_for(PROVIDERS)


def test_an_outcome_in_doubt_shows_as_unknown_and_the_approval_can_be_withdrawn(plain_tab):
    tab, page = plain_tab, plain_tab.page
    move = tab.open("move")
    move.approve(move.ok("create_proposal")["proposal_id"])
    tab.unfold("faults")
    page.get_by_role("radio", name="down").check()
    page.get_by_role("combobox", name="At").select_option("mail")
    tab.press("Arm the fault")
    page.get_by_role("button", name="Book now").click()
    tab.sees("#guide", "settle the step by hand")
    tab.sees("#need-mail", "Outcome unknown")
    tab.sees("#wrong", "Whether Mail forwarding was booked is unknown")
    page.locator("#tab-A").click()
    tab.sees("[data-step='confirm mail']", "Outcome unknown", "calls")
    tab.press("Stop further steps")
    tab.sees("#ended", "You revoked")


def test_an_agents_work_keeps_the_persons_focus_and_words(plain_tab):
    tab = plain_tab
    move = tab.open("move")
    tab.unfold("checks")
    tab.follow("Edit: Spend at most ₹5,000")
    field = tab.page.get_by_label("At most", exact=True)
    field.fill("47")
    move.ok("create_proposal")
    move.ok("request_approval")
    tab.sees("#headline", "Do you approve")
    tab.page.keyboard.type("00")
    expect(field).to_have_value("4700")


def test_a_rejections_reason_reaches_the_agent_and_stays_text(plain_tab):
    tab = plain_tab
    move = tab.open("move")
    tab.press("Find a plan that works", "Review for approval")
    tab.page.get_by_label("Reason for rejecting").fill(MARKUP)
    tab.press("Reject")
    tab.sees("#ended", MARKUP)
    tab.sees("#happenings", MARKUP)
    tab.lacks("img")
    assert MARKUP in move.call("get_workspace")["summary"]


def test_a_proposal_that_the_person_picks_stays_in_view_while_the_page_follows_the_agent(tab):
    tab.open("move")
    assert tab.call("create_proposal", count=2)["ok"]
    tab.sees("#tabs", "B")
    held = []
    tab.page.route("**/view*", lambda route: held.append(route))
    assert tab.call("simulate_proposal", proposal_id="B")["ok"]
    tab.page.locator("#tab-A").click()
    tab.page.unroute("**/view*")  # This lets the held requests go.
    expect(tab.page.locator("#comparison")).to_have_attribute("open", "")
    assert tab.page.url.endswith("proposal=A")
