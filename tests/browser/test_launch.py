import pytest
from playwright.sync_api import expect

from tests.support.stack import eventually


def booked_everywhere(launch):
    return launch.confirmed(["tracker", "contractors", "finance"]) == {
        "tracker": 4,
        "contractors": 1,
        "finance": 1,
    }


def test_person_and_agent_recover_the_launch_through_webmcp(tab):
    launch = tab.open("launch-recovery")
    tab.lead("Mark Maya Chen unavailable")
    tab.sees("#figures", "134%", "slips 2 working days")
    tab.sees("#load-lena", "134%")

    tab.call("create_proposal")
    tab.sees("#figures", "+$12,000", "104%")
    tab.lead("Lock Analytics dashboard as it is")
    tab.sees("#headline", "Proposal A fails 1 check")

    tab.call("create_proposal")
    tab.sees("#figures", "+$4,000", "109%")
    assert "compare_proposals" not in tab.tools()
    tab.sees("#comparison:not([open])", "Proposal A", "Proposal B")
    tab.call("simulate_proposal", proposal_id="B")
    assert tab.call("compare_proposals")["ok"]
    tab.sees("#comparison", "$432,000", "$424,000", "Analytics dashboard is locked")
    tab.sees("#risk", "P95", "Deliver by Thu 30 Sep")

    tab.call("request_approval", proposal_id="B")
    tab.follow("Proposal A")
    tab.sees("[data-step='confirm analytics']", "Analytics dashboard")
    tab.lacks("[data-decision]")
    tab.follow("Go to the request")
    tab.sees("[data-decision]", "proposal B", "$424,000")
    tab.lead("Approve")
    assert tab.call("commit_proposal", proposal_id="B")["ok"]
    tab.in_phase("committed")
    tab.sees("#figures", "$424,000", "Thu 30 Sep", "109%")
    assert booked_everywhere(launch)


@pytest.mark.slow
def test_the_tour_plays_the_launch_and_stops_for_each_approval(plain_tab):
    tab = plain_tab
    tab.page.clock.install()
    launch = tab.open("launch-recovery")
    tab.press("Take the guided tour")
    tab.lead("Next")
    tab.sees("#tour", "Scripted", "You mark Maya")

    def play_until(text):
        def reached():
            tab.page.clock.fast_forward(3000)
            return text in tab.page.locator("#tour").text_content()

        eventually(reached, seconds=60)

    tab.press("Play through")
    for _ in range(2):
        play_until("Paused until you approve")
        tab.page.clock.fast_forward(10_000)
        assert launch.phase == "awaiting_approval"
        tab.lead("Approve")
    play_until("step 18 of 18")
    expect(tab.page.locator(".primary")).to_have_text(["Open the receipt"])
    assert booked_everywhere(launch)
