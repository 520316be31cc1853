"""The journal's contract, on both databases."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import UTC, datetime

import pytest
from sqlite_utils import Database, Migrations

from coordinator.adapters.looks import Looks, Watched
from shared.canonical import digest
from shared.journal.copying import copy_streams
from shared.journal.entries import Stream, VersionConflict, chain
from shared.journal.events import Event, State
from shared.journal.sqlite import SqliteJournal
from shared.journal.store import Store
from shared.refusal import Refusal
from shared.times import real_clock


@dataclass
class Notes(State):
    texts: tuple = ()

    def wake_at(self):
        return datetime.fromtimestamp(100, UTC) if self.texts[-1] == "wake" else None


class Noted(Event):
    text: str
    count: int = 0

    def apply(self, state, stamp):
        state.texts = (*state.texts, self.text)


def store_on(journal):
    return Store(journal, Notes, [Noted], real_clock)


def note(store, text, stream="a"):
    return store.change(stream, "human", lambda state: [Noted(text=text)])


def test_entries_form_a_chain_and_text_survives(connect):
    texts = ("plain", "'; DROP TABLE entries; -- %s ?", "नमस्ते \x00 😀")
    for text in texts:
        note(store_on(connect()), text)
    entries = connect().read("a")
    assert [entry.fields()["prev"] for entry in entries] == ["", entries[0].hash, entries[1].hash]
    assert [digest(entry.fields()) for entry in entries] == [entry.hash for entry in entries]
    assert store_on(connect()).load("a").texts == texts
    assert connect().read("a", after=1, limit=1) == [entries[1]]
    assert connect().version("a\x00") == 0


@pytest.mark.parametrize("version", [0, 1])
def test_racing_appends_have_one_winner(connect, version):
    journals = [connect() for _ in range(4)]
    if version:
        note(store_on(journals[0]), "first")
    start = threading.Barrier(8)

    def append(number):
        entry = chain("a", version + 1, "", real_clock(), "agent", "Noted", {"text": str(number)})
        start.wait()
        try:
            journals[number % 4].append(Stream("a", version + 1, 0, None, "{}"), [entry])
        except VersionConflict:
            return False
        return True

    assert sum(ThreadPoolExecutor(8).map(append, range(8))) == 1
    assert len(journals[0].read("a")) == version + 1


def test_writers_in_several_processes_lose_nothing(connect):
    stores = [store_on(connect()) for _ in range(3)]
    list(ThreadPoolExecutor(6).map(lambda number: note(stores[number % 3], str(number)), range(60)))
    assert sorted(map(int, stores[0].load("a").texts)) == list(range(60))


@pytest.mark.parametrize("on_the_old_state", ["appends", "does nothing", "refuses"])
def test_a_state_that_only_seemed_current_decides_nothing(connect, on_the_old_state):
    here, there = store_on(connect()), store_on(connect())
    old = note(here, "first")
    note(there, "second")

    def decide(state):
        if state is old and on_the_old_state == "refuses":
            raise Refusal("too_early", "Not yet.", "Wait.")
        return [] if state is old and on_the_old_state == "does nothing" else [Noted(text=state.texts[-1])]

    assert here.change("a", "agent", decide, likely=old).texts == ("first", "second", "second")


def test_a_refused_decision_changes_nothing(connect):
    store = store_on(connect())
    note(store, "kept")
    with pytest.raises(Refusal):
        store.change("a", "agent", lambda state: [Noted(text="fine"), Noted(text="inexact", count=2**60)])
    assert store.load("a").texts == ("kept",)


def test_a_waiter_hears_of_another_processs_append(connect):
    reader, writer = store_on(connect()), store_on(connect())
    threading.Timer(0.1, note, (writer, "news")).start()
    assert reader.wait("a", lambda state: state.version > 0, 10).texts == ("news",)


def test_many_threads_can_wait_on_many_streams_at_once():
    store, interval = store_on(SqliteJournal(None)), sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        waited = ThreadPoolExecutor(8).map(lambda n: store.wait(str(n), bool, 0).id, range(3000))
        assert list(waited) == list(map(str, range(3000)))
    finally:
        sys.setswitchinterval(interval)


@pytest.mark.cluster
def test_postgres_signals_appends_across_replicas(postgres):
    from shared.journal.postgres import PostgresJournal

    url, heard = postgres.new_database(), threading.Event()
    listener, writer = PostgresJournal(url), store_on(PostgresJournal(url))
    listener.appended.connect(lambda stream: heard.set(), sender="a", weak=False)
    assert any(note(writer, "news") and heard.wait(0.2) for _ in range(25))


def test_the_index_lists_wakes_and_deletes(connect):
    journal = connect()
    for stream, text in [("w-1", "wake"), ("other", "wake"), ("w-2", "wake"), ("other", "done")]:
        note(store_on(journal), text, stream)
    assert [stream.id for stream in journal.streams("w-", 10)] == ["w-2", "w-1"]
    assert journal.due(100, quiet_seconds=10**12) == []
    assert (journal.due(99), sorted(journal.due(100))) == ([], ["w-1", "w-2"])
    with pytest.raises(VersionConflict):
        journal.delete("other", 1)
    journal.delete("w-1", 1)
    assert (journal.read("w-1"), journal.due(100), journal.version("other")) == ([], ["w-2"], 2)


def test_a_secret_is_made_once(connect):
    assert [connect().secret("key", lambda made=made: made) for made in "ab"] == ["a", "a"]


def test_a_copy_is_exact_and_can_be_resumed(connect):
    source, target = SqliteJournal(None), connect()
    source.secret("key", lambda: "ours")
    for text in ("one", "wake"):
        note(store_on(source), text)
        list(copy_streams(source, target))
    assert (target.read("a"), target.secrets(), target.due(100)) == (source.read("a"), {"key": "ours"}, ["a"])
    note(store_on(source), "here")
    note(store_on(target), "there")
    with pytest.raises(Refusal, match="different ways"):
        list(copy_streams(source, target))


def test_sqlite_is_durable_and_refuses_a_newer_file(tmp_path):
    db = SqliteJournal(tmp_path / "journal.db").db
    assert (db.rows("PRAGMA journal_mode"), db.rows("PRAGMA synchronous")) == ([("wal",)], [(2,)])
    later = Migrations("journal")
    later(name="from_a_later_release")(lambda db: None)
    later.apply(Database(tmp_path / "journal.db"))
    with pytest.raises(Refusal, match="newer Planpact"):
        SqliteJournal(tmp_path / "journal.db")


@pytest.mark.cluster
def test_connections_to_a_server_that_turned_read_only_are_replaced(postgres):
    from shared.journal.postgres import PostgresJournal

    journal = PostgresJournal(postgres.new_database())
    pool = journal.db.pool
    pool.wait()
    with pool.connection() as first, pool.connection() as second:
        for connection in (first, second):
            connection.execute("SET default_transaction_read_only = on")
        assert first.info.get_parameters()["keepalives_idle"] == "5"
    with pytest.raises(Refusal, match="read-only"):
        for number in range(20):
            journal.secret(f"before-{number}", lambda: "lost")
    assert [journal.secret(f"after-{number}", lambda: "kept") for number in range(20)] == ["kept"] * 20


def test_each_watched_ref_that_is_due_goes_to_one_replica_and_ends_with_its_workspace(connect):
    looks, refs = Looks(connect().db), {f"ref-{n}": Watched("shop", 100) for n in range(20)}
    looks.list_refs({"w-1": (3, refs), "w-2": (1, {})}, now=0)
    assert looks.claim_due(49, 20) == []
    with ThreadPoolExecutor(4) as replicas:
        claimed = [
            ref
            for got in replicas.map(lambda _: looks.claim_due(151, 20), range(4))
            for _, group in got
            for ref in group
        ]
    assert sorted(claimed) == sorted(refs)
    looks.record("ref-1", 151)
    looks.list_refs({"w-1": (4, {"ref-1": Watched("shop", 100)})}, now=152)
    assert [(ref, at.timestamp()) for ref, at in looks.checked("w-1").items()] == [("ref-1", 151)]
    assert (looks.stream_of("shop", "ref-1"), looks.stream_of("shop", "ref-2")) == ("w-1", None)
    looks.list_refs({"w-1": (0, {})}, now=153)
    assert (looks.claim_due(10**6, 20), looks.behind("w-")) == ([], [])
