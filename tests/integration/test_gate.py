"""Who gets through to the person's actions."""

from urllib.parse import urlsplit

import pytest
import urllib3

from coordinator.ui.server_file import ServerFile


def test_only_the_owners_own_page_approves(stack, move):
    cookie = stack.cookie()
    proposal = move.ok("create_proposal")["proposal_id"]
    request = {"fingerprint": move.ok("request_approval", proposal_id=proposal)["fingerprint"]}
    page, port = {"Cookie": cookie, "Origin": stack.origin}, urlsplit(stack.origin).port
    agent = {"Authorization": f"Bearer {ServerFile.read(stack.data).agent_token}"}

    def approve(headers, route="actions"):
        return urllib3.request("POST", f"{move.page}/{route}/approve", json=request, headers=headers)

    strangers = [
        (agent, 403),
        (page | agent, 403),
        (page | {"Origin": stack.layout.site("movers").origin}, 403),
        (page | {"Origin": f"http://localhost:{port + 1}"}, 403),
        (page | {"Origin": "null"}, 403),
        (page | {"Host": f"rebound.example:{port}"}, 400),
        (page | {"Cookie": cookie[:-1]}, 401),
        ({"Cookie": cookie}, 401),
        ({"Authorization": "Bearer "}, 401),
    ]
    assert [approve(headers).status for headers, _ in strangers] == [status for _, status in strangers]
    assert approve(page, "tools").status == 403
    assert move.phase == "awaiting_approval"
    assert approve(page).json()["phase"] == "approved"


@pytest.mark.parametrize("action", ["issue_passkey_code", "reset_passkeys"])
def test_only_the_terminal_issues_codes_and_resets_passkeys(stack, action):
    assert stack.click(f"/actions/{action}")["error"]["code"] == "terminal_only"
    assert stack.script.try_act(action)["error"]["code"] == "terminal_only"
    assert stack.agent.call(None, action)["error"]["code"] == "human_only"


@pytest.mark.parametrize("target", ["//other.example", "%5Cother.example", "@other.example", "a%0D%0AX:1"])
def test_signing_in_never_leads_to_another_site(stack, target):
    response = urllib3.request("GET", f"{stack.link()}&next={target}", redirect=False)
    assert response.headers["Location"].startswith(f"{stack.origin}/")


def test_a_ticket_for_a_provider_does_not_sign_in_to_the_coordinator(stack):
    cookie = stack.cookie()
    sent = urllib3.request("GET", f"{stack.origin}/visit/people", headers={"Cookie": cookie}, redirect=False)
    query = urlsplit(sent.headers["Location"]).query
    assert urllib3.request("GET", f"{stack.origin}/signin?{query}", redirect=False).status == 401


def test_only_a_caller_on_this_machine_is_told_where_the_data_is(stack):
    def page(**headers):
        return urllib3.request("GET", stack.origin, headers={"Accept": "text/html", **headers}).data.decode()

    assert str(stack.data) in page()
    through_a_proxy = page(**{"X-Forwarded-For": "192.0.2.7"})
    assert "planpact link" in through_a_proxy and str(stack.data) not in through_a_proxy
