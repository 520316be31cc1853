"""A sandbox lasts as long as something uses it."""

import json

from providers.kit.ledger import MIGRATIONS
from shared.sqlite import Sqlite


def sandboxes(stack):
    db = Sqlite(stack.data / "internet" / "provider.db", MIGRATIONS)
    return {name for (name,) in db.rows("SELECT id FROM sandboxes UNION SELECT sandbox FROM reservations")}


def test_it_goes_with_the_last_workspace_that_competes_in_it(stack, move):
    rival = stack.open("move", compete_with=move.id)
    move.carry_out()
    assert stack.cli("delete", move.id, "--yes").returncode == 0
    assert move.id in sandboxes(stack)
    assert rival.ok("list_offers", need="internet")["offers"]
    assert stack.cli("delete", rival.id, "--yes").returncode == 0
    assert move.id not in sandboxes(stack)


def test_neither_solving_nor_a_refused_file_leaves_one(stack, tmp_path):
    plan = {
        "title": "A test",
        "currency": "INR",
        "timezone": "UTC",
        "needs": [{"id": "a", "provider": "internet"}],
    }
    file, before = tmp_path / "plan.json", sandboxes(stack)
    file.write_text(json.dumps(plan))
    assert stack.cli("solve", file).returncode == 0
    file.write_text(json.dumps({**plan, "currency": "USD"}))
    assert "in INR, but this plan’s currency is USD" in stack.cli("new", file).stderr
    assert sandboxes(stack) == before
