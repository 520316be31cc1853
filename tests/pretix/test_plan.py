"""The site as a real process, between a real coordinator and a real pretix, whose orders are the judge."""

import os
import pty
import subprocess
from contextlib import contextmanager

import pytest
import urllib3

from coordinator.dev.launcher.stack import free_port_range, wait_until_healthy
from tests.pretix.box_office import BoxOffice, payments
from tests.pretix.server import ORGANIZER, TOKEN
from tests.support.stack import PLANPACT, Workspace, eventually, planpact_up

pytestmark = [pytest.mark.pretix, pytest.mark.timeout(400)]


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    with planpact_up(tmp_path_factory.mktemp("stack")) as running:
        yield running


def arguments(url, event):
    return ["pretix", "--url", url, "--organizer", ORGANIZER, "--event", event]


@contextmanager
def site(stack, wire, office, *options):
    port = free_port_range(1)
    command = [*PLANPACT, *arguments(wire.url, office.slug), "--port", str(port), *options]
    command += ["--coordinator", stack.origin]
    log = stack.data / f"{office.slug}.log"
    environment = {**stack.env, "PRETIX_TOKEN": TOKEN}
    with log.open("w") as out, subprocess.Popen(command, env=environment, stdout=out, stderr=out) as process:
        try:
            wait_until_healthy(f"http://127.0.0.1:{port}", lambda: process.poll() is None)
            yield f"http://127.0.0.1:{port}"
        finally:
            stack.cli("disconnect", "pretix")
            process.terminate()
            print(log.read_text())
    assert not [
        file for file in stack.data.rglob("*") if file.is_file() and TOKEN.encode() in file.read_bytes()
    ]


def ask(plan, maker):
    proposal = plan.ok(maker)["proposal_id"]
    return proposal, plan.ok("request_approval", proposal_id=proposal)["fingerprint"]


def approve_at_terminal(plan, fingerprint):
    keyboard, terminal = pty.openpty()
    with os.fdopen(keyboard, "wb", buffering=0) as typing, os.fdopen(terminal) as screen:
        typing.write(b"y\n")
        answered = plan.stack.cli("approve", plan.id, fingerprint, input=None, stdin=screen)
    assert answered.returncode == 0, answered.stderr


def commit(plan, proposal):
    plan.ok("commit_proposal", proposal_id=proposal)
    return plan.settled()


def test_a_mixed_plan_survives_a_sell_out_a_lost_reply_a_repair_and_an_undo(pretix, wire, stack):
    office = BoxOffice(pretix, has_subevents=True)
    ticket = office.product()
    first = office.date(22, "Trio")
    second = office.date(23, "Big band", item_price_overrides=[{"item": ticket["id"], "price": "1500.00"}])
    office.quota(2, [ticket], subevent=first)
    office.quota(2, [ticket], subevent=second)

    def simulated():
        return {provider: plan.ledger(provider) for provider in ("hotels", "transfers")}

    with site(stack, wire, office, "--email", "asha@example.org") as address:
        assert stack.cli("connect", address).returncode == 0
        plan = Workspace(stack, stack.cli("new", "docs/examples/night-out.toml").stdout.strip())

        proposal, fingerprint = ask(plan, "create_proposal")
        (held,) = office.orders()
        assert (held["status"], held["total"], held["email"]) == ("n", "2401.00", "asha@example.org")

        clicked = stack.click(f"/w/{plan.id}/actions/approve", fingerprint=fingerprint)
        assert clicked["error"]["code"] == "stronger_approval_required"
        for scripted in (["--yes"], []):
            refused = stack.cli("approve", plan.id, fingerprint, *scripted, "--json", input="y\n")
            assert "stronger_approval_required" in refused.stdout
        assert plan.call("commit_proposal", proposal_id=proposal)["error"]["code"] == "approval_required"
        assert office.statuses() == ["n"]
        approve_at_terminal(plan, fingerprint)

        office.post(f"orders/{held['code']}/mark_expired/")
        office.sell(ticket, 2, subevent=first)
        assert commit(plan, proposal) == "partial"
        assert office.statuses() == ["c", "p"]
        assert payments(office.orders()[0]) == []
        assert plan.confirmed(["hotels", "transfers"]) == {"hotels": 1, "transfers": 1}
        kept = simulated()

        proposal, fingerprint = ask(plan, "propose_repair")
        approve_at_terminal(plan, fingerprint)
        wire.lose_reply("^POST [^ ]*/mark_paid/ ")
        assert commit(plan, proposal) == "committed"
        assert office.statuses() == ["c", "p", "p"]
        booked = office.orders()[2]
        assert [line["subevent"] for line in booked["positions"]] == [second, second]
        assert payments(booked) == [("confirmed", "3000.00")]
        assert simulated() == kept

        proposal, fingerprint = ask(plan, "propose_undo")
        assert office.statuses() == ["c", "p", "p"]
        approve_at_terminal(plan, fingerprint)
        wire.lose_reply("^POST [^ ]*/mark_canceled/ ")
        assert commit(plan, proposal) != "partial"
        assert office.statuses() == ["c", "p", "c"]
        assert plan.confirmed(["hotels", "transfers"]) == {"hotels": 0, "transfers": 0}


def test_check_provider_passes_and_leaves_no_order_standing(pretix, wire, stack):
    office = BoxOffice(pretix)
    office.quota(3, [office.product()])
    with site(stack, wire, office, "--hold-seconds", "12") as address:
        report = stack.cli_json("check-provider", address, "--yes", "--wait", "13")
    assert [result for result in report["results"] if result["outcome"] != "passed"] == []
    assert (report["ok"], report["left_behind"]) == (True, [])
    assert set(office.statuses()) == {"c"}


def test_a_lapsed_hold_gives_up_its_seat_though_nobody_calls(pretix, wire, stack):
    office = BoxOffice(pretix)
    ticket = office.product()
    office.quota(1, [ticket])
    with site(stack, wire, office, "--hold-seconds", "3") as address:
        hold = {"ref": "a-ref-that-is-then-forgotten", "offer": f"product{ticket['id']}"}
        assert urllib3.request("POST", f"{address}/tools/hold_offer", json=hold, timeout=30).json()["ok"]
        eventually(lambda: office.statuses() == ["c"])
    office.sell(ticket, 1)


@pytest.mark.parametrize(
    ("token", "cause"),
    [("a-wrong-token", "does not know this token"), (TOKEN, "Check the organizer and the event")],
)
def test_a_wrong_token_or_event_is_explained_before_the_site_starts(pretix, stack, tmp_path, token, cause):
    (tmp_path / "token").write_text(f"{token}\r\n", "utf-8-sig")
    refused = stack.cli(*arguments(pretix, "no-such-event"), "--token-file", tmp_path / "token")
    assert refused.returncode == 1
    assert cause in refused.stderr
    assert token not in refused.stdout + refused.stderr
