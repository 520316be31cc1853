"""A receipt that an earlier release wrote must go on verifying, and its journal must go on opening."""

import json

import pytest

from coordinator.domain.events import ProviderAnswered
from coordinator.receipt import wording
from coordinator.receipt.document import FORMAT
from coordinator.wiring import workspace_store
from shared.journal.entries import Stream
from shared.journal.events import Change
from shared.journal.sqlite import SqliteJournal
from shared.signing import SigningKey, new_private_key
from shared.times import real_clock
from tests.support.receipts import STORED, problems, rechained


@pytest.fixture(params=range(1, FORMAT + 1))
def stored(request):
    return json.loads((STORED / f"receipt-{request.param}.json").read_bytes())


def test_it_verifies(stored):
    assert problems(stored) == []


def test_it_verifies_after_the_wording_has_changed(stored, monkeypatch):
    monkeypatch.setattr(ProviderAnswered, "describe", lambda self: Change("Other words"))
    monkeypatch.setattr(wording, "counted", lambda number, noun: "other words")
    assert problems(stored) == []


def test_its_journal_opens(stored, tmp_path):
    journal, workspace = SqliteJournal(tmp_path / "journal.db"), stored["summary"]["workspace"]
    entries = rechained(stored["entries"])
    journal.append(Stream(workspace, len(entries), 0, None, "{}"), entries)
    state = workspace_store(journal, SigningKey(new_private_key()), real_clock).load(workspace)
    assert (state.phase, len(state.bookings)) == ("committed", 4)
    assert state.head == stored["entries"][-1]["hash"]
