"""MCP over HTTP, with the official SDK's client: by bearer token and by OAuth."""

import re

import mcp_types as types
import pytest
import urllib3
from mcp.client.auth import OAuthClientProvider
from mcp.shared.auth import AuthorizationCodeResult, OAuthClientMetadata

from tests.support.mcp_client import mcp_client, remote_mcp_client
from tests.support.members import Member
from tests.support.oauth import CALLBACK, PING, authorization_url, exchange, ping, query, register
from tests.support.stack import PLANPACT


@pytest.fixture
def member(crowd):
    return Member(crowd)


def test_a_remote_agent_sees_only_its_persons_workspaces_and_cannot_approve(crowd, member):
    move = Member(crowd).open()
    with remote_mcp_client(f"{crowd.origin}/mcp", member.token) as agent:
        workspace, request = agent.ask()
        answer = {"workspace_id": workspace, "fingerprint": request["fingerprint"]}
        assert agent.call("approve", answer).is_error
        theirs = agent.call("get_workspace", {"workspace_id": move.id}).structured_content
        assert theirs["error"]["code"] == "not_found"
        assert agent.ok("get_workspace", workspace_id=workspace)
    assert crowd.agent.call(workspace, "get_workspace")["error"]["code"] == "not_found"


def test_only_a_live_token_gets_in(crowd, member):
    assert ping(crowd, member.token).status == 200
    assert ping(crowd, member.token, Origin="http://elsewhere.example").status == 403
    # The server hangs up on a body that it has not read, so that connection must not be used again.
    assert (
        ping(crowd, member.token, PING | {"params": {"x": "x" * 300_000}}, Connection="close").status == 413
    )
    assert ping(crowd, "", **member.page).status == 401
    crowd.terminal.act("revoke_token", {"user": member.name, "name": "helper"})
    refused = ping(crowd, member.token)
    assert refused.status == 401
    assert "oauth-protected-resource" in refused.headers["WWW-Authenticate"]


def test_a_client_that_opens_pages_is_given_the_approval_page_and_a_rejection_stands(crowd, member):
    opened = []

    async def reject(context, params):
        opened.append(params.url)
        fingerprint = re.search(r"[0-9a-f]{64}", visit(member, params.url).data.decode())[0]
        assert click(member, f"{params.url}/actions/reject", fingerprint=fingerprint)["ok"]
        return types.ElicitResult(action="accept")

    with remote_mcp_client(f"{crowd.origin}/mcp", member.token, "auto", reject) as agent:
        workspace, request = agent.ask()
        assert opened == [request["page"]]
        phase = agent.call("get_workspace", {"workspace_id": workspace}).structured_content["phase"]
        assert phase not in ("awaiting_approval", "approved")


@pytest.mark.slow
def test_over_stdio_an_older_client_is_given_the_page_too(crowd):
    opened = []

    async def accept(context, params):
        opened.append(params.url)
        return types.ElicitResult(action="accept")

    with mcp_client([*PLANPACT, "mcp"], crowd.env, on_elicit=accept) as agent:
        workspace, request = agent.ask()
    assert opened == [request["page"]]
    assert crowd.agent.get(workspace, "/tools")["phase"] == "awaiting_approval"


class Storage:
    tokens = client = None

    async def get_tokens(self):
        return self.tokens

    async def set_tokens(self, tokens):
        self.tokens = tokens

    async def get_client_info(self):
        return self.client

    async def set_client_info(self, client):
        self.client = client


def test_the_sdks_oauth_client_gets_an_ordinary_token_by_consent(crowd, member):
    storage, back, url = Storage(), {}, f"{crowd.origin}/mcp"

    async def browse(address):
        consent = visit(member, address).headers["Location"]
        assert "&lt;b&gt;Chat" in visit(member, consent).data.decode()
        back.update(query(click(member, consent, allow=True)["data"]["next"]))

    async def returned():
        return AuthorizationCodeResult(**back)

    described = OAuthClientMetadata(client_name="<b>Chat", redirect_uris=[CALLBACK])
    with remote_mcp_client(url, auth=OAuthClientProvider(url, described, storage, browse, returned)) as agent:
        assert agent.ok("list_scenarios")
    _, listed = crowd.terminal.act("list_tokens", {"user": member.name})["tokens"]
    assert listed["name"].startswith("<b>Chat") and listed["expires"]
    crowd.terminal.act("revoke_token", {"user": member.name, "name": listed["name"]})
    assert ping(crowd, storage.tokens.access_token).status == 401


def visit(member, url):
    return member.get(url.removeprefix(member.origin))


def click(member, url, **arguments):
    return urllib3.request("POST", url, json=arguments, headers=member.page).json()


def authorize(member, client, **changes):
    return visit(member, authorization_url(member, client, **changes))


def test_a_code_works_once_for_its_own_client_secret_and_verifier(crowd, member):
    client = register(crowd, method="client_secret_post")
    consent = authorize(member, client).headers["Location"]
    code = query(click(member, consent, allow=True)["data"]["next"])["code"]
    secret = {"client_secret": client["client_secret"]}
    assert exchange(crowd, client, code, client_secret="wrong")["error"] == "invalid_client"
    assert exchange(crowd, register(crowd), code)["error"] == "invalid_grant"
    assert exchange(crowd, client, code, code_verifier="w" * 50, **secret)["error"] == "invalid_grant"
    assert exchange(crowd, client, query(consent)["request"], **secret)["error"] == "invalid_grant"
    assert ping(crowd, code).status == 401
    assert ping(crowd, exchange(crowd, client, code, **secret)["access_token"]).status == 200
    assert exchange(crowd, client, code, **secret)["error"] == "invalid_grant"


def test_only_the_person_consents_and_a_faulty_request_is_sent_nowhere(crowd, member):
    client = register(crowd)
    consent = authorize(member, client).headers["Location"]
    for headers, status in [
        ({"Authorization": f"Bearer {member.token}"}, 403),
        ({"Cookie": member.page["Cookie"]}, 401),
    ]:
        assert urllib3.request("POST", consent, json={"allow": True}, headers=headers).status == status
    denied = click(member, consent, allow=False)["data"]["next"]
    assert query(denied) == {"error": "access_denied", "state": "s"}
    assert click(member, consent.replace("request=", "request=x"), allow=True)["ok"] is False
    for fault in [{"redirect_uri": CALLBACK + "2"}, {"resource": CALLBACK}, {"response_type": "token"}]:
        assert authorize(member, client, **fault).status == 400
    for callback in ["javascript:alert(1)", "http://plain.example/back"]:
        assert register(crowd, callback)["error"] == "invalid_redirect_uri"
