"""Walks every route, tool and action as each kind of caller who should be kept out."""

import json
import re
from base64 import b64encode
from dataclasses import replace
from itertools import product
from types import SimpleNamespace

import pytest
import urllib3

from coordinator.accounts import rules
from coordinator.app.wiring import build
from coordinator.scenario_file import bundled
from coordinator.settings import Settings
from coordinator.ui.server_file import ServerFile
from coordinator.ui.tools import WORKSPACE_TOOLS
from coordinator.ui.tools.home import tools as HOME_TOOLS
from coordinator.ui.web.app import create_app
from providers.bundled import create_site_app
from shared.protocol.succession import KEYS_PATH
from tests.support.members import Member

MISSING = "w-0000000000"
# Who gets past each bundled site's routes. The rest must refuse everyone but the owner and their agents.
OPEN_AT_EVERY_SITE = {"/healthz", "/session-worker.js", "/.well-known/planpact.json", KEYS_PATH}
OPEN_AT_A_SIMULATION = {"/"}
OPEN_TO_WHOEVER_KNOWS_THE_SANDBOX = {
    f"/s/<sandbox>/{end}" for end in ("", "view", "version", "take", "change", "tools", "tools/<name>")
}


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    return create_app(build(Settings(tmp_path_factory.mktemp("routes"))))


@pytest.fixture(scope="module")
def cast(crowd):
    holder, stranger, viewer, approver = (Member(crowd) for _ in range(4))
    workspace = holder.open()
    workspace.ok("request_approval", proposal_id=workspace.ok("create_proposal")["proposal_id"])
    assert workspace.act("share_workspace", name=viewer.name, role="viewer")["ok"]
    assert workspace.act("share_workspace", name=approver.name, role="approver")["ok"]
    revoked = holder.act("issue_token", {"name": "old"})["token"]
    holder.act("revoke_token", {"name": "old"})
    callers = {
        "signed out": {},
        "a revoked token": bearer(revoked),
        "the owner": bearer(ServerFile.read(crowd.data).owner_token),
        "another member": stranger.page,
        "another member's agent": bearer(stranger.token),
        "a viewer": viewer.page,
        "a viewer's agent": bearer(viewer.token),
        "an approver": approver.page,
        "the holder": holder.page,
        "the holder's agent": bearer(holder.token),
    }

    def ask(caller, method, path, body=None):
        sent = (body or {}) if method == "POST" else None
        return urllib3.request(
            method, crowd.origin + path, json=sent, headers=callers[caller], redirect=False
        )

    return SimpleNamespace(ask=ask, workspace=workspace, callers=callers)


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def requests_to(app):
    """Each route with each method, and with each tool's name where it takes one. `@` is the workspace."""
    for route in app.url_map.iter_rules():
        tools = WORKSPACE_TOOLS if route.rule.startswith("/w/") else HOME_TOOLS
        names = [tool.name for tool in tools] if re.search("/(tools|actions)/<", route.rule) else ["x"]
        for method in route.methods - {"HEAD", "OPTIONS"}:
            for name in names:
                path = re.sub(r"<any\((\w+).*?>", r"\1", route.rule).replace("<stream>", "@")
                yield route.rule, method, re.sub("<.*?>", name, path)


def code(response):
    return response.json()["error"]["code"] if response.status >= 400 else None


def test_every_route_tool_and_action_has_a_rule(app):
    declared = {
        "ROUTES": {route.rule for route in app.url_map.iter_rules()},
        "HOME_TOOLS": {tool.name for tool in HOME_TOOLS},
        "WORKSPACE_TOOLS": {tool.name for tool in WORKSPACE_TOOLS},
    }
    for table, names in declared.items():
        ruled = set(getattr(rules, table))
        assert not (new := names - ruled), (
            f"Say who may use {new}: one line in {table} of coordinator/accounts/rules.py."
        )
        assert not ruled - names, f"These are gone: take them out of {table}."
    for route, rule in rules.ROUTES.items():
        assert ("<stream>" in route) == (rule in ("viewer", "approver", "holder")), route


def test_what_has_no_rule_is_refused_even_to_the_owner(tmp_path, monkeypatch):
    coordinator = build(Settings(tmp_path))
    app = create_app(coordinator)
    app.add_url_rule("/forgotten", view_func=lambda: "secret")
    monkeypatch.delitem(rules.HOME_TOOLS, "list_workspaces")
    client, owner = app.test_client(), bearer(coordinator.services.accounts.owner_token)
    for answer in (
        client.get("/forgotten", headers=owner),
        client.post("/actions/list_workspaces", headers=owner),
    ):
        assert answer.status_code == 403
        assert "accounts/rules.py" in answer.json["error"]["fix"]


@pytest.mark.parametrize("caller", ["signed out", "a revoked token"])
def test_without_a_live_credential_nothing_but_the_public_routes_answers(app, cast, caller):
    for route, method, path in requests_to(app):
        if rules.ROUTES[route] != "public":
            assert cast.ask(caller, method, path.replace("@", cast.workspace.id)).status == 401, path


@pytest.mark.parametrize("caller", ["another member", "another member's agent", "the owner"])
def test_someone_elses_workspace_answers_exactly_as_a_missing_one(app, cast, caller):
    asked = [(method, path, None) for _, method, path in requests_to(app) if "@" in path]
    asked.append(("GET", "/wares?workspace=@", None))
    file = {"filename": "move.toml", "content": b64encode(bundled()["move"].read_bytes()).decode()}
    for action, body in (
        ("tools/open_workspace", {"workspace_id": "@"}),
        ("tools/open_workspace", {"scenario": "move", "compete_with": "@"}),
        ("actions/open_file", {**file, "compete_with": "@"}),
        ("actions/delete_workspace", {"workspace_id": "@"}),
        ("actions/read_ledger", {"provider": "movers", "workspace_id": "@"}),
    ):
        asked.append(("POST", f"/{action}", body))
    naming = {
        tool.name for tool in HOME_TOOLS if {"workspace_id", "compete_with"} & {*tool.input.model_fields}
    }
    tried = {path.rpartition("/")[2] for _, path, body in asked if body}
    assert naming - {"solve_file"} == tried, "Try the new tool above. solve_file ignores the field."

    def answer(workspace, method, path, body):
        body = json.loads(json.dumps(body).replace("@", workspace))
        response = cast.ask(caller, method, path.replace("@", workspace), body)
        return code(response), response.status, response.data.decode().replace(workspace, "@")

    for each in asked:
        theirs = answer(cast.workspace.id, *each)
        assert theirs == answer(MISSING, *each), each
        assert theirs[0] in ("not_found", "human_only"), each


@pytest.mark.parametrize("caller", ["a viewer", "a viewer's agent", "an approver"])
def test_a_guest_changes_nothing_and_gets_no_refs_or_sandboxes(app, cast, caller):
    decisions = {"approve", "reject", "revoke", "commit_proposal"} if caller == "an approver" else set()
    allowed = {tool.name for tool in WORKSPACE_TOOLS if tool.read_only} | decisions
    ledger = cast.workspace.ledger("movers")
    assert ledger
    for _, method, path in requests_to(app):
        if "@" in path and path.rpartition("/")[2] not in decisions:
            answer = cast.ask(caller, method, path.replace("@", cast.workspace.id))
            if method == "POST" and path.rpartition("/")[2] not in allowed:
                assert code(answer) in ("forbidden", "human_only"), path
            assert answer.status < 500, path
            assert ledger[0]["ref"].encode() not in answer.data, path
            assert b"eyJhbGci" not in answer.data, f"{path} has a signed token, which names both."
            assert ledger[0]["sandbox"].partition("--")[2].encode() not in answer.data, path
    assert cast.ask(caller, "POST", f"/w/{cast.workspace.id}/tools/get_workspace").status == 200
    for action in ("delete_workspace", "read_ledger"):
        body = {"workspace_id": cast.workspace.id} | ({"provider": "movers"} if "ledger" in action else {})
        assert code(cast.ask(caller, "POST", f"/actions/{action}", body)) in ("forbidden", "human_only")
    assert cast.workspace.phase == "awaiting_approval"


def test_a_member_can_read_everything_of_their_own_workspace(app, cast):
    for _, method, path in requests_to(app):
        if method == "GET" and "@" in path:
            answer = cast.ask("the holder", method, path.replace("@", cast.workspace.id))
            assert answer.status not in (401, 403, 404, 500), f"{path}: does it pass the caller on?"


def test_no_agent_does_the_persons_part(app, cast):
    persons = {tool.name for tool in (*HOME_TOOLS, *WORKSPACE_TOOLS) if tool.human_only}
    for route, method, path in requests_to(app):
        is_for_tools = re.search("/(tools|live|mcp|me$)", route) and path.rpartition("/")[2] not in persons
        if rules.ROUTES[route] != "public" and not is_for_tools:
            answer = cast.ask("the holder's agent", method, path.replace("@", cast.workspace.id))
            assert code(answer) in ("human_only", "forbidden"), path


def test_a_member_does_nothing_of_the_owners(cast):
    owners = {name for name, rule in rules.HOME_TOOLS.items() if rule == "owner"}
    assert owners >= {tool.name for tool in HOME_TOOLS if re.search("connect|user|limit|accept", tool.name)}
    for name in owners:
        assert code(cast.ask("another member", "POST", f"/actions/{name}")) == "forbidden"
    assert code(cast.ask("another member", "GET", "/visit/people")) == "forbidden"
    for tool in HOME_TOOLS:
        if "user" in tool.input.model_fields and tool.name not in owners:
            body = {"user": "owner"} | ({"name": "x"} if "name" in tool.input.model_fields else {})
            answer = cast.ask("another member", "POST", f"/actions/{tool.name}", body)
            assert answer.json()["error"]["code"] == "terminal_only"


@pytest.mark.parametrize("site", ["movers", "tracker", "finance", "people", "process", "practice"])
def test_a_bundled_site_shows_a_member_nothing_of_anyone_elses(crowd, cast, tmp_path, site):
    app = create_site_app(replace(crowd.layout.site_config(site), data=tmp_path))
    is_simulation = site in crowd.layout.settings().simulations
    public = OPEN_AT_EVERY_SITE | (OPEN_AT_A_SIMULATION if is_simulation else set())
    origin = crowd.layout.site(site).origin
    fix = "Put it behind the site's gate, or name it among the open routes at the top of this file."

    def ask(caller, method, route, workspace):
        path = re.sub("<.*?>", "x", re.sub("<(stream|sandbox)>", workspace, route.rule))
        headers = cast.callers[caller] | {"Origin": origin}
        answer = urllib3.request(method, origin + path, headers=headers)
        return answer.status, answer.data.decode()

    callers = ("signed out", "a revoked token", "another member", "a viewer's agent")
    for route, caller in product(app.url_map.iter_rules(), callers):
        for method in route.methods - {"HEAD", "OPTIONS"}:
            status, text = ask(caller, method, route, cast.workspace.id)
            if route.rule in public or route.endpoint.endswith("static"):
                assert cast.workspace.id not in text, route
            elif route.rule in OPEN_TO_WHOEVER_KNOWS_THE_SANDBOX:
                assert (status, text.replace(cast.workspace.id, MISSING)) == ask(
                    caller, method, route, MISSING
                )
            else:
                assert status in (401, 403), f"{route} lets in {caller}. {fix}"
