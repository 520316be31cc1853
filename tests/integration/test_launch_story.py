from urllib.request import urlopen

import pytest

from tests.support.stories import play_story
from tests.walk.site import FetchedPages


@pytest.fixture
def launch(stack):
    return stack.open("launch-recovery")


def page_of(launch, site):
    with urlopen(f"{launch.stack.layout.site(site).origin}/s/{launch.id}/") as response:
        return response.read().decode().partition("Holds and bookings")[0]


def test_the_story_ends_on_time_with_only_the_contractor_replaced_and_the_sites_changed(launch):
    assert "Changed" not in page_of(launch, "tracker")
    play_story("launch-recovery", launch, lambda tool, arguments: launch.call(tool, **arguments))
    ended = launch.ok("get_workspace")
    assert (ended["total"], ended["finish"], ended["overload_percent"]) == ("$424,000", "2027-09-30", 9)
    assert [row["status"] for row in launch.ledger("contractors")] == ["released", "confirmed"]
    assert [row["status"] for row in launch.ledger("tracker")] == ["confirmed"] * 4
    assert page_of(launch, "tracker").count("Changed") == 4
    assert "$424,000" in page_of(launch, "finance")
    assert "Unavailable" in page_of(launch, "people")


def test_deferred_scope_can_be_restored_after_it_was_committed(launch):
    launch.act("set_absence", resource="maya")
    assert launch.carry_out() == "committed"
    assert "Deferred" in page_of(launch, "tracker")
    assert launch.carry_out(policy="keep-scope") == "committed"
    assert "Deferred" not in page_of(launch, "tracker")
    assert launch.ok("get_workspace")["overload_percent"] == 9


def test_booked_capacity_shows_on_the_staff_list(launch):
    draft = launch.ok("create_proposal", start_from="current")["proposal_id"]
    launch.ok("modify_proposal", proposal_id=draft, need="capacity", offer="cover-lena")
    launch.ok("modify_proposal", proposal_id=draft, need="funding", offer="release-8000")
    launch.approve(draft)
    launch.ok("commit_proposal", proposal_id=draft)
    assert launch.settled() == "committed"
    assert "100 + 10 points" in page_of(launch, "people")


def test_a_second_recovery_releases_just_what_it_spends_and_shows_a_task_going_back(launch):
    launch.act("set_absence", resource="maya")
    launch.ok("lock_need", need="analytics")
    made = launch.call("create_proposal")
    assert "the default with Analytics dashboard locked" in made["summary"]
    assert launch.carry_out() == "committed"
    launch.act("set_absence", resource="maya", absent=False)
    launch.act("set_absence", resource="lena")
    proposal = launch.ok("create_proposal")["proposal_id"]
    fingerprint = launch.ok("request_approval", proposal_id=proposal)["fingerprint"]
    shown = launch.act("show_request", fingerprint=fingerprint)["data"]
    assert "restore" in {step["do"] for step in shown["steps"]}
    assert "every rule holds in" in shown["risk"]
    launch.approve(proposal)
    launch.ok("commit_proposal", proposal_id=proposal)
    assert launch.settled() == "committed"
    assert launch.ok("get_workspace")["total"] == "$432,200"
    assert "$432,200" in page_of(launch, "finance")
    assert [row["offer"] for row in launch.ledger("finance", "confirmed")] == ["release-12200"]


def test_an_absence_of_a_week_takes_a_quarter_of_the_storys_capacity(launch):
    assert launch.act("set_absence", resource="maya", **{"from": "2027-09-06", "until": "2027-09-10"})["ok"]
    assert launch.ok("get_workspace")["peak_load_percent"] == 134  # 100 points on 75.
    assert launch.act("set_absence", resource="maya", absent=False, **{"from": "2027-09-07"})["ok"]
    assert launch.ok("get_workspace")["peak_load_percent"] == 106  # On 95.
    backwards = launch.act("set_absence", resource="maya", **{"from": "2027-09-10", "until": "2027-09-06"})
    assert "until is before from" in backwards["error"]["message"]


@pytest.mark.parametrize(("absent", "is_offered"), [("maya", True), ("priya", False)])
def test_the_main_button_offers_a_lock_only_if_a_plan_can_keep_it(launch, absent, is_offered):
    launch.act("set_absence", resource=absent)
    proposal = launch.ok("create_proposal")["proposal_id"]
    assert "analytics" in {step["need"] for step in launch.rows("steps", proposal_id=proposal)}
    main = FetchedPages(launch.stack).read(f"/w/{launch.id}").select_one("button.primary[data-action]")
    assert main["data-action"].endswith("lock_need" if is_offered else "request_approval")
