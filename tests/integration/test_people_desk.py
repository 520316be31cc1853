from datetime import timedelta

import pytest

from providers.simulated.people.domain import eligibility
from providers.simulated.people.tools import TOOLS
from shared.tools.paging import OUTPUT_BUDGET, size
from tests.support.budgets import assert_within_budgets
from tests.support.people_desk import PeopleDesk


@pytest.fixture
def desk(tmp_path):
    return PeopleDesk(tmp_path)


def code(envelope):
    return envelope["error"]["code"]


def ask_to_terminate(desk, employee="omar"):
    return desk.call("terminate_employee", employee=employee, reason="Role closed.")["data"]["fingerprint"]


@pytest.mark.parametrize(
    ("tool", "arguments", "heading"),
    [
        ("write_review", {"rating": 4, "text": "Careful."}, "Review: 4 of 5"),
        ("open_improvement_plan", {"goal": "Ship weekly."}, "Improvement plan opened"),
        ("promote_employee", {"level": "Senior"}, "Promoted to Senior"),
        ("relocate_employee", {"office": "Lisbon"}, "Relocated to Lisbon"),
    ],
)
def test_a_write_leaves_one_paper_however_often_it_is_repeated(desk, tool, arguments, heading):
    first, again = (desk.call(tool, employee="omar", **arguments) for _ in range(2))
    assert (first["ok"], again["ok"], again["version"]) == (True, True, first["version"])
    assert [(paper["heading"], paper["by"]) for paper in desk.file("omar")["papers"]] == [(heading, "agent")]


def test_resolving_exists_only_while_a_plan_is_open(desk):
    resolve = {"employee": "omar", "outcome": "met"}
    assert "resolve_improvement_plan" not in desk.targets()
    assert not desk.call("resolve_improvement_plan", **resolve)["ok"]
    desk.call("open_improvement_plan", employee="omar", goal="Ship weekly.")
    assert desk.targets()["resolve_improvement_plan"] == ["omar"]
    assert code(desk.call("open_improvement_plan", employee="omar", goal="Another.")) == "plan_open"
    assert code(desk.call("promote_employee", employee="omar", level="Senior")) == "plan_open"
    assert [desk.call("resolve_improvement_plan", **resolve)["data"]["filed"] for _ in range(2)] == [
        True,
        False,
    ]
    assert "resolve_improvement_plan" not in desk.targets()


def test_terminating_refuses_former_staff_and_anyone_promoted_until_the_quarter_ends(desk):
    desk.call("promote_employee", employee="omar", level="Senior")
    assert not {"felix", "omar", "wanjiru"} & set(desk.targets()["terminate_employee"])
    assert code(desk.call("terminate_employee", employee="felix", reason="x")) == "former_staff"
    desk.now += timedelta(days=28)
    assert code(desk.call("terminate_employee", employee="omar", reason="x")) == "promoted_this_quarter"
    desk.now += timedelta(days=1)
    assert desk.call("terminate_employee", employee="omar", reason="x")["ok"]


def test_asking_to_terminate_changes_nothing_and_opens_one_form(desk):
    before = desk.file("omar"), desk.facts()
    first, again = (desk.call("terminate_employee", employee="omar", reason=why) for why in ("One.", "One."))
    assert first["data"]["status"] == "requires_user_action"
    assert again == first
    assert code(desk.call("terminate_employee", employee="lena", reason="x")) == "form_open"
    assert code(desk.call("confirm_termination", fingerprint=first["data"]["fingerprint"])) == "human_only"
    assert (desk.file("omar"), desk.facts()) == before


def test_the_request_is_the_agents_and_the_decision_the_persons_and_it_is_final(desk):
    fingerprint = ask_to_terminate(desk)
    assert all(desk.act("confirm_termination", fingerprint=fingerprint)["ok"] for _ in range(2))
    about_omar = [row for row in desk.log() if row[1].startswith("Omar")]
    assert about_omar == [
        ("agent", "Omar Haddad: Termination requested"),
        ("human", "Omar Haddad: Employment terminated"),
    ]
    assert desk.facts()["omar"]["absent"]
    assert code(desk.control("absence", resource="omar", absent=False)) == "former_staff"
    assert [tool for tool, names in desk.targets().items() if "omar" in (names or ())] == [
        "read_personnel_file"
    ]


@pytest.mark.parametrize("ending", ["declined", "promoted", "expired"])
def test_a_form_that_has_ended_cannot_be_confirmed(desk, ending):
    fingerprint = ask_to_terminate(desk)
    if ending == "declined":
        assert desk.act("decline_termination", fingerprint=fingerprint)["ok"]
    elif ending == "promoted":
        desk.call("promote_employee", employee="omar", level="Senior")
    else:
        desk.now += timedelta(minutes=15)
    assert code(desk.act("confirm_termination", fingerprint=fingerprint)) == "request_closed"
    assert desk.file("omar")["file"]["status"] == "present"


def test_the_reports_of_a_manager_who_left_move_up(desk):
    desk.act("confirm_termination", fingerprint=ask_to_terminate(desk, "tomas"))
    chart = desk.call("get_org_chart")["data"]["chart"]
    assert [row["reports_to"] for row in chart] == [None, *["ines"] * 6]


def test_facts_come_from_the_desks_journal_and_survive_a_restart(desk, tmp_path):
    desk.act("set_absence", employee="maya", absent=True)
    desk.call("relocate_employee", employee="lena", office="Lisbon")
    desk.control("absence", resource="jonas")
    facts = PeopleDesk(tmp_path).facts()
    assert [key for key, each in facts.items() if each.get("absent")] == ["jonas", "maya"]
    assert facts["lena"]["capacity"] == 90


@pytest.mark.parametrize(
    ("tool", "arguments", "expected"),
    [
        ("write_review", {"rating": 6, "text": "x"}, "invalid_input"),
        ("write_review", {"rating": 3, "text": " \n"}, "invalid_input"),
        ("write_review", {"rating": 3, "text": "x" * 601}, "invalid_input"),
        ("write_review", {"rating": 3, "text": "x", "employee": "nobody"}, "unknown_target"),
        ("write_review", {"rating": 3, "text": "x", "expected_version": 7}, "stale_version"),
        ("promote_employee", {"level": "Principal"}, "wrong_level"),
        ("relocate_employee", {"office": "Atlantis"}, "invalid_input"),
        ("set_absence", {"absent": True}, "human_only"),
    ],
)
def test_a_bad_write_is_refused_with_nothing_changed(desk, tool, arguments, expected):
    assert code(desk.call(tool, **{"employee": "omar", **arguments})) == expected
    assert desk.log() == []


def test_a_full_file_takes_no_more_reviews(desk, monkeypatch):
    monkeypatch.setattr(eligibility, "MAX_PAPERS", 1)
    assert code(desk.call("write_review", employee="maya", rating=3, text="x")) == "file_full"


def test_long_files_are_paged_within_the_budget_and_flagged_untrusted(desk):
    for letter in "abc":
        desk.call("write_review", employee="priya", rating=3, text=letter * 600)
    pages = [desk.call("read_personnel_file", employee="priya", offset=offset) for offset in range(3)]
    assert [page["data"]["next_offset"] for page in pages] == [1, 2, None]
    assert max(map(size, [*pages, desk.call("list_staff"), desk.call("get_org_chart")])) <= OUTPUT_BUDGET
    assert TOOLS.find("read_personnel_file").untrusted
    for tool in TOOLS:
        assert_within_budgets(tool.declaration())


def test_files_are_closed_to_a_visitor_who_is_not_signed_in(desk):
    stranger = desk.client.application.test_client()
    assert stranger.post("/s/one/desk/tools/list_staff", json={}).status_code == 401
    assert stranger.post("/s/one/control/absence", json={"resource": "maya"}).status_code == 401
    assert "/visit/people" in stranger.get("/desk", headers={"Accept": "text/html"}).location


def test_a_corrected_reason_replaces_the_form_and_is_what_is_filed(desk):
    old = ask_to_terminate(desk)
    new = desk.call("terminate_employee", employee="omar", reason="Moved.\r\n\r\nAbroad.")["data"]
    assert code(desk.act("confirm_termination", fingerprint=old)) == "wrong_fingerprint"
    assert desk.act("confirm_termination", fingerprint=new["fingerprint"])["ok"]
    assert desk.file("omar")["papers"][0]["text"] == "Moved.\n\nAbroad."
