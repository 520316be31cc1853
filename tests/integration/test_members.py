"""Members and their agents, side by side at one coordinator."""

import json
from concurrent.futures import ThreadPoolExecutor
from time import sleep

import pytest
import urllib3

from coordinator.ui.remote import Remote
from tests.support.authenticator import Authenticator
from tests.support.members import Member
from tests.support.stack import Workspace, sign_in


@pytest.fixture
def asha(crowd):
    return Member(crowd)


@pytest.fixture
def ben(crowd):
    return Member(crowd, "ben")


def test_two_members_book_side_by_side_and_removing_one_loses_no_booking(crowd, asha, ben, tmp_path):
    hers, his = asha.open(), ben.open()
    assert (hers.carry_out(), his.carry_out()) == ("committed", "committed")
    assert (asha.listed(), asha.listed(search=his.id), ben.listed(search="w-")) == ([hers.id], [], [his.id])
    assert his.id not in str((asha.get("/").data, asha.agent.call(None, "list_scenarios")))
    assert asha.act("read_ledger", {"provider": "movers"})["reservations"] == hers.ledger("movers")
    owners = (
        crowd.terminal.act("list_workspaces"),
        crowd.terminal.act("read_ledger", {"provider": "movers"}),
    )
    assert hers.id not in str(owners)

    receipt = asha.get(f"/w/{hers.id}/receipt.json").data
    named = {each["kind"]: (each.get("person"), each.get("agent")) for each in json.loads(receipt)["entries"]}
    assert (named["ApprovalRequested"], named["ApprovalGranted"]) == (
        (asha.name, "helper"),
        (asha.name, None),
    )
    assert named["ProviderAnswered"] == (None, None)
    (tmp_path / "receipt.json").write_bytes(receipt)
    assert crowd.cli("verify", tmp_path / "receipt.json").returncode == 0

    crowd.terminal.act("remove_user", {"name": asha.name})
    assert hers.call("get_workspace")["error"]["code"] == "signed_out"
    assert asha.get("/").status == 401
    inherited = Workspace(crowd, hers.id)
    assert set(inherited.confirmed().values()) == {1}
    assert inherited.carry_out("propose_undo") == "committed"
    assert inherited.confirmed()["movers"] == 0


def test_the_same_plan_from_two_members_is_two_workspaces(asha, ben):
    plan = {"needs": [{"id": "van", "provider": "movers"}], "currency": "INR", "timezone": "Asia/Kolkata"}

    def opened(member):
        return member.agent.call(None, "open_workspace", {"plan": plan})["data"]["workspace_id"]

    hers = opened(asha)
    asha.act("share_workspace", {"name": ben.name, "role": "viewer"}, hers)
    assert opened(asha) == hers != opened(ben)


def test_an_approver_approves_until_the_sharing_stops_even_while_waiting(asha, ben):
    hers = asha.open()
    assert hers.act("share_workspace", name=ben.name.upper(), role="approver")["ok"]
    assert ben.listed() == [hers.id]
    asked = hers.ok("request_approval", proposal_id=hers.ok("create_proposal")["proposal_id"])
    version = Workspace(ben, hers.id).act("approve", fingerprint=asked["fingerprint"])["version"]
    assert hers.phase == "approved"
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(
            ben.agent.call, hers.id, "get_changes_since", {"version": version, "wait_seconds": 20}
        )
        sleep(0.2)
        assert hers.act("share_workspace", name=ben.name, role="none")["ok"]
        assert waiting.result()["error"]["code"] == "not_found"
    assert ben.listed() == []


def test_a_preview_does_not_use_a_link_up_and_it_then_works_once(crowd):
    link = crowd.terminal.act("add_user", {"name": "Chitra Rao"})["link"]
    for method, agent in (
        ("GET", "Slackbot-LinkExpanding 1.0"),
        ("GET", "WhatsApp/2.23"),
        ("HEAD", "curl/8"),
    ):
        preview = urllib3.request(method, link, headers={"User-Agent": agent}, redirect=False)
        assert (preview.status, preview.headers.get("Set-Cookie")) == (200, None)
    page = urllib3.request("GET", f"{crowd.origin}/account", headers={"Cookie": sign_in(link)})
    assert b"Signed in as Chitra Rao" in page.data
    assert [urllib3.request(method, link, redirect=False).status for method in ("GET", "POST")] == [401, 401]


def test_a_member_cannot_read_a_connected_calendar(crowd, asha):
    rule = {"id": "diary", "kind": "busy", "calendar": "room"}
    needs = [{"id": "cake", "offers": [{"id": "plum", "price": 30}]}]
    plan = {"title": "Tea", "currency": "EUR", "timezone": "UTC", "needs": needs, "rules": [rule]}
    assert asha.open().call("add_rule", rule=rule)["error"]["code"] == "forbidden"
    assert asha.agent.call(None, "open_workspace", {"plan": plan})["error"]["code"] == "forbidden"
    assert crowd.agent.call(None, "open_workspace", {"plan": plan})["error"]["code"] == "unknown_provider"


def test_a_session_can_be_ended_alone_or_with_every_other(crowd, asha):
    def status(cookie):
        return urllib3.request("GET", f"{crowd.origin}/tools", headers={"Cookie": cookie}).status

    phone, unused = sign_in(asha.act("make_link")["link"]), asha.act("make_link")["link"]
    first, _ = asha.act("list_sessions")["sessions"]
    asha.act("end_session", {"name": first["name"]})
    assert (status(asha.page["Cookie"]), status(phone)) == (401, 200)
    assert crowd.cli("sessions", "--user", asha.name, "--end-all").returncode == 0
    assert (status(phone), urllib3.request("GET", unused, redirect=False).status) == (401, 401)


def test_tokens_from_the_terminal(crowd, asha):
    made = crowd.cli_json("token", "--user", asha.name, "--name", "laptop", "--days", 7)
    agent = Remote(made["url"], made["token"])
    assert agent.call(None, "list_scenarios")["ok"]
    listed = crowd.cli_json("token", "--user", asha.name, "--list")
    assert [(each["name"], bool(each["expires"])) for each in listed] == [("helper", False), ("laptop", True)]
    assert crowd.cli("token", "--revoke", "laptop").returncode == 2
    assert crowd.cli("token", "--user", asha.name, "--revoke", "laptop").returncode == 0
    assert agent.call(None, "list_scenarios")["error"]["code"] == "signed_out"


def test_saved_details_are_offered_only_in_ones_own_workspaces(asha, ben):
    asha.act("save_details", {"details": {"name": "Asha Rao", "shoe": "38"}})
    hers = asha.open()
    assert b"Use my saved name<" in asha.get(f"/w/{hers.id}").data
    assert hers.act("use_saved_details")["ok"]
    saved = hers.act("save_scenario")["data"]["toml"]
    assert "Asha Rao" in saved and "shoe" not in saved
    assert ben.open().act("use_saved_details")["error"]["code"] == "nothing_to_do"


def test_a_members_passkey_is_theirs_alone_and_guards_sharing(crowd, asha, ben):
    device, code = (
        Authenticator(crowd.origin),
        crowd.terminal.act("issue_passkey_code", {"user": asha.name})["code"],
    )
    assert ben.try_act("enrol_passkey", {"code": code})["error"]["code"] == "code_refused"
    options = asha.try_act("enrol_passkey", {"code": code})["data"]["options"]
    asha.act("enrol_passkey", {"code": code, "passkey": device.create(options)})
    assert ben.act("list_passkeys") == crowd.terminal.act("list_passkeys") == {"passkeys": []}
    hers, share = asha.open(), {"name": ben.name, "role": "approver"}
    options = hers.act("share_workspace", **share)["data"]["options"]
    assert ben.listed() == []
    assert hers.act("share_workspace", **share, passkey=device.get(options))["ok"]
    assert ben.listed() == [hers.id]
