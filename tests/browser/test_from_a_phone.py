"""Two members and their remote agents, behind the documented Caddy set-up. One approves from a mail."""

import re
import ssl
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
import urllib3
from playwright.sync_api import expect

from coordinator.dev.launcher.stack import free_port_range
from tests.browser.conftest import launch
from tests.browser.test_passkey_ceremonies import AUTHENTICATOR
from tests.support.axe import serious_faults
from tests.support.mcp_client import remote_mcp_client
from tests.support.servers import caddy, mailpit
from tests.support.stack import eventually, planpact_up

pytestmark = pytest.mark.remote
CADDYFILE = Path(__file__).parents[2] / "docs" / "examples" / "Caddyfile"
PHONE = {"viewport": {"width": 390, "height": 844}, "is_mobile": True, "has_touch": True}


def test_two_members_book_side_by_side_and_one_approves_from_a_mail(playwright, tmp_path):
    with ExitStack() as running:
        start, https = running.enter_context, free_port_range(1)
        smtp, inbox = start(mailpit())
        origin = f"https://localhost:{https}"
        stack = start(planpact_up(tmp_path / "data", origin=origin))
        env = {"PLANPACT_ORIGIN": origin, "PLANPACT_PORT": str(stack.layout.port)}
        start(caddy(tmp_path, CADDYFILE.read_text(), https, **env))
        eventually(lambda: list(tmp_path.glob("caddy/certificates/**/*.crt")))
        trust = ssl.create_default_context(cafile=tmp_path / "caddy/pki/authorities/local/root.crt")
        browser = start(contextmanager(launch)(playwright, "--ignore-certificate-errors"))
        pages, agents = {}, {}
        for name, device in [("asha", PHONE), ("ben", {})]:
            page = pages[name] = browser.new_context(**device).new_page()
            page.goto(stack.terminal.act("add_user", {"name": name})["link"])
            page.get_by_role("button", name=f"Join as {name}").click()
            page.wait_for_url(f"{origin}/")
            issued = stack.cli_json("token", "--user", name)
            agents[name] = start(remote_mcp_client(issued["mcp_url"], issued["token"], "auto", verify=trust))

        phone, mail = pages["asha"], f"mailto://127.0.0.1:{smtp}?from=planpact@example.com"
        assert stack.cli("notify", "--user", "ben", f"{mail}&to=ben@example.com").returncode == 0
        assert stack.cli("notify", "--anyone", mail).returncode == 0
        assert "A mail server is set" in stack.cli("notify").stdout
        phone.goto(f"{origin}/account")
        phone.get_by_label("Notify me at").fill("asha@example.com")
        phone.get_by_role("button", name="Notify me").click()
        expect(phone.locator("#notice")).to_have_text("You will be notified at asha@example.com.")
        devtools = phone.context.new_cdp_session(phone)
        devtools.send("WebAuthn.enable")
        devtools.send("WebAuthn.addVirtualAuthenticator", {"options": AUTHENTICATOR})
        code = stack.terminal.act("issue_passkey_code", {"user": "asha"})["code"]
        enrol = "async (code) => (await import('/static/passkey.js')).send('/actions/enrol_passkey', {code})"
        assert phone.evaluate(enrol, code)["ok"]
        stack.terminal.act("end_session", {"user": "asha"})

        plans = {name: agent.ask()[0] for name, agent in agents.items()}

        def link_mailed_to(name):
            search = f"{inbox}/search?query=to:{name}@example.com"
            (found,) = eventually(lambda: urllib3.request("GET", search).json()["messages"])
            assert found["Subject"] == "A plan waits for your approval"
            text = urllib3.request("GET", f"{inbox}/message/{found['ID']}").json()["Text"]
            return re.search(r"https://\S+", text)[0]

        links = {name: link_mailed_to(name) for name in plans}
        assert links == {name: f"{origin}/w/{plan}" for name, plan in plans.items()}
        assert pages["ben"].goto(links["asha"]).status == 404
        for name, other in [("asha", "ben"), ("ben", "asha")]:
            seen = agents[name].call("get_workspace", {"workspace_id": plans[other]}).structured_content
            assert seen["error"]["code"] == "not_found"
            assert plans[other] not in str(agents[name].ok("list_scenarios"))

        assert phone.goto(links["asha"]).status == 401
        assert serious_faults(phone) == []
        phone.screenshot(path=tmp_path / "signed-out.png")
        phone.get_by_role("button", name="Sign in with a passkey").tap()
        approve = phone.get_by_role("button", name="Approve with your passkey")
        expect(approve).to_be_enabled(timeout=30_000)
        phone.screenshot(path=tmp_path / "decision.png")
        assert phone.evaluate("document.documentElement.scrollWidth") <= PHONE["viewport"]["width"]
        approve.tap()
        pages["ben"].goto(links["ben"])
        pages["ben"].get_by_role("button", name="Approve", exact=True).click()

        for name, plan in plans.items():
            expect(pages[name].get_by_role("button", name="Book now")).to_be_visible(timeout=30_000)
            agents[name].ok("commit_proposal", workspace_id=plan)
        ledger = "async (asked) => (await import('/shared/calls.js')).post('/actions/read_ledger', asked)"
        for name, plan in plans.items():
            expect(pages[name].locator("#heading")).to_have_attribute(
                "data-phase", "committed", timeout=30_000
            )
            for provider in ("electricity", "movers", "mail", "internet"):
                rows = pages[name].evaluate(ledger, {"provider": provider, "workspace_id": plan})["data"]
                assert [row["status"] for row in rows["reservations"]] == ["confirmed"]
