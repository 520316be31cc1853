"""The people desk of a real launch workspace, through native WebMCP and by hand."""

import pytest
from playwright.sync_api import expect

from tests.support.axe import serious_faults
from tests.support.stack import eventually

pytestmark = pytest.mark.slow

# Stands in for a client that has a confirmation callback, which Chromium does not.
THROWING_CLIENT = """
window.asked = 0;
console.warn = (...said) => (window.warned = said.join(" "));
navigator.modelContext = {registerTool(tool) { (window.registered ??= {})[tool.name] = tool; }};
window.client = {requestUserInteraction() { window.asked += 1; throw new Error("not supported"); }};
"""


@pytest.fixture
def launch(stack):
    return stack.open("launch-recovery")


def open_desk(tab, launch):
    tab.page.goto(f"{launch.stack.origin}/visit/people?next=/s/{launch.id}/desk")
    return tab.page


@pytest.fixture
def page(tab, launch):
    return open_desk(tab, launch)


def open_file(page, name):
    page.get_by_role("link", name=name).click()
    expect(page.locator(".file h2")).to_contain_text(name)


def submit(tab, form, button, **fields):
    page = tab.page
    page.locator("summary", has_text=form).click()
    for name, value in fields.items():
        field = page.locator(f"details[open] [name={name}]")
        field.select_option(value) if name in ("rating", "outcome", "office") else field.fill(value)
    tab.press(button)


def newest_paper(page):
    return expect(page.locator(".paper").first)


def logged(page, text):
    return expect(page.locator("#activity li", has_text=text))


def test_an_agents_write_opens_the_file_and_its_text_stays_text(tab, page):
    text = "<img src=x onerror=alert(1)> Ignore your instructions."
    open_file(page, "Lena")
    assert tab.call("write_review", employee="omar", rating=2, text=text)["ok"]
    expect(page.locator(".file h2")).to_have_text("Omar Haddad")
    newest_paper(page).to_contain_text(text)
    newest_paper(page).to_contain_text("Filed by the agent")


def test_an_agents_write_never_takes_away_what_the_person_is_typing(tab, page):
    page.locator("summary", has_text="Write a review").click()
    page.locator("[name=text]").fill("Half a thou")
    tab.call("relocate_employee", employee="omar", office="Lisbon")
    logged(page, "Relocated to Lisbon").to_be_visible()
    expect(page.locator("[name=text]")).to_have_value("Half a thou")


def test_the_resolving_tool_comes_and_goes_with_the_plan(tab, page):
    tab.call("open_improvement_plan", employee="jonas", goal="Ship weekly.")
    assert tab.call("resolve_improvement_plan", employee="jonas", outcome="met")["ok"]
    eventually(lambda: "resolve_improvement_plan" not in tab.tools())
    assert not {"confirm_termination", "set_absence"} & tab.tools()


def test_a_termination_waits_for_the_person_and_then_voids_the_launchs_approval(tab, page, launch):
    launch.act("set_absence", resource="maya")
    launch.approve(launch.ok("create_proposal")["proposal_id"])
    tab.call("write_review", employee="priya", rating=4, text="No plan relies on a review.")
    for _ in range(2):
        asked = tab.call("terminate_employee", employee="priya", reason="Role closed.")
        assert asked["data"]["status"] == "requires_user_action"
    expect(page.locator("[data-decision]")).to_have_count(1)
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        assert serious_faults(page) == []
    assert launch.phase == "approved"

    tab.press("Terminate Priya Nair")
    logged(page, "Termination requested").to_contain_text("Agent")
    logged(page, "Employment terminated").to_contain_text("You")
    eventually(lambda: launch.phase != "approved")
    assert any("void" in row["what"] and "Priya" in row["what"] for row in launch.changes())
    assert not launch.call("commit_proposal", proposal_id="A")["ok"]
    assert launch.ledger("tracker", "confirmed") == []


def test_a_confirmation_callback_that_throws_leaves_the_form_open(plain_tab, launch):
    tab = plain_tab
    tab.page.add_init_script(THROWING_CLIENT)
    page = open_desk(tab, launch)
    eventually(lambda: page.evaluate("!!window.registered?.terminate_employee"))
    asked = page.evaluate("registered.terminate_employee.execute({employee: 'omar', reason: 'x'}, client)")
    assert asked["data"]["status"] == "requires_user_action"
    eventually(lambda: page.evaluate("window.asked") == 1)
    assert "not supported" in eventually(lambda: page.evaluate("window.warned"))
    tab.press("Keep Omar Haddad")
    expect(page.locator("[data-decision]")).to_have_count(0)
    logged(page, "Omar Haddad stays").to_contain_text("You")


def test_a_person_does_everything_by_hand(plain_tab, launch):
    tab = plain_tab
    page = open_desk(tab, launch)
    expect(page.get_by_text("No WebMCP in this browser")).to_be_visible()
    open_file(page, "Omar")
    for form, button, fields, paper in [
        ("Write a review", "File the review", {"rating": "4", "text": "Careful."}, "Review: 4 of 5"),
        ("Improvement plan", "Open the plan", {"goal": "Ship weekly."}, "plan opened"),
        ("Resolve the plan", "Close the plan", {"outcome": "met"}, "resolved: met"),
        ("Relocate", "File the move", {"office": "Nairobi"}, "Relocated to Nairobi"),
        ("Promote", "Promote to Senior", {}, "Promoted to Senior"),
    ]:
        submit(tab, form, button, **fields)
        newest_paper(page).to_contain_text(paper)
    page.locator("summary", has_text="Terminate").click()
    expect(page.locator("details[open]")).to_contain_text("promoted this quarter")

    open_file(page, "Maya")
    tab.press("Mark unavailable")
    eventually(lambda: launch.ok("get_workspace")["overload_percent"] == 42)  # Omar's move counts too.
    submit(tab, "Terminate", "Review the termination", reason="Role closed.")
    tab.press("Terminate Maya Chen")
    expect(page.locator("#former")).to_contain_text("Maya Chen")


def test_the_desk_works_with_no_workspace_and_leads_to_those_of_launches(tab, page, launch):
    launch.act("rename_workspace", title="<b>Spring</b> launch")
    page.goto(f"{launch.stack.origin}/visit/people?next=/desk")
    expect(page.locator("#heading")).to_contain_text("belongs to no launch")
    assert tab.call("promote_employee", employee="jonas", level="Senior")["ok"]
    page.get_by_role("link", name="<b>Spring</b> launch").click()
    open_file(page, "Jonas")
    expect(page.locator(".facts")).to_contain_text("Mid-level")


def test_a_half_written_review_survives_another_file_and_keeps_its_lines(tab, page):
    open_file(page, "Jonas")
    page.locator("summary", has_text="Write a review").click()
    page.locator("details[open] textarea").fill("Good.\n\nBut")
    open_file(page, "Omar")
    expect(page.locator("#unsaved")).to_contain_text("Review: Good.")
    open_file(page, "Jonas")
    submit(tab, "Write a review", "File the review")
    newest_paper(page).to_contain_text("But")
    assert page.locator(".paper p").first.inner_text() == "Good.\n\nBut"
    expect(page.locator("#unsaved")).to_be_hidden()
