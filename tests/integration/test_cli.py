import json
import os
import pty
import re
import socket
import subprocess
import sys

import pytest

from coordinator.ui.cli import main
from coordinator.ui.cli.commands import COMMANDS
from tests.support.stack import PLANPACT

TWO_VISITS = """
title = "Two visits"
currency = "INR"
timezone = "Asia/Kolkata"
rules = [{id = "cap", kind = "budget", max = "%s"}, {id = "apart", kind = "no_overlap"}]
[[needs]]
id = "power"
offers = [{id = "mon", price = "750.00", start = "2027-03-01T10:00", end = "2027-03-01T11:00"}]
[[needs]]
id = "net"
offers = [
  {id = "clash", price = "100", start = "2027-03-01T10:30", end = "2027-03-01T11:30"},
  {id = "later", price = "200", start = "2027-03-01T11:00", end = "2027-03-01T12:00"},
]
"""


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_an_example(name):
    command = main.get_command(None, name)
    assert f"planpact {name}" in f"{command.help} {command.epilog}"


@pytest.mark.parametrize(
    ("words", "unused"),
    [
        (["--help"], {"pydantic", "pycurl", "rich"}),
        (["new", "move"], {"pydantic", "rich"}),
        (["verify", "tests/stored/receipt-2.json"], {"pycurl", "rich", "flask", "sqlite3", "numpy"}),
    ],
)
def test_a_command_loads_no_library_that_it_does_not_use(words, unused, tmp_path, monkeypatch):
    monkeypatch.setenv("PLANPACT_DATA", str(tmp_path))
    program = "import atexit, sys; atexit.register(lambda: print(*sys.modules))\n"
    program += "from coordinator.ui.cli import main; main()"
    run = subprocess.run([sys.executable, "-c", program, *words], capture_output=True, text=True)
    loaded = set(run.stdout.splitlines()[-1].split())
    assert run.returncode == 0 or "No server has left its address" in run.stderr
    assert "click" in loaded and not loaded & unused


@pytest.mark.parametrize("scenario", ["move", "launch-recovery", "trip"])
@pytest.mark.slow
def test_the_demo_plays_a_whole_story(stack, scenario):
    played = stack.cli("demo", scenario, "--yes")
    assert played.returncode == 0, played.stderr
    assert re.search(r"(?s)! .+: failed\..+You approved proposal [BC].+: booked\.", played.stdout)
    assert max(map(len, (played.stdout + played.stderr).splitlines())) < 80
    assert not re.search(r"[a-z]_[a-z]", played.stdout)
    assert "confirmed" in played.stdout.split("own ledgers")[1]


def test_the_demo_plays_an_open_request_and_a_later_change(stack):
    played = stack.cli("demo", "--yes")
    assert played.returncode == 0, played.stderr
    assert max(map(len, played.stdout.splitlines())) < 80
    story, ledgers = played.stdout.split("own ledgers")
    first, second = story.split("Make it three of us")
    assert [len(re.findall(r"booked\. Confirmation \S+", each)) for each in (first, second)] == [4, 4]
    assert (ledgers.count("confirmed"), ledgers.count("cancelled")) == (8, 0)


def test_the_terminal_shows_the_plan_and_records_how_it_was_approved(stack, move):
    def approvals():
        return [change["what"].split()[-1] for change in move.changes() if change.get("after") == "granted"]

    assert stack.cli("call", move.id, "create_proposal").returncode == 0
    fingerprint = json.loads(stack.cli("call", move.id, "request_approval").stdout)["data"]["fingerprint"]
    declined = stack.cli("approve", move.id, fingerprint, input="n\n")
    assert (declined.returncode, move.phase) == (1, "awaiting_approval")
    assert fingerprint in declined.stderr
    assert all(row["title"] in declined.stderr for row in move.rows("steps", proposal_id="A"))

    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"y\n")
    assert stack.cli("approve", move.id, fingerprint[:12], input=None, stdin=terminal).returncode == 0
    assert stack.cli("act", move.id, "revoke").returncode == 0
    move.ok("request_approval")
    assert stack.cli("approve", move.id, fingerprint, "--yes").returncode == 0
    assert approvals() == ["(terminal)", "(scripted)"]


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["call", "ID", "commit_proposal"], 1, "approval_required"),
        (["call", "ID", "create_proposal", '{"expected_version": 1}'], 1, "stale_version"),
        (["call", "ID", "create_proposal", '{"colour": "red"}'], 2, "colour: unknown field"),
        (["call", "ID", "create_proposal", "{oops"], 2, "not valid JSON"),
        (["call", "ID", "list_offers", '{"need": "Mail forwarding"}'], 2, "need: must be an id"),
        (["user", "add", "O'Brien"], 2, "name: may have only letters"),
        (["call", "ID", "book_everything"], 2, "There is no tool"),
        (["call", "ID", "approve", '{"fingerprint": "x"}'], 1, "Only the person"),
        (["tools", "w-nothing"], 2, "no workspace"),
        (["new", "x" * 300], 2, "cannot be used"),
        (["connect", "http://localhost:9000"], 2, "owner's sign-in"),
        (["new", "mvoe"], 2, "move"),
        (["fault", "nobody", "down", "--workspace", "ID"], 2, "electricity"),
        (["bookings", "nobody"], 2, "not a bundled simulation"),
        (["connect", "ftp://example"], 2, "not a provider's address"),
    ],
)
def test_a_refusal_names_its_cause(stack, move, arguments, status, cause):
    refused = stack.cli(*(move.id if each == "ID" else each for each in arguments))
    assert refused.returncode == status
    assert cause in refused.stdout + refused.stderr
    assert "Traceback" not in refused.stderr


def test_a_port_in_use_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        command = [*PLANPACT, "up", "--no-browser", "--port", str(port), "--data", str(tmp_path)]
        refused = subprocess.run(command, capture_output=True, text=True)
    assert refused.returncode == 1
    assert f"Port {port}" in refused.stderr
    assert "--port" in refused.stderr


def test_solve_plans_a_file_or_names_the_conflict(stack, tmp_path):
    file = tmp_path / "visits.toml"
    file.write_text(TWO_VISITS % 5000)
    solved = stack.cli_json("solve", file)
    assert (solved["status"], solved["choices"]) == ("optimal", {"power": "mon", "net": "later"})
    file.write_text(TWO_VISITS % 900)
    impossible = stack.cli("solve", file, "--json")
    assert impossible.returncode == 1
    assert sorted(json.loads(impossible.stdout)["conflict"]) == ["apart", "cap"]


@pytest.mark.parametrize("command", ["new", "solve"])
def test_a_huge_scenario_file_is_refused_at_the_readers_limit(stack, tmp_path, command):
    file = tmp_path / "huge.toml"
    with file.open("wb") as sparse:
        sparse.truncate(2**30)
    refused = stack.cli(command, file)
    assert refused.returncode == 2
    assert "larger than 8 MB" in refused.stderr


def test_solve_asks_the_providers_that_a_file_names(stack):
    assert set(stack.cli_json("solve", "move")["choices"]) == {"electricity", "movers", "mail", "internet"}


def test_solve_says_why_nothing_is_on_sale(stack, tmp_path):
    need = {"id": "flight", "provider": "flights", "query": {"item": "delhi-gao"}}
    file = tmp_path / "goa.json"
    file.write_text(json.dumps({"title": "Goa", "currency": "INR", "timezone": "UTC", "needs": [need]}))
    impossible = stack.cli("solve", file)
    assert impossible.returncode == 1
    assert "“delhi-gao”. Otherwise there is, for example: delhi-goa," in impossible.stdout


def test_a_misspelt_command_gets_a_suggestion(stack):
    refused = stack.cli("aprove")
    assert refused.returncode == 2
    assert "'approve'" in refused.stderr


def test_only_a_settled_workspace_can_be_deleted(stack, move):
    move.approve(move.ok("create_proposal")["proposal_id"])
    assert "still has holds" in stack.cli("delete", move.id, "--yes").stderr
    move.ok("commit_proposal")
    assert move.settled() == "committed"
    assert move.id in [row["id"] for row in stack.cli_json("list")]
    assert stack.cli("delete", move.id, "--yes").returncode == 0
    assert move.call("get_workspace")["error"]["code"] == "not_found"


def test_a_refusal_quotes_commands_with_the_data_folder_in_use(stack, tmp_path):
    assert f"`planpact up --data {tmp_path}`" in stack.cli("list", "--data", tmp_path).stderr
