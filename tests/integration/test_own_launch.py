"""A lead's own project, from two sheets to the exported one."""

import csv
import io
from base64 import b64decode, b64encode
from pathlib import Path

import urllib3
from openpyxl import load_workbook

from tests.integration.test_launch_story import page_of
from tests.support.stack import Workspace

EXAMPLES = Path(__file__).parents[2] / "docs/examples"
WEEK = {"from": "2027-09-13", "until": "2027-09-17"}


def page(launch):
    return urllib3.request("GET", launch.page, headers={"Cookie": launch.stack.cookie()}).data.decode()


def test_a_lead_imports_marks_a_week_away_compares_approves_and_everything_agrees(stack, tmp_path):
    sheets = "--team", EXAMPLES / "team.csv", "--tasks", EXAMPLES / "tasks.csv"
    terms = "--contractor-rate", "250", "--budget", "1000"
    launch = Workspace(stack, stack.cli_json("new", "launch-recovery", *sheets, *terms)["id"])
    assert launch.ok("get_workspace")["peak_load_percent"] == 90

    assert launch.act("set_absence", resource="ada-okafor", **WEEK)["ok"]
    assert launch.call("create_proposal")["error"]["code"] == "impossible"
    offered = page(launch)
    for words in ("A budget of $2,250 would do", "Delivering by Wed 29 Sep would do", "Less scope"):
        assert words in offered

    more = {"id": "spending-cap", "kind": "budget", "max": "2250"}
    hired = launch.act("relax", rules=[more], plan=True)["data"]["proposal_id"]
    launch.act(
        "relax",
        rules=[{"id": "launch", "kind": "delivery_date", "planned": "2027-09-29", "slips_above": 1000}],
    )
    launch.ok("simulate_proposal", proposal_id=launch.ok("create_proposal")["proposal_id"])
    compared = launch.ok("compare_proposals")["plans"][1:]
    assert [(each["total"], each["broken"]) for each in compared] == [("$2,250", []), ("$0", [])]
    assert all("weakest_rule_percent" in each for each in compared)

    launch.approve(hired)
    assert all(part in page(launch) for part in ('id="card-risk"', "stuck →"))
    launch.ok("commit_proposal", proposal_id=hired)
    assert launch.settled() == "committed"

    assert stack.cli("export", launch.id, tmp_path / "out.csv").returncode == 0
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
    before = list(csv.DictReader((EXAMPLES / "tasks.csv").read_text().splitlines()))
    marks = {"Change": "Reassigned to a contractor", "Was": "Ada Okafor, 2027-09-13 to 2027-09-17"}
    expected = [row | {"Change": "", "Was": "", "Cost (USD)": ""} for row in before]
    expected[1] |= marks | {"owner": "Contractor", "Cost (USD)": "2250"}
    assert rows == expected
    assert launch.ok("get_workspace")["total"] == "$2,250"
    assert [row["offer"] for row in launch.ledger("tracker", "confirmed")] == ["orders-api.contractors+0"]
    assert [row["offer"] for row in launch.ledger("finance", "confirmed")] == ["release-2250"]
    assert all("$2,250" in page_of(launch, site) for site in ("tracker", "finance"))
    assert "Away from Mon 13 Sep until Fri 17 Sep" in page_of(launch, "people")


def test_text_from_a_sheet_stays_text_in_the_page_and_the_export(stack):
    tasks = "task,owner,points,skill,start,end\n=1+1 <b>x</b>,Ben Ito,2.5,frontend,2027-09-06,2027-09-10\n"
    files = {"team": (EXAMPLES / "team.csv").read_bytes(), "tasks": tasks.encode()}
    sent = {name: {"filename": "a.csv", "content": b64encode(raw).decode()} for name, raw in files.items()}
    launch = Workspace(stack, stack.terminal.act("open_project", sent)["workspace_id"])
    assert launch.ok("get_workspace")["peak_load_percent"] == 25
    assert "<b>x</b>" not in page(launch)
    book = load_workbook(io.BytesIO(b64decode(launch.act("export_tasks", format="xlsx")["data"]["content"])))
    assert (book.active["A2"].value, book.active["A2"].data_type) == ("=1+1 <b>x</b>", "s")


def test_a_long_plan_draws_what_is_wrong_and_the_rest_on_request(stack):
    rows = [f"Task {n},Ben Ito,0.01,frontend,2027-09-06,2027-09-10" for n in range(59)]
    last = "Last,Ada Okafor,1,,2027-09-13,2027-09-17"
    tasks = "\n".join(["task,owner,points,skill,start,end", *rows, last])
    files = {"team": (EXAMPLES / "team.csv").read_bytes(), "tasks": tasks.encode()}
    sent = {name: {"filename": "a.csv", "content": b64encode(raw).decode()} for name, raw in files.items()}
    launch = Workspace(stack, stack.terminal.act("open_project", sent)["workspace_id"])
    assert 'id="need-last"' not in page(launch) and "Show the other 10 rows" in page(launch)
    assert launch.act("set_absence", resource="ada-okafor", **WEEK)["ok"]
    assert 'id="need-last"' in page(launch)
    launch.page += "?rows=all"
    assert page(launch).count('<li id="need-') == 60
