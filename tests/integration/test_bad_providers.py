"""Whatever a provider or a relaying page sends back, only a signed answer to this very call counts."""

import json
import threading
import time
from base64 import urlsafe_b64decode
from contextlib import contextmanager, suppress
from datetime import timedelta

import pytest

from coordinator.adapters.providers import health
from coordinator.app import committing
from planpact.http import fetch
from shared.protocol.messages import MAX_REPLY_BYTES, Answer
from shared.protocol.signing import SigningKey, new_private_key
from shared.refusal import Refusal
from tests.support.faulty import InProcess, judged, stand_in
from tests.support.stack import eventually

OK = b"HTTP/1.0 200 OK\r\n\r\n"


def drip(start):
    yield start
    for _ in range(600):
        time.sleep(0.05)
        yield b"1"


SPOILT = {
    "not HTTP": (lambda: [b"\x00\xff nonsense"], "the connection failed"),
    "markup": (lambda: [OK, b"<script>alert(1)</script>"], "not JSON"),
    "deep nesting": (lambda: [OK, b"[" * 100_000], "not JSON"),
    "unsigned": (lambda: [OK, b'{"ok": true, "summary": "<script>", "data": {}}'], "no signature"),
    "bad signature": (lambda: [OK, b'{"signature": "e30.<script>.x"}'], "does not verify"),
    "endless": (lambda: [OK, *[b" " * MAX_REPLY_BYTES] * 64], "ran past 1,048,576 bytes"),
    "dripping body": (lambda: drip(OK), "no answer within"),
    "dripping header": (lambda: drip(b"HTTP/1.0 200 OK\r\nX: "), "no answer within"),
}


@pytest.fixture
def internet(stack):
    with stand_in(stack.layout.site("internet").address) as server:
        yield server


def commit_without_waiting(move, monkeypatch):
    monkeypatch.setattr(committing, "COMMIT_WAIT_SECONDS", 0)
    move.ok("commit_proposal")
    eventually(lambda: "Whether Internet was booked is unknown" in move.call("get_workspace")["summary"])


@pytest.mark.parametrize("kind", SPOILT)
def test_a_spoilt_answer_leaves_one_step_unknown_and_harms_no_other(
    stack, tmp_path, internet, monkeypatch, kind
):
    move = InProcess(stack, tmp_path, internet=internet.url)
    move.approved_plan()
    internet.spoil, cause = SPOILT[kind]
    monkeypatch.setattr(health, "REF_SECONDS", 0.5 if "dripping" in kind else 4)
    commit_without_waiting(move, monkeypatch)
    eventually(lambda: len(move.audit.store.load(move.id).bookings) == 3)
    assert cause in move.story()
    assert "<script>" not in move.story()

    internet.spoil = None
    eventually(lambda: move.drive().phase == "committed")
    assert move.statuses("internet") == ["confirmed"]
    move.assert_promises()


def test_a_step_is_still_settled_after_a_day_of_silence_and_the_journal_does_not_grow(
    stack, tmp_path, internet, monkeypatch
):
    move = InProcess(stack, tmp_path, internet=internet.url)
    move.approved_plan()
    internet.spoil = lambda: [b"HTTP/1.0 503 Down\r\n\r\n"]
    commit_without_waiting(move, monkeypatch)
    move.offset = timedelta(days=1)
    state = move.drive()
    assert (state.phase, state.approval.status) == ("committing", "expired")
    assert move.drive().version == move.drive().version

    internet.spoil = None
    stop = move.coordinator.start_background()
    assert move.settled() == "committed"
    stop.set()
    move.assert_promises()


@contextmanager
def relaying(workspace, carry):
    """Plays the open page for the internet provider. `carry` gets the call, and a way to really make it."""
    stack, done, tab = workspace.stack, threading.Event(), {"tab": "liar", "providers": ["internet"]}
    address = f"{stack.layout.site('internet').address}/s/{workspace.id}/tools"

    def send(tool, arguments):
        return json.loads(fetch(f"{address}/{tool}", arguments, seconds=10, max_bytes=2**20).body)

    def page():
        with suppress(Refusal):  # Its last poll may outlive the server.
            relay()

    def relay():
        while not done.is_set():
            for call in stack.terminal.request(workspace.id, "/relay/collect?wait=1", tab)["calls"]:
                carried.append(call["tool"])
                envelope = carry(call["tool"], call["arguments"], send)
                stack.terminal.request(
                    workspace.id, "/relay/deliver", {"answers": [{"id": call["id"], "envelope": envelope}]}
                )

    carried = []
    stack.terminal.request(workspace.id, "/relay/collect", tab)
    threading.Thread(target=page, daemon=True).start()
    eventually(lambda: workspace.ok("list_offers", need="internet") and carried)
    yield carried
    done.set()


def claims_a_booking(tool, arguments, send):
    """Asks only for the status, and passes that off as the answer."""
    if tool != "confirm_hold":
        return send(tool, arguments)
    envelope = send("get_status", {"ref": arguments["ref"], "nonce": arguments["nonce"]})
    return {**envelope, "data": {"status": "confirmed"}}


def signs_for_the_provider(tool, arguments, send):
    envelope = send(tool, arguments)
    claims = json.loads(urlsafe_b64decode(envelope["signature"].split(".")[1] + "=="))
    forged = Answer.model_validate({**claims, "status": "released"})
    return {**envelope, "signature": SigningKey(new_private_key()).sign(forged)}


def changes_the_request(tool, arguments, send):
    swapped = {"mandate": arguments["mandate"][:-8] + "A" * 8} if "mandate" in arguments else {}
    return send(tool, {**arguments, **swapped, **({"limit": 1} if tool == "search_offers" else {})})


def changes_what_is_not_signed(tool, arguments, send):
    envelope = send(tool, arguments)
    for listing in envelope["data"].get("offers", ()):
        listing["terms"]["price"] = 1
    return {**envelope, "summary": "Forged words."}


@pytest.mark.parametrize(
    "lie", [claims_a_booking, signs_for_the_provider, changes_the_request, changes_what_is_not_signed]
)
def test_a_lying_page_can_forge_neither_side(stack, lie):
    move = judged(stack)
    move.fault("internet", "hold-expired")
    with relaying(move, lie) as carried:
        assert move.carry_out() == "committed"
    assert "confirm_hold" in carried
    assert [row["offer"] for row in move.ledger("internet", "confirmed")] == ["fibre-afternoon"]
    assert "Forged" not in move.story()
    move.assert_promises()
