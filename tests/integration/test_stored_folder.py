"""A data folder that 0.1.0 wrote opens whole, and everything in it carries on."""

import json
import runpy
import sys
import tarfile
from datetime import datetime
from pathlib import Path

import pytest
import urllib3

from coordinator.ui.remote import Remote
from coordinator.ui.server_file import ServerFile
from providers.kit import SiteConfig
from shared.money import format_money
from shared.times import real_clock
from tests.support.faulty import InProcess
from tests.support.providers import serving
from tests.support.receipts import STORED, export, problems
from tests.support.stack import Workspace, owner_key, planpact_up

EXAMPLE = Path(__file__).parents[2] / "docs" / "examples" / "workshop_provider.py"
ONE_EACH = {"electricity": 1, "movers": 1, "mail": 1, "internet": 1}


def unpacked(folder):
    with tarfile.open(STORED / "folder-1.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return unpacked(tmp_path_factory.mktemp("released"))


@pytest.fixture(scope="module")
def contents(folder):
    return json.loads((folder / "contents.json").read_bytes())


@pytest.fixture(scope="module")
def reopened(folder):
    with planpact_up(folder / "data") as stack:
        yield stack


def visitor(stack, site):
    way_in = urllib3.request(
        "GET", f"{stack.origin}/visit/{site}", headers={"Cookie": stack.cookie()}, redirect=False
    )
    cookie = urllib3.request("GET", way_in.headers["Location"], redirect=False).headers["Set-Cookie"]
    origin = stack.layout.site(site).origin
    headers = {"Cookie": cookie.split(";")[0], "Origin": origin}
    return lambda path, **arguments: urllib3.request(
        "POST", origin + path, json=arguments, headers=headers
    ).json()


def test_its_receipts_verify(folder):
    stored = {path.stem: json.loads(path.read_bytes()) for path in (folder / "receipts").iterdir()}
    assert {name: problems(receipt) for name, receipt in stored.items()} == {name: [] for name in stored}
    assert len(stored) == 7


@pytest.mark.parametrize(
    ("name", "overview"),
    [
        ("repaired", "booked"),
        ("half_booked", "needs_attention"),
        ("abandoned", "cancelled"),
        ("undone_trip", "booked_with_gaps"),
        ("launch", "booked"),
    ],
)
def test_its_workspaces_read_as_their_receipts_did(reopened, folder, contents, name, overview):
    then = json.loads((folder / "receipts" / f"{name}.json").read_bytes())["summary"]
    booked = sum(item["status"] == "booked" for item in then["itinerary"])
    total = format_money(then["totals"]["total"], then["totals"]["currency"])
    rows = {row["id"]: row for row in reopened.terminal.act("list_workspaces")["workspaces"]}
    row, workspace = rows[contents[name]], Workspace(reopened, contents[name])
    assert (row["overview"], row["booked"], row["total"]) == (overview, booked, total)
    assert problems(export(workspace)) == []
    for page in (workspace.page, f"{workspace.page}/receipt"):
        assert urllib3.request("GET", page, headers={"Cookie": reopened.cookie()}).status == 200


def test_the_half_booked_move_is_repaired(reopened, contents):
    move = Workspace(reopened, contents["half_booked"])
    assert move.carry_out("propose_repair") == "committed"
    assert move.confirmed() == ONE_EACH
    assert problems(export(move)) == []


def test_the_waiting_approval_can_still_be_given(reopened, contents, tmp_path):
    move = InProcess(reopened, unpacked(tmp_path) / "data", contents["waiting"])
    move.offset = datetime.fromisoformat(contents["captured_at"]) - real_clock()
    assert move.act("approve", fingerprint=contents["fingerprint"])["ok"]
    assert move.phase == "approved"


def test_the_waiting_proposal_is_booked_after_its_request_has_lapsed(reopened, contents):
    move = Workspace(reopened, contents["waiting"])
    move.approve("A")
    move.ok("commit_proposal")
    assert (move.settled(), move.confirmed()) == ("committed", ONE_EACH)


def test_the_launch_is_undone(reopened, contents):
    launch = Workspace(reopened, contents["launch"])
    assert launch.carry_out("propose_undo") == "committed"
    assert not any(launch.confirmed(["tracker", "people", "contractors", "finance"]).values())


def test_the_desk_keeps_its_papers_and_takes_more(reopened, contents):
    post, tools = visitor(reopened, "people"), f"/s/{contents['launch']}/desk/tools"
    assert post(f"{tools}/resolve_improvement_plan", employee="omar", outcome="met")["ok"]
    papers = post(f"{tools}/read_personnel_file", employee="omar")["data"]["papers"]
    assert "Review: 4 of 5" in [paper["heading"] for paper in papers]


def test_the_process_keeps_its_fork_and_applies_it(reopened, contents):
    post, path = visitor(reopened, "process"), contents["process"]
    assert post(f"{path}/tools/simulate_process", fork="more", cases=300)["ok"]
    asked = post(f"{path}/tools/request_apply", fork="more")["data"]
    assert post(f"{path}/actions/apply_fork", fingerprint=asked["fingerprint"])["ok"]
    assert post(f"{path}/tools/inspect_step", step="approve")["data"]["step"]["capacity"] == 2


def test_the_kit_providers_booking_is_undone(reopened, folder, contents, monkeypatch):
    monkeypatch.chdir(folder / "workshop")
    monkeypatch.syspath_prepend(EXAMPLE.parent)
    monkeypatch.setattr(SiteConfig, "trusted_key", owner_key(reopened.data).public)
    app = runpy.run_path(str(EXAMPLE))["app"]
    database = sys.modules.pop("workshop").database
    bicycle = Workspace(reopened, contents["bicycle"])
    with serving(lambda origin: app) as url:
        reopened.terminal.act("connect_provider", {"url": url})
        bicycle.ok("propose_undo")
        reopened.terminal.act(
            "approve", {"fingerprint": bicycle.ok("request_approval")["fingerprint"]}, bicycle.id
        )
        bicycle.ok("commit_proposal")
        assert bicycle.settled() == "committed"
    with database() as db:
        assert db.execute("SELECT * FROM jobs").fetchall() == []


def test_the_released_token_still_works_and_is_the_owners_to_revoke(reopened, tmp_path):
    released = ServerFile.read(unpacked(tmp_path) / "data")
    agent = Remote(reopened.origin, released.agent_token)
    assert agent.call(None, "list_scenarios")["data"]["workspaces"]
    Remote(reopened.origin, released.owner_token).act("revoke_token", {"name": "default"})
    assert agent.call(None, "list_scenarios")["error"]["code"] == "signed_out"
