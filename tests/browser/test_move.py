import re

from playwright.sync_api import expect

from tests.support.stack import eventually

ONE_EACH = {"electricity": 1, "movers": 1, "mail": 1, "internet": 1}


def test_an_agent_plays_the_move_through_webmcp(tab):
    opened = tab.call("open_workspace", scenario="move")
    move = tab.arrived()
    assert move.id == opened["data"]["workspace_id"]
    tab.relays_for(ONE_EACH)

    tab.call("create_proposal")
    tab.sees("#headline", "Proposal A")
    asked = tab.call("request_approval")
    tab.sees("[data-decision]", asked["data"]["fingerprint"][:12], "₹4,550")
    tab.sees("#withheld", "commit_proposal", "has not approved proposal A")
    tab.sees("#discovered", "internet", "confirm_hold")
    assert "commit_proposal" not in tab.tools()

    tab.press("Approve", "Arm slot-lost at Monsoon Fibre")
    tab.sees("#registry", "commit_proposal")
    committed = tab.call("commit_proposal")
    assert (committed["ok"], committed["data"]["proposal_id"]) == (True, "A")
    eventually(lambda: "commit_proposal" not in tab.tools())
    tab.in_phase("partial")
    assert move.confirmed() == {**ONE_EACH, "internet": 0}

    tab.call("propose_repair")
    tab.call("request_approval")
    tab.sees("#since", "Afternoon installation", "Next-morning installation", "₹4,550 → ₹4,850")
    tab.press("Approve")
    assert tab.call("commit_proposal")["ok"]
    tab.in_phase("committed")
    assert move.confirmed() == ONE_EACH
    # A busy machine may miss the page's short deadline, and that call then rightly goes over HTTP.
    assert tab.routes().count("WebMCP") > tab.routes().count("HTTP")
    tab.sees("#telemetry", "6 agent calls", "an estimate")


def test_a_newcomer_finishes_the_move_by_clicks_without_webmcp(plain_tab):
    tab = plain_tab
    tab.press("Start: Move to Bengaluru")
    move = tab.arrived()
    expect(tab.page.get_by_text("No WebMCP in this browser")).to_be_visible()
    expect(tab.page.locator(".line:has(.clash) .what b")).to_have_text(["Movers", "Internet"])

    tab.lead("Find a plan that works", "Review for approval", "Approve")
    tab.lacks(".clash")
    tab.press("Arm slot-lost at Monsoon Fibre")
    tab.sees("#faults", "slot-lost is armed at Monsoon Fibre")
    tab.lead("Book now")
    tab.sees("#headline", "1 step did not go through")
    expect(tab.page.locator("#headline")).to_be_focused()
    tab.sees("#booked", "Electricity, Movers and Mail forwarding")
    tab.sees("#need-internet", "Not booked")

    tab.lead("Find a repair")
    tab.sees("#stage", "overlaps Movers", "over the ₹5,000 budget")
    tab.lead("Review for approval", "Approve", "Book now")
    tab.in_phase("committed")
    assert move.confirmed() == ONE_EACH
    assert set(tab.routes()) == {"HTTP"}
    tab.unfold("timeline")
    tab.follow("Older")
    tab.sees("#happenings", "Opened “Move to Bengaluru”")

    tab.follow("Open the receipt")
    tab.sees("main", "Next-morning installation")
    tab.page.goto(move.page)
    tab.page.on("dialog", lambda dialog: dialog.accept())
    tab.page.get_by_role("button", name="Start again").click()
    assert tab.arrived(other_than=move.page).phase == "current"


def test_rules_are_edited_and_an_impossible_one_is_relaxed_in_a_click(plain_tab):
    tab, page = plain_tab, plain_tab.page
    move = tab.open("move")
    tab.unfold("checks")
    tab.follow("Edit: Spend at most ₹5,000")
    page.get_by_label("At most", exact=True).fill("lots")
    tab.press("Save rule")
    expect(page.locator("label:has([aria-invalid])")).to_have_attribute("data-problem", re.compile('^"lots"'))
    expect(page.locator("[name='rule.max']")).to_be_focused()
    page.locator("[name='rule.max']").fill("4,000")
    tab.lacks("[data-problem]")
    tab.press("Save rule", "Find a plan that works")
    tab.sees("#stage", "No plan keeps every rule", "A budget of ₹4,550 would do")
    tab.lead("Relax this rule", "Find a plan that works", "Review for approval", "Approve")

    page.get_by_text("Add a rule").click()
    tab.follow("Hours and days")
    page.get_by_label("Not after").fill("4 PM")
    page.get_by_role("checkbox", name="Internet").check()
    page.get_by_label("A preference").check()
    tab.press("Save rule")
    tab.sees("#ended", "is void", "changed by hand", "Nothing ends after 16:00 (Internet)")
    assert move.rows("rules")[-1]["soft"]

    tab.follow("Edit: Nothing ends after 16:00 (Internet)")
    tab.press("Remove rule")
    tab.lacks("#check-daily_window")
    assert len(move.rows("rules")) == 5


def test_a_proposal_is_edited_by_hand_with_undo_and_locks(plain_tab):
    tab = plain_tab
    move = tab.open("move")
    tab.press("Find a plan that works")
    tab.follow("Offers for Internet")
    tab.sees("#offers", "Overlaps Movers")
    tab.press("Choose Midday installation")
    tab.sees("#headline", "Proposal A fails 1 check")
    tab.press("Undo edit")
    tab.sees("#need-internet .what", "Afternoon installation")
    tab.press("Redo edit", "Choose Next-morning installation", "Lock: Internet")
    tab.lacks("#offers button")
    assert move.call("modify_proposal", need="internet", offer="fibre-midday")["error"]["code"] == "locked"
    tab.press("Unlock: Internet")
    move.ok("modify_proposal", need="internet", offer="fibre-midday")
    tab.sees("#latest", "Changed Internet")


def test_undo_on_a_row_brings_its_draft_into_view_while_an_approval_is_open(plain_tab):
    tab = plain_tab
    move = tab.open("move")
    move.carry_out()
    tab.follow("Offers for Internet")
    tab.press("Choose Next-morning installation", "Review for approval")
    tab.page.get_by_text("3 unchanged").click()
    tab.press("Undo: Mail forwarding")
    tab.sees("#headline", "Undo Mail forwarding")
    expect(tab.page.locator("#headline")).to_be_in_viewport()
    tab.press("Undo: Movers")
    tab.lead("Review for approval", "Approve", "Cancel now")
    tab.in_phase("committed")
    assert move.confirmed() == {**ONE_EACH, "mail": 0, "movers": 0}


def test_on_a_phone_the_total_and_the_steps_are_in_view_beside_approve(plain_tab):
    tab = plain_tab
    tab.page.set_viewport_size({"width": 360, "height": 640})
    tab.open("move")
    tab.lead("Find a plan that works", "Review for approval")
    tab.sees("#gist", "4 steps", "₹4,550")
    for part in ("#gist", ".primary", "#headline"):
        expect(tab.page.locator(part)).to_be_in_viewport(ratio=1)


def test_a_refusal_goes_when_things_move_on(plain_tab):
    tab = plain_tab
    tab.page.clock.install()
    move = tab.open("move")
    move.carry_out()
    tab.in_phase("committed")
    tab.page.get_by_text("Other ways to plan").click()
    tab.page.locator("#more-plans button").first.click()
    tab.sees("#notice", "already the best")
    tab.page.clock.fast_forward(2000)
    move.ok("propose_undo")
    expect(tab.page.locator("#notice")).to_be_empty(timeout=8000)
