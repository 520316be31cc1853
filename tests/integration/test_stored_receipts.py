"""A receipt that an earlier release wrote must go on verifying, and its journal must go on opening."""

import json

import pytest

from coordinator.accounts.keys import journal_key
from coordinator.app.wiring import workspace_store
from coordinator.domain.events import ProviderAnswered
from coordinator.receipt import wording
from shared.journal.entries import Entry, Stream, written
from shared.journal.events import Change
from shared.journal.sqlite import SqliteJournal
from shared.times import real_clock
from tests.support.receipts import STORED, problems


@pytest.fixture(params=sorted(STORED.glob("receipt-*.json")), ids=lambda path: path.stem)
def stored(request):
    return json.loads(request.param.read_bytes())


def test_it_verifies(stored):
    assert problems(stored) == []


def test_it_verifies_after_the_wording_has_changed(stored, monkeypatch):
    monkeypatch.setattr(ProviderAnswered, "describe", lambda self: Change("Other words"))
    monkeypatch.setattr(wording, "counted", lambda number, noun: "other words")
    assert problems(stored) == []


def test_its_journal_opens(stored, tmp_path):
    journal, workspace = SqliteJournal(tmp_path / "journal.db"), stored["summary"]["workspace"]
    entries = [
        Entry(row["seq"], written({name: row[name] for name in row.keys() - {"hash"}}).decode(), row["hash"])
        for row in stored["entries"]
    ]
    journal.append(Stream(workspace, len(entries), 0, None, "{}"), entries)
    state = workspace_store(journal, journal_key(journal), real_clock).load(workspace)
    assert (state.phase, len(state.bookings)) == ("committed", 4)
    assert state.head == stored["entries"][-1]["hash"]
