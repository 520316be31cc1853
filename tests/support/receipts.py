"""Makes and alters receipts. `python -m tests.support.receipts` writes the stored one of this format."""

import json
import tempfile
from datetime import datetime
from pathlib import Path

from coordinator.receipt.document import FORMAT, issue
from coordinator.receipt.verifying import verify
from shared.journal.entries import chain
from tests.support.authenticator import Authenticator
from tests.support.stack import planpact_up

STORED = Path(__file__).parents[1] / "stored"


def export(workspace):
    return workspace.stack.terminal.get(workspace.id, "/receipt.json")


def problems(receipt, **expected):
    verdict = verify(json.dumps(receipt).encode(), {name: {key} for name, key in expected.items()})
    return [problem.message for problem in verdict.problems]


def rechained(entries):
    """Journal entries with fresh numbers and hashes, whatever was done to their contents."""
    chained = []
    for seq, each in enumerate(entries, 1):
        previous, at = chained[-1].hash if chained else "", datetime.fromisoformat(each["at"])
        chained.append(chain(each["stream"], seq, previous, at, each["actor"], each["kind"], each["data"]))
    return chained


def reissued(entries, key):
    """What someone who holds the coordinator's key could make."""
    return issue(rechained(entries), key).as_json()


def repair_with_passkey(stack):
    """The move with a lost slot and a lost reply; a passkey, enrolled on the way, approves the repair."""
    move, device = stack.open("move"), Authenticator(stack.origin)
    move.fault("internet", "slot-lost")
    move.fault("mail", "reply-lost")
    assert move.carry_out() == "partial"
    code = stack.terminal.act("issue_passkey_code")["code"]
    options = stack.click("/actions/enrol_passkey", code=code)["data"]["options"]
    assert stack.click("/actions/enrol_passkey", code=code, passkey=device.create(options))["ok"]
    repair = move.ok("propose_repair")["proposal_id"]
    request = {"fingerprint": move.ok("request_approval", proposal_id=repair)["fingerprint"]}
    options = stack.click(f"/w/{move.id}/actions/approve", **request)["data"]["options"]
    assert stack.click(f"/w/{move.id}/actions/approve", **request, passkey=device.get(options))["ok"]
    move.ok("commit_proposal")
    assert move.settled() == "committed"
    return move


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as data, planpact_up(Path(data)) as running:
        made = export(repair_with_passkey(running))
    STORED.mkdir(exist_ok=True)
    (STORED / f"receipt-{FORMAT}.json").write_text(json.dumps(made, ensure_ascii=False) + "\n", "utf-8")
