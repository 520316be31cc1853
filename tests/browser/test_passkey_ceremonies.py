"""Passkeys in a real browser, with Chromium's virtual authenticator."""

import json

import pytest
from playwright.sync_api import expect

from tests.support.axe import serious_faults
from tests.support.receipts import export, problems
from tests.support.stack import eventually, planpact_up

AUTHENTICATOR = {
    "protocol": "ctap2",
    "transport": "internal",
    "hasResidentKey": True,
    "hasUserVerification": True,
    "isUserVerified": True,
}
# On what some password managers hand over, the browser's own method throws.
AS_A_PASSWORD_MANAGER = "PublicKeyCredential.prototype.toJSON = () => { throw new TypeError(); };"


@pytest.fixture(scope="module")
def enrolled(plain_browser, tmp_path_factory):
    with planpact_up(tmp_path_factory.mktemp("passkeys")) as stack, plain_browser.new_context() as context:
        context.add_init_script(AS_A_PASSWORD_MANAGER)
        page = context.new_page()
        devtools = context.new_cdp_session(page)
        devtools.send("WebAuthn.enable")
        device = devtools.send("WebAuthn.addVirtualAuthenticator", {"options": AUTHENTICATOR})
        page.goto(stack.link())
        card = page.locator("#passkeys")
        expect(card).to_contain_text("No passkey is enrolled")
        card.get_by_text("Enrol a passkey").click()
        card.get_by_label("One-time code").fill(stack.cli_json("passkey", "enrol")["data"]["code"])
        card.get_by_label("Name for this passkey").fill("<b>Laptop</b>")
        card.get_by_role("button", name="Enrol").click()
        expect(card).to_contain_text("Enrolled: “<b>Laptop</b>”", timeout=30_000)
        yield (
            stack,
            page,
            lambda ok: devtools.send("WebAuthn.setUserVerified", {**device, "isUserVerified": ok}),
        )


def send(page, url, /, **arguments):
    script = "async ([url, args]) => (await import('/static/passkey.js')).send(url, args)"
    return page.evaluate(script, [url, arguments])


def lock_movers(move):
    locked = move.call(
        "lock_need", need="movers", offer=move.ok("list_offers", need="movers")["offers"][0]["offer"]
    )
    assert locked["ok"], locked
    return locked["version"]


def test_only_the_passkey_approves_and_the_receipt_proves_it(enrolled):
    stack, page, _ = enrolled
    move = stack.open()
    proposal = move.ok("create_proposal")["proposal_id"]
    request = {"fingerprint": move.ok("request_approval", proposal_id=proposal)["fingerprint"]}
    for remote in (stack.script, stack.terminal):
        assert remote.try_act("approve", request, move.id)["error"]["code"] == "passkey_required"
    page.goto(move.page)
    page.get_by_role("button", name="Approve with your passkey").click()
    eventually(lambda: move.phase == "approved")
    move.ok("commit_proposal")
    assert move.settled() == "committed"

    (passkey,) = stack.terminal.act("list_passkeys")["passkeys"]
    assert problems(export(move), passkey=passkey["key"]) == []
    page.goto(f"{move.page}/receipt")
    expect(page.get_by_role("region", name="Approvals")).to_contain_text("with a passkey")
    expect(page.get_by_role("region", name="Itinerary").get_by_role("listitem")).to_have_count(4)
    assert serious_faults(page) == []
    with page.expect_download() as download:
        page.get_by_role("link", name="Download signed JSON").click()
    assert json.loads(download.value.path().read_bytes()) == export(move)


def test_it_guards_unlocking_loosening_and_connecting(enrolled):
    stack, page, _ = enrolled
    move = stack.open()
    lock_movers(move)
    cap = {"id": "cap", "kind": "budget", "max": "6000"}
    move.ok("add_rule", rule=cap)
    guarded = {
        "unlock_need": {"need": "movers"},
        "set_rule": {"rule": {**cap, "max": "9000"}},
        "relax": {"rules": [{**cap, "max": "9500"}]},
        "remove_rule": {"rule_id": "cap"},
    }
    for action, arguments in guarded.items():
        assert stack.terminal.try_act(action, arguments, move.id)["error"]["code"] == "passkey_required"
        assert send(page, f"{move.page}/actions/{action}", **arguments)["ok"]
    provider = {"url": stack.layout.site("movers").origin}
    assert stack.terminal.try_act("connect_provider", provider)["error"]["code"] == "passkey_required"
    assert send(page, "/actions/connect_provider", **provider)["error"]["code"] == "name_taken"


def test_a_user_who_fails_verification_changes_nothing(enrolled):
    stack, page, set_verified = enrolled
    move = stack.open()
    version = lock_movers(move)
    set_verified(False)
    answer = send(page, f"{move.page}/actions/unlock_need", need="movers")
    set_verified(True)
    assert (answer["error"]["code"], move.call("get_workspace")["version"]) == ("passkey_declined", version)


def test_it_guards_a_termination_and_a_fork(enrolled):
    stack, page, _ = enrolled
    desk, studio = stack.agent.at("people"), stack.agent.at("process")
    leaving = desk.call(None, "terminate_employee", {"employee": "omar", "reason": "Role closed."})
    key = studio.call(None, "open_process", {"name": "Refunds", "template": "refund"})["data"]["id"]
    process = studio.workspace(key)
    process.call("update_step", step="approve", capacity=2)
    process.call("fork_process", name="more")
    process.call("update_step", fork="more", step="approve", capacity=3)
    for asked, button, shown in [
        (leaving["data"], "Terminate Omar", "Role closed."),
        (process.call("request_apply", fork="more"), "Apply these changes", "capacity 2 → 3"),
    ]:
        page.goto(asked["page"])
        page.get_by_role("button", name=button).click()
        page.wait_for_url(f"{stack.origin}/sites/**")
        expect(page.locator("main")).to_contain_text(shown)
        path, answer = page.url.removeprefix(stack.origin), {"fingerprint": asked["fingerprint"]}
        assert stack.click(path, **answer)["error"]["code"] == "passkey_required"
        page.get_by_role("button", name=button).click()
        expect(page.locator("#activity")).to_contain_text("(passkey)")
