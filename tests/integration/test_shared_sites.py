"""The studio, the desk and the practice room, reached as the coordinator is."""

from datetime import timedelta

import pytest
import urllib3

from providers.bundled import SHARED_SITES, agent_tools
from providers.showcase.process import create_app
from shared.protocol.errands import Errand
from shared.protocol.site_config import SiteConfig
from shared.protocol.visits import Visit
from shared.times import real_clock
from tests.support.mcp_client import mcp_client
from tests.support.members import Member
from tests.support.process_studio import Session
from tests.support.providers import serving
from tests.support.signer import KEY, ORIGIN, WithStandIn, site_config
from tests.support.stack import PLANPACT, sign_in


def test_a_token_builds_and_offers_a_fork_but_cannot_apply_it(stack):
    studio = stack.agent.at("process")
    key = studio.call(None, "open_process", {"name": "By token", "template": "refund"})["data"]["id"]
    process = studio.workspace(key)
    process.call("update_step", step="approve", capacity=2)
    process.call("fork_process", name="more")
    process.call("update_step", fork="more", step="approve", capacity=3)
    asked = process.call("request_apply", fork="more")
    assert asked["page"] == f"{stack.layout.site('process').origin}/p/{key}"
    answer = {"fingerprint": asked["fingerprint"]}
    assert studio.call(key, "apply_fork", answer)["error"]["code"] == "human_only"
    assert studio.request(key, "/decision", answer)["error"]["code"] == "human_only"
    assert {row["actor"] for row in process.call("get_changes_since")["changes"]} == {"agent"}
    assert stack.cli_json("call", "--site", "process", key, "get_process")["phase"] == "awaiting_approval"


def test_the_desk_of_a_launch_and_the_room_answer_a_token_and_nobody_else(stack):
    launch = stack.open("launch-recovery")
    desk = stack.agent.at("people")
    desk.workspace(launch.id).call("relocate_employee", employee="omar", office="Berlin")
    files = [desk.call(key, "read_personnel_file", {"employee": "omar"}) for key in (launch.id, None)]
    assert ["Relocated to Berlin" in str(file) for file in files] == [True, False]
    assert len(stack.agent.at("practice").get(None, "/tools")["tools"]) == 12
    assert urllib3.request("GET", f"{stack.origin}/sites/practice/tools").status == 401
    assert stack.agent.at("movers").call(None, "get_facts")["error"]["code"] == "not_found"


def test_the_owners_launch_has_its_desk_by_id_among_members_and_a_members_has_not(crowd):
    hers, ours = Member(crowd).open("launch-recovery"), crowd.open("launch-recovery")
    desk, origin = crowd.agent.at("people"), crowd.layout.site("people").origin
    assert desk.call(ours.id, "relocate_employee", {"employee": "omar", "office": "Berlin"})["ok"]
    assert desk.call(hers.id, "list_staff")["error"]["code"] == "not_found"
    owner = {"Cookie": sign_in(crowd.link())}
    link = urllib3.request("GET", f"{crowd.origin}/visit/people", headers=owner, redirect=False)
    visitor = {"Cookie": sign_in(link.headers["Location"])}
    page = urllib3.request("GET", f"{origin}/s/{ours.id}/desk", headers=visitor).data.decode()
    assert "Relocated to Berlin" in page
    listed = page.partition('id="launches"')[2]
    assert (ours.id in listed, hers.id in listed) == (True, False)
    assert urllib3.request("GET", f"{origin}/s/{ours.id}/").status == 404


def test_a_visit_that_ends_while_a_call_waits_gets_no_news(tmp_path, monkeypatch):
    studio = Session(tmp_path)
    answers = iter(["live", "live", "live", None])
    monkeypatch.setattr(WithStandIn, "ask_coordinator", lambda *_: Visit(nonce="", secret=next(answers)))
    assert studio.agent("get_changes_since")["ok"]
    assert studio.agent("get_changes_since")["error"]["code"] == "signed_out"


def test_mcp_has_a_fixed_list_of_the_studios_tools(stack):
    with mcp_client([*PLANPACT, "mcp", "--site", "process"], stack.env) as agent:
        declared = agent.declarations()
        assert {"open_process", "compare_fork"} <= declared.keys()
        assert not {"apply_fork", "delete_process", "open_workspace"} & declared.keys()
        key = agent.call("open_process", {"name": "By MCP"}).structured_content["data"]["id"]
        step = {"workspace_id": key, "id": "start", "kind": "start", "name": "Asked"}
        assert agent.call("add_step", step).structured_content["data"]["changed"]
        assert agent.declarations() == declared


@pytest.mark.parametrize(
    ("claims", "status"),
    [({}, 200), ({"audience": "people"}, 401), ({"path": "/forwarded/w/a/tools"}, 401), ({"age": 2}, 401)],
)
def test_a_site_takes_the_coordinators_word_only_for_that_request(tmp_path, claims, status):
    fields = {"audience": "process", "path": "/forwarded/tools", **claims}
    expiry = real_clock() + timedelta(minutes=1 - fields.pop("age", 0))
    headers = {"Authorization": f"Bearer {KEY.sign(Errand(expires_at=expiry, **fields))}"}
    assert Session(tmp_path).client.get("/forwarded/tools", headers=headers).status_code == status


def test_a_click_applies_nothing_unless_the_coordinator_says_that_it_may(tmp_path):
    with serving(lambda origin: create_app(site_config(tmp_path, "other", origin))) as no_coordinator:
        config = SiteConfig("process", ORIGIN, tmp_path / "process", no_coordinator, KEY.public.text)
        headers = {"Origin": ORIGIN, "Planpact-Session": "once-live"}
        answer = create_app(config).test_client().post("/p/a/actions/apply_fork", json={}, headers=headers)
    assert "did not say whether you are signed in" in answer.json["summary"]


@pytest.mark.parametrize("site", SHARED_SITES)
def test_a_ticket_works_once_at_its_own_site_and_the_visit_ends_with_the_coordinators_session(stack, site):
    def get(url, cookie=""):
        return urllib3.request("GET", url, headers={"Cookie": cookie}, redirect=False)

    def sessions():
        return {row["name"] for row in stack.terminal.act("list_sessions")["sessions"]}

    assert agent_tools(site).about
    earlier, owner = sessions(), sign_in(stack.link())
    link, unused = (get(f"{stack.origin}/visit/{site}", owner).headers["Location"] for _ in range(2))
    here, other = (stack.layout.site(each).origin for each in (site, min({*SHARED_SITES} - {site})))
    page = here + {"process": "/", "practice": "/r/room", "people": "/desk"}[site]
    assert get(link.replace(here, other)).status == 401
    visitor = sign_in(link)
    assert (get(page, visitor).status < 400, get(link).status) == (True, 401)
    as_session = {"Planpact-Session": visitor.partition("=")[2]}
    assert urllib3.request("GET", f"{stack.origin}/account", headers=as_session).status == 401
    (name,) = sessions() - earlier
    stack.terminal.act("end_session", {"name": name})
    assert (get(page, visitor).status, get(unused).status) == (401, 401)
