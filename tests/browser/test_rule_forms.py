"""Rules by hand, with the names that the offers really have."""

from playwright.sync_api import expect

from tests.support.calendars import calendar
from tests.support.stack import Workspace


def start(tab, title):
    tab.unfold("checks")
    tab.unfold("add-rule")
    tab.follow(title)
    return tab.page.locator(".editor")


def test_only_the_chosen_tags_values_are_saved_and_they_open_again(tab):
    plan = {"needs": [{"id": "dinner", "provider": "restaurants", "query": {"item": "bengaluru"}}]}
    outing = Workspace(
        tab.stack, tab.stack.agent.call(None, "open_workspace", {"plan": plan})["data"]["workspace_id"]
    )
    tab.page.goto(outing.page)
    form = start(tab, "Match a tag")
    wanted = form.get_by_role("group", name="Has one of these values")
    form.get_by_role("combobox").select_option("diet")
    wanted.get_by_label("Vegan").check()
    form.get_by_role("combobox").select_option("cuisine")
    wanted.get_by_label("Thai").check()
    tab.press("Save rule")
    rule = outing.ok("inspect_rule", rule_id="match")["rule"]
    assert (rule["tag"], rule["any_of"]) == ("cuisine", ["Thai"])
    tab.page.locator("#edit-match").click()
    expect(wanted.get_by_label("Thai")).to_be_checked()


def test_a_large_calendar_comes_from_a_file_and_survives_an_edit(tab, tmp_path):
    move = tab.open("move")
    daily = "DTSTART:20200101T000000 DURATION:PT1H RRULE:FREQ=DAILY DESCRIPTION:" + "x" * 300_000
    (path := tmp_path / "work.ics").write_text(calendar(daily))
    form = start(tab, "Busy times")
    form.locator("[type=file]").set_input_files(path)
    expect(form.locator("textarea[hidden]")).not_to_have_value("")
    tab.press("Save rule")
    tab.sees("#check-busy", "the calendar’s 731 busy times")
    tab.page.locator("#edit-busy").click()
    form.get_by_label("Times that are taken").fill("+7d\n+8d 09:00 to 23:00")
    tab.press("Save rule")
    tab.sees("#check-busy", "09:00–23:00 and the calendar’s 731 busy times", "overlaps the busy time")
    assert move.call("create_proposal")["error"]["code"] == "impossible"
