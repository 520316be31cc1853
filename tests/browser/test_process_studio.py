import re
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from tests.support.process_studio import add, connect, demand, studio_app
from tests.support.providers import serving
from tests.support.signer import sign_in_path
from tests.support.tab import signed_in

pytestmark = pytest.mark.slow

REFUNDS = [
    add("start", "start"),
    add("check", after="start", min_minutes=4, max_minutes=8, capacity=2),
    add("size", "decision", after="check"),
    add("approve", "approval", min_minutes=10, max_minutes=20, capacity=1),
    add("pay", after="approve", pays_refund=True),
    add("done", "end", after="pay"),
    connect("size", "approve", above=500),
    connect("size", "pay"),
    demand(arrivals_per_hour=10),
]


@contextmanager
def own_studio(browser, folder):
    with serving(lambda origin: studio_app(folder, origin)) as origin:
        studio = SimpleNamespace(link=lambda: origin + sign_in_path("process"))
        with signed_in(browser, studio) as tab:
            tab.page.set_viewport_size({"width": 1280, "height": 1100})
            yield tab


@pytest.fixture
def with_agent(browser, tmp_path):
    with own_studio(browser, tmp_path) as tab:
        yield tab


@pytest.fixture
def by_hand(plain_browser, tmp_path):
    with own_studio(plain_browser, tmp_path) as tab:
        expect(tab.page.get_by_text("No WebMCP in this browser")).to_be_visible()
        yield tab


def open_by_hand(tab, template):
    tab.page.get_by_label("Start from").select_option(template)
    tab.press("Open")
    tab.page.wait_for_url("**/p/*")


def latest(page):
    return page.locator(".activity-log li").first


def centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=4)
    page.mouse.up()


def test_an_agent_builds_in_three_calls_and_the_person_applies_its_fork(with_agent):
    tab, page = with_agent, with_agent.page
    assert tab.call("open_process", name="Returns")["ok"]
    page.wait_for_url("**/p/*")
    assert tab.call("edit_batch", operations=REFUNDS, require_valid=True)["ok"]
    assert "list_bottlenecks" not in tab.tools()
    assert tab.call("simulate_process", cases=500)["data"]["overloaded"]
    expect(page.locator("#step-approve .meter")).to_have_text("overloaded at 125%")
    assert tab.call("list_bottlenecks")["data"]["bottlenecks"][0]["step"] == "approve"

    tab.call("fork_process", name="more")
    tab.call("edit_batch", fork="more", operations=[{"op": "update_step", "step": "approve", "capacity": 2}])
    assert tab.call("request_apply", fork="more")["data"]["status"] == "requires_user_action"
    expect(page.locator("#step-approve")).to_have_class(re.compile("changed"))
    expect(page.locator("[data-decision]")).to_contain_text("capacity 1 → 2")
    expect(page.locator(".primary")).to_have_text(["Apply these changes"])
    assert "apply_fork" not in tab.tools()
    tab.press("Decline")
    tab.press("Review to apply")
    tab.press("Apply these changes")
    expect(latest(page)).to_contain_text("You Applied fork more")
    expect(page.locator("#step-approve .meter")).to_contain_text("waits")


def test_an_agents_work_shows_without_disturbing_the_person(with_agent):
    tab, page = with_agent, with_agent.page
    open_by_hand(tab, "refund")
    page.get_by_label("Refunds above").fill("500")
    tab.press("Save policies")
    expect(page.locator("#proof")).to_contain_text("Proved for every amount")
    page.locator("#step-check").click()
    owner = page.get_by_role("textbox", name="Owner")
    owner.fill("Half ty")
    tab.call("update_step", step="check", capacity=7)
    expect(page.get_by_label("Cases at once")).to_have_value("7")
    expect(latest(page)).to_contain_text("Agent Changed Check the order")

    assert (
        tab.call("connect_steps", source="size", target="pay", up_to=600)["error"]["code"] == "refund_policy"
    )
    expect(page.locator(".step[data-tone=bad]")).to_have_count(4)
    expect(owner).to_have_value("Half ty")
    expect(owner).to_be_focused()


def test_a_person_drags_connects_inspects_and_undoes_with_the_mouse(by_hand):
    tab, page = by_hand, by_hand.page
    open_by_hand(tab, "refund")
    check = page.locator("#step-check")
    x, y = centre(check.locator(".shape"))
    drag(page, (x, y), (x - 200, y + 20))
    expect(latest(page)).to_contain_text("Moved Check the order")
    expect(page.locator(".edge.held")).to_have_count(0)
    assert centre(check.locator(".shape")) == pytest.approx((x - 200, y + 20), abs=2)

    drag(page, centre(check.locator(".dot")), centre(page.locator("#step-declined")))
    expect(page.locator("#findings")).to_contain_text("2 ways out")
    page.get_by_label("Or probability").fill("0.1")
    tab.press("Save edge")
    tab.press("Simulate 5,000 cases")
    expect(page.locator("#step-approve .badge")).to_have_text("1")

    check.click()
    page.get_by_label("Cases at once").fill("")
    tab.press("Save step")
    expect(latest(page)).to_contain_text("capacity 3 → unlimited")
    expect(page.locator(".badge")).to_have_count(0)
    tab.press("Lock cost")
    expect(page.get_by_label("Cost, USD")).to_be_disabled()
    tab.press("Delete step")
    expect(page.locator("#notice")).to_contain_text("is locked")
    tab.press("Undo")
    expect(page.locator("#step-approve .badge")).to_have_text("1")


def test_a_person_builds_a_process_with_the_keyboard_alone(by_hand):
    tab, page, keys = by_hand, by_hand.page, by_hand.page.keyboard
    open_by_hand(tab, "blank")
    for kind, name in (("start", "Asked"), ("action", "Answer"), ("end", "Done")):
        page.get_by_role("button", name=f"Add {kind}").press("Enter")
        expect(page.locator(f"#edit-{kind} [name=name]")).to_be_focused()
        keys.type(f"{name}\n")
        expect(page.locator(f"#step-{kind}")).to_contain_text(name)
    expect(page.locator("#findings")).to_contain_text("Ready to simulate")

    keys.press("Escape")
    expect(page.locator("#step-end")).to_be_focused()
    keys.press("Shift+ArrowRight")
    expect(latest(page)).to_contain_text("Moved Done")
    expect(page.locator("#step-end")).to_have_attribute("data-x", "50")
    for key in ("Shift+Tab", "Shift+Tab", "c", "Tab", "Tab", "Enter"):
        keys.press(key)
    expect(latest(page)).to_contain_text("Added Asked → Done")
    for key, steps, edges in (("Delete", 2, 1), ("Control+z", 3, 3), ("Control+Shift+z", 2, 1)):
        keys.press(key)
        expect(page.locator(".step")).to_have_count(steps)
        expect(page.locator(".edge")).to_have_count(edges)
    tab.press("Fix: There is no end step.")
    expect(page.locator(".step.end")).to_be_visible()

    page.set_viewport_size({"width": 360, "height": 700})
    page.locator("#step-start").click()
    expect(page.get_by_role("heading", name="Start step")).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_nothing_typed_is_lost_whatever_the_agent_does(with_agent):
    tab, page = with_agent, with_agent.page
    open_by_hand(tab, "refund")
    page.locator("#step-check").click()
    owner, unsaved = page.get_by_role("textbox", name="Owner"), page.locator("#unsaved")
    owner.fill("Mine")
    page.get_by_label("Connect to").select_option("pay")
    page.get_by_role("heading", name="Action step").click()
    tab.call("delete_step", step="declined")
    tab.call("update_step", step="check", owner="Theirs", capacity=7)
    expect(page.locator("[data-overtaken]")).to_have_attribute("data-overtaken", re.compile("“Theirs”"))
    expect(page.get_by_label("Connect to")).to_have_value("pay")

    tab.call("lock_field", step="check", field="owner")
    expect(unsaved).to_contain_text("Check the order, Owner: Mine")
    expect(owner).to_have_value("Theirs")
    tab.press("Lock owner")
    expect(owner).to_have_value("Mine")
    page.reload()
    with page.expect_request("**/update_step") as sent:
        tab.press("Save step")
    assert sent.value.post_data_json.keys() == {"step", "owner", "expected_version"}
    expect(latest(page)).to_contain_text("(owner Theirs → Mine)")

    owner.fill("Last words")
    tab.call("delete_step", step="check")
    expect(unsaved).to_contain_text("Last words")


def test_a_save_does_not_overwrite_an_edit_that_the_page_has_not_shown(by_hand):
    tab, page = by_hand, by_hand.page
    open_by_hand(tab, "refund")
    page.add_init_script(
        "const f = fetch; fetch = (u, o) => /live/.test(u) ? new Promise(() => {}) : f(u, o)"
    )
    page.goto(page.url + "?step=check")
    page.get_by_role("textbox", name="Owner").fill("Mine")
    page.evaluate("""async () => (await import("/shared/calls.js"))
        .post(location.pathname + "/tools/update_step", {step: "check", owner: "Theirs"})""")
    tab.press("Save step")
    expect(page.locator("#notice")).to_contain_text("changed while you typed")
    tab.press("Save step")
    expect(latest(page)).to_contain_text("owner Theirs → Mine")


def test_a_person_forks_edits_simulates_and_applies_by_hand(by_hand):
    tab, page = by_hand, by_hand.page
    open_by_hand(tab, "refund")
    tab.press("Try changes in a fork")
    page.wait_for_url("**fork=trial-1")
    expect(page.locator("#legend")).to_be_visible()
    page.locator("#step-approve").click()
    page.get_by_label("Cases at once").fill("2")
    tab.press("Save step")
    expect(latest(page)).to_contain_text("In fork trial-1")
    tab.press("Simulate 5,000 cases")
    expect(page.locator("#fork table")).to_contain_text("±")
    tab.press("Review to apply")
    tab.press("Apply these changes")
    expect(latest(page)).to_contain_text("Applied fork trial-1")

    page.get_by_text("Rename or delete").click()
    page.get_by_label("Process name").fill("Returns")
    tab.press("Rename")
    expect(page.locator("h1")).to_have_text("Returns")
    page.once("dialog", lambda dialog: dialog.accept())
    tab.press("Delete process")
    expect(page.get_by_role("heading", name="New process")).to_be_visible()
    expect(page.locator(".process")).to_have_count(0)


def test_a_hundred_steps_are_readable_and_a_failed_move_is_taken_back(with_agent):
    tab, page = with_agent, with_agent.page
    open_by_hand(tab, "blank")
    name = "Compare the signed delivery note with the customer’s order"
    steps = [add(f"s{n}", name=name, after=f"s{n // 9}" if n else None, capacity=2) for n in range(100)]
    assert tab.call("edit_batch", operations=steps)["ok"]
    expect(page.locator(".step")).to_have_count(100)
    words, shape = page.locator("#step-s0 .words"), page.locator("#step-s0 .shape")
    assert words.evaluate("e => [e, e.querySelector('b')].every(e => e.scrollHeight <= e.clientHeight + 2)")
    assert shape.bounding_box()["width"] >= 180
    tab.press("Zoom in")
    assert shape.bounding_box()["width"] >= 204

    step = page.locator("#step-s0")
    before = step.get_attribute("data-x")
    page.evaluate("() => { fetch = () => Promise.reject(new Error()) }")
    step.press("Shift+ArrowRight")
    expect(page.locator("#notice")).to_contain_text("No answer")
    expect(step).to_have_attribute("data-x", before)
    expect(page.locator(".edge.held")).to_have_count(0)
