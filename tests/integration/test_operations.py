"""Starting, backing up and restoring on a machine that is not ideal."""

import json
import resource
import sqlite3
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from coordinator.dev.launcher.stack import free_port_range
from shared.journal.sqlite import SqliteJournal
from tests.support.receipts import export, problems
from tests.support.stack import PLANPACT, Workspace, eventually, planpact_up

pytestmark = pytest.mark.slow

ONE_EACH = {"electricity": 1, "movers": 1, "mail": 1, "internet": 1}


def test_a_backup_taken_while_running_catches_up_after_its_restore(tmp_path):
    data, restored, file = tmp_path / "data", tmp_path / "restored", tmp_path / "backup.zip"
    with_few_files = ["sh", "-c", 'ulimit -Sn 256; exec "$@"', "sh", *PLANPACT]
    with planpact_up(data, command=with_few_files) as stack, ThreadPoolExecutor(8) as clients:
        move = stack.open("move")
        others = [clients.submit(lambda: stack.open("move").carry_out()) for _ in range(8)]
        assert stack.cli_json("backup", file)["files"] > 4
        assert [each.result() for each in others] == ["committed"] * 8
        assert move.carry_out() == "committed"
    assert file.stat().st_mode & 0o077 == 0
    assert stack.cli("restore", file, "--data", restored).returncode == 0
    assert not (restored / "server.json").exists()

    # Real providers are not restored with the coordinator, so these keep their later records.
    (data / "coordinator").rename(tmp_path / "lost")
    (restored / "coordinator").rename(data / "coordinator")
    with planpact_up(data) as stack:

        def overviews():
            return {row["id"]: row["overview"] for row in stack.terminal.act("list_workspaces")["workspaces"]}

        eventually(lambda: set(overviews().values()) == {"booked"})
        for workspace in (Workspace(stack, name) for name in overviews()):
            assert workspace.confirmed() == ONE_EACH
            assert problems(export(workspace)) == []
        assert "adopted" in stack.cli("receipt", move.id).stdout


def test_backup_and_restore_refuse_what_would_lose_data(stack, tmp_path):
    file, notes, target = tmp_path / "backup.zip", tmp_path / "notes.txt", tmp_path / "target"
    source = tmp_path / "source"
    SqliteJournal(source / "coordinator" / "journal.db").secret("key", lambda: "kept")
    notes.write_text("mine")

    def refusal(*arguments):
        return stack.cli_json(*arguments)["summary"]

    assert "not an earlier backup" in refusal("backup", notes, "--data", source)
    assert "no journal" in refusal("backup", file, "--data", target)
    assert stack.cli("backup", file, "--data", source).returncode == 0
    assert "not empty" in refusal("restore", file, "--data", source)
    assert "not a Planpact backup" in refusal("restore", notes, "--data", target)
    whole = bytearray(file.read_bytes())
    with zipfile.ZipFile(file) as archive:
        whole[archive.infolist()[0].compress_size // 2 + 60] ^= 0xFF
    (tmp_path / "damaged.zip").write_bytes(whole)
    assert "damaged" in refusal("restore", tmp_path / "damaged.zip", "--data", target)
    assert (list(target.iterdir()), notes.read_text()) == ([], "mine")

    assert stack.cli("restore", file, "--data", target).returncode == 0
    with closing(sqlite3.connect(target / "coordinator" / "journal.db")) as db:
        assert db.execute("SELECT value FROM secrets").fetchall() == [("kept",)]


def test_a_second_up_on_one_folder_is_refused_and_the_first_is_still_found(stack):
    before = (stack.data / "server.json").read_bytes()
    second = stack.cli("up", "--no-browser", "--port", free_port_range())
    assert (second.returncode, "already running" in second.stderr) == (1, True)
    assert (stack.data / "server.json").read_bytes() == before


def test_up_with_no_room_says_so(stack, tmp_path):
    def no_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    started = stack.cli("up", "--no-browser", "--data", tmp_path, preexec_fn=no_room)
    assert (started.returncode, "Nothing can be saved" in started.stderr) == (1, True)
    assert "Traceback" not in started.stderr


def test_the_coordinator_cannot_be_connected_to_itself(stack):
    refused = stack.terminal.try_act("connect_provider", {"url": f"http://127.0.0.1:{stack.layout.port}"})
    assert "is a Planpact coordinator" in refused["summary"]


def test_piped_output_is_utf_8_whatever_the_code_page(stack, move):
    env = {**stack.env, "PYTHONIOENCODING": "cp1252"}
    called = subprocess.run([*PLANPACT, "call", move.id, "create_proposal"], env=env, capture_output=True)
    assert "₹" in json.loads(called.stdout.decode())["data"]["total"]


def test_writes_reach_the_platter_on_macos(tmp_path):
    assert SqliteJournal(tmp_path / "journal.db").db.rows("PRAGMA fullfsync") == [(1,)]


def test_a_calendar_with_nothing_booked_still_has_a_component(stack, move):
    calendar = stack.terminal.download(move.id, "/receipt.ics").decode()
    assert "BEGIN:VTIMEZONE" in calendar
    assert "VEVENT" not in calendar


def test_scripts_keep_their_type_whatever_the_system_says():
    spoil = "import mimetypes; mimetypes.add_type('text/plain', '.js')"
    serve = "from shared.web.site import create_site; client = create_site('http://localhost').test_client()"
    script = f"{spoil}; {serve}; print(client.get('/shared/calls.js').mimetype)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "text/javascript"
