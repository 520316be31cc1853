"""A provider that hangs, or is only slow, costs the others nothing."""

import logging
import threading
from concurrent.futures import Future
from contextlib import ExitStack, suppress
from datetime import timedelta

import pytest

from coordinator.adapters.providers import health
from coordinator.adapters.providers.client import Silence
from coordinator.adapters.providers.health import Health
from coordinator.app import committing, runner, wiring
from coordinator.app.backoff import Backoff
from coordinator.app.runner import ThreadRunner
from coordinator.app.sweep import FactWatch
from coordinator.scenario_file import bundled, read_scenario
from shared.times import real_clock
from shared.tools.dispatch import Caller
from tests.support.faulty import InProcess, stand_in
from tests.support.stack import eventually

DOWN = [b"HTTP/1.0 503 Down\r\n\r\n"]


def fail(provider, times):
    for _ in range(times):
        with suppress(Silence), provider.call("Shop", "get_status"):
            raise Silence("No answer.")


def test_drivers_that_wait_for_a_provider_leave_their_threads_to_others(monkeypatch):
    monkeypatch.setattr(runner, "MAX_DRIVERS", 2)
    hung, ended = Future(), []

    def rounds(workspace):
        while workspace != "healthy" and not hung.done():
            yield [hung]
        return workspace

    drivers = ThreadRunner(rounds, ended.append)
    for workspace in [*map(str, range(10)), "healthy"]:
        drivers.start(workspace)
    assert eventually(lambda: ended) == ["healthy"]
    hung.set_result(None)
    eventually(lambda: len(ended) == 11)


def test_a_provider_that_fills_its_lane_holds_up_no_step_elsewhere(stack, tmp_path, monkeypatch):
    monkeypatch.setattr(wiring, "REF_CALLS_AT_ONCE", 1)
    monkeypatch.setattr(committing, "COMMIT_WAIT_SECONDS", 0)
    monkeypatch.setattr(health, "REF_SECONDS", 60)
    answer = threading.Event()
    with stand_in(stack.layout.site("electricity").address) as first:
        move = InProcess(stack, tmp_path, electricity=first.url)
        move.approved_plan()
        first.spoil = lambda: answer.wait(50) and DOWN
        move.ok("commit_proposal")
        eventually(lambda: len(move.audit.store.load(move.id).bookings) == 3)
        first.spoil = None
        answer.set()
        assert move.settled() == "committed"
    move.assert_promises()


def test_only_a_few_calls_wait_for_a_provider_that_is_down():
    provider = Health()
    fail(provider, health.SILENCES_UNTIL_DOWN)
    with ExitStack() as under_way:
        for _ in range(health.CALLS_WHILE_DOWN):
            under_way.enter_context(provider.call("Shop", "get_status"))
        with pytest.raises(Silence, match="stopped answering"), provider.call("Shop", "get_status"):
            pass
    assert provider.down_since is None


def test_a_slow_provider_gets_more_time_and_more_again_for_a_call_that_queues(monkeypatch):
    slow, clock = Health(), iter([0, 6, *[6] * 100])
    monkeypatch.setattr(health, "monotonic", lambda: next(clock))
    with slow.call("Shop", "search_offers") as seconds:
        assert seconds > 6
    with ExitStack() as calls:
        limits = [calls.enter_context(slow.call("Shop", "hold_offer")) for _ in range(20)]
    # With four threads, the twentieth hold ends after five rounds.
    assert (limits[0] > 6, limits[-1] > 30) == (True, True)
    with Health().call("Another", "hold_offer") as seconds:
        assert seconds == health.REF_SECONDS


def test_one_workspace_at_a_time_asks_a_provider_that_is_down(stack, tmp_path, monkeypatch):
    monkeypatch.setattr(committing, "COMMIT_WAIT_SECONDS", 0)
    with stand_in(stack.layout.site("internet").address) as internet:
        move = InProcess(stack, tmp_path, internet=internet.url)
        move.approved_plan()
        internet.spoil = lambda: DOWN
        move.ok("commit_proposal")
        stuck = move.drive()
    provider, names, later = Health(), [f"w-{number}" for number in range(50)], timedelta(0)
    backoff = Backoff({"internet": provider}, lambda: real_clock() + later)
    fail(provider, health.SILENCES_UNTIL_DOWN)
    provider.down_since -= 600

    def tried(name):
        twin = stuck.fork()
        twin.id = name
        backoff.note(twin)

    for name in names:
        tried(name)
    assert backoff.ready([*names, "w-new"]) == ["w-new", "w-0"]
    assert backoff.ready(names) == []
    later = timedelta(minutes=16)  # An approval still ends on time.
    assert backoff.ready(names) == names
    later = timedelta(0)
    with provider.call("Shop", "get_status"):
        pass
    assert backoff.ready(names) == names


def test_a_hung_source_of_facts_stalls_no_other(stack, tmp_path):
    move, answer, read = InProcess(stack, tmp_path), threading.Event(), []
    file = read_scenario(bundled()["launch-recovery"].read_bytes(), "launch-recovery.toml")
    store, workspaces = move.coordinator.store, move.coordinator.services.workspaces
    hung, healthy = (workspaces.open(file, Caller("human", "scripted")) for _ in range(2))
    hung.scenario = hung.scenario.model_copy(update={"facts_from": ("elsewhere",)})

    class Reader:
        def refresh_facts(self, state):
            read.append(state.id)
            if state.id == hung.id:
                answer.wait(50)

    watch = FactWatch(store, Reader(), wiring.lanes(1))
    for state in (hung, healthy):
        watch.watch(state.id)
    eventually(lambda: watch.poll() or read.count(healthy.id) >= 3)
    assert read.count(hung.id) == 1
    answer.set()


def test_a_bug_in_one_search_is_logged(stack, tmp_path, monkeypatch, caplog):
    move = InProcess(stack, tmp_path)
    move.carry_out()
    reader = move.coordinator.services.reader
    monkeypatch.setattr(reader, "_search", lambda *_: 1 / 0)
    with caplog.at_level(logging.ERROR):
        reader.refresh(move.coordinator.store.load(move.id), ["internet"])
    assert "ZeroDivisionError" in caplog.text
