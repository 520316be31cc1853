"""Two coordinators and two workers on real PostgreSQL and Temporal."""

import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import replace
from types import SimpleNamespace

import pytest

from coordinator.adapters.providers.simulations import Simulations
from coordinator.app.wiring import build, workspace_store
from coordinator.dev.launcher.layout import NAMES
from coordinator.dev.launcher.stack import free_port_range
from coordinator.domain import approving
from coordinator.domain.effects import next_effects
from coordinator.domain.workspace import PinnedProvider
from coordinator.settings import Cluster
from coordinator.ui.remote import Remote
from shared.refusal import Refusal
from shared.times import real_clock
from tests.support import courts
from tests.support.connectors import upload
from tests.support.members import Member
from tests.support.receipts import export, problems
from tests.support.servers import Service, temporal_server
from tests.support.stack import Stack, Workspace, eventually, owner_key, planpact_up

pytestmark = [pytest.mark.cluster, pytest.mark.timeout(600)]

PROVIDERS = ["electricity", "movers", "mail", "internet"]
COMMITS = 200


@pytest.fixture(scope="module")
def cluster(postgres, tmp_path_factory):
    """It starts as one machine with a half-done plan, and is then copied to PostgreSQL."""
    data, other_data = tmp_path_factory.mktemp("first"), tmp_path_factory.mktemp("second")
    port, database = free_port_range(len(NAMES) + 1), postgres.new_database()
    with planpact_up(data, port) as alone:
        half_done = alone.open()
        half_done.fault("internet", "slot-lost")
        assert half_done.carry_out() == "partial"
        assert "running" in alone.cli("copy-journal", "--database-url", database).stderr
    eventually(lambda: alone.cli("copy-journal", "--database-url", database).returncode == 0)

    with ExitStack() as cleanup:
        temporal = cleanup.enter_context(temporal_server(tmp_path_factory.mktemp("temporal")))
        env = {**os.environ, "PLANPACT_DATABASE_URL": database, "PLANPACT_TEMPORAL_ADDRESS": temporal}

        def serve(name, folder, listen_port=None):
            listen = ["--listen-port", listen_port] if listen_port else []
            service = Service(["serve", name, "--port", port, "--data", folder, *listen], env, listen_port)
            cleanup.callback(service.kill)
            return service

        providers = [serve(name, data, alone.layout.port_of(name)) for name in (*PROVIDERS, "connectors")]
        coordinators = [serve("coordinator", data, port), serve("coordinator", other_data, port + len(NAMES))]
        workers = [serve("worker", other_data), serve("worker", other_data)]
        for service in providers + coordinators:
            service.ready()
        replicas = [Stack(data, port), Stack(other_data, port)]
        yield SimpleNamespace(
            replicas=replicas,
            coordinators=coordinators,
            workers=workers,
            copied=half_done.id,
            settings=replace(alone.layout.settings(), cluster=Cluster(database, temporal)),
        )


def test_a_copied_workspace_is_repaired_and_its_receipt_verifies(cluster, tmp_path):
    move = Workspace(cluster.replicas[1], cluster.copied)
    assert move.carry_out("propose_repair") == "committed"
    assert move.confirmed() == dict.fromkeys(PROVIDERS, 1)
    (tmp_path / "receipt.json").write_text(move.stack.cli("receipt", move.id, "--json").stdout)
    assert move.stack.cli("verify", tmp_path / "receipt.json").returncode == 0


def test_a_connector_added_at_one_replica_is_booked_from_the_other(cluster):
    first, second = cluster.replicas
    with courts.courts_on_a_wire() as (app, wire):
        first.terminal.act("connect_file", upload(courts.mapping(wire.url), COURTS_TOKEN=courts.TOKEN))
        needs = [{"id": "game", "provider": "courts", "details": {"name": "Ann"}}]
        written = {"title": "A game", "currency": "EUR", "timezone": "UTC", "needs": needs}
        plan = Workspace(
            second, second.agent.call(None, "open_workspace", {"plan": written})["data"]["workspace_id"]
        )
        plan.ok("create_proposal")
        second.terminal.act("approve", {"fingerprint": plan.ok("request_approval")["fingerprint"]}, plan.id)
        wire.lose_reply("^POST")
        plan.ok("commit_proposal")
        assert (plan.settled(), len(app.bookings), wire.armed) == ("committed", 1, {})


def test_a_step_by_hand_that_is_recorded_at_the_other_replica_lets_the_commit_go_on(cluster):
    first, second = cluster.replicas
    with courts.courts_on_a_wire() as (app, wire):
        table = courts.mapping(wire.url) | {"name": "pitches"}
        first.terminal.act("connect_file", upload(table, COURTS_TOKEN=courts.TOKEN))
        needs = [
            {"id": "lunch", "offers": [{"id": "soup", "price": 10}]},
            {"id": "game", "provider": "pitches", "details": {"name": "Ann"}, "after": ["lunch"]},
        ]
        written = {"title": "A day out", "currency": "EUR", "timezone": "UTC", "needs": needs}
        plan = Workspace(
            first, first.agent.call(None, "open_workspace", {"plan": written})["data"]["workspace_id"]
        )
        plan.ok("create_proposal")
        first.terminal.act("approve", {"fingerprint": plan.ok("request_approval")["fingerprint"]}, plan.id)
        plan.ok("commit_proposal")
        assert (plan.phase, app.bookings) == ("committing", [])
        second.terminal.act("record_step", {"need": "lunch", "outcome": "booked"}, plan.id)
        assert (plan.settled(), len(app.bookings)) == ("committed", 1)


def test_a_page_on_one_replica_follows_a_change_on_the_other(cluster):
    here = cluster.replicas[0].open()
    version = here.call("get_workspace")["version"]
    threading.Timer(0.2, here.ok, ("create_proposal",)).start()
    assert cluster.replicas[1].agent.get(here.id, f"/live?wait=1&version={version}")["version"] > version


def test_a_withdrawal_is_noticed_on_a_nudge_and_repaired_at_the_other_replica(cluster):
    here = cluster.replicas[0].open()
    assert here.carry_out() == "committed"
    mail = PinnedProvider(name="mail", title="Mail", key="", sandbox=here.id)
    controls = Simulations(here.stack.layout.settings(), owner_key(here.stack.data))
    controls.control(mail, "fault", {"fault": "provider-cancels"})  # Behind the coordinator's back.
    there = Workspace(cluster.replicas[1], here.id)
    eventually(lambda: there.phase == "partial")
    assert there.carry_out("propose_repair") == "committed"
    assert there.confirmed() == dict.fromkeys(PROVIDERS, 1)


def test_keys_and_tokens_are_replaced_at_one_replica_while_both_commit(cluster):
    here, there = cluster.replicas
    first, moves = owner_key(here.data).public.text, [cluster.replicas[n % 2].open() for n in range(3)]
    for move in moves:
        move.approve(move.ok("create_proposal")["proposal_id"])
    for move in moves:
        move.ok("commit_proposal")
        last = here.terminal.act("rotate_key")["key"]
    for move in moves:
        assert (move.settled(), move.confirmed()) == ("committed", dict.fromkeys(PROVIDERS, 1))
    assert there.terminal.act("list_signing_keys")["keys"][0]["key"] == last != first
    old = Workspace(there, cluster.copied)
    old.carry_out("propose_undo")
    assert old.confirmed() == dict.fromkeys(PROVIDERS, 0)
    assert [problems(export(old), coordinator=key) for key in (first, last)] == [[], []]

    assert here.cli("token", "--replace-local").returncode == 0
    assert there.agent.call(old.id, "get_workspace")["error"]["code"] == "signed_out"
    eventually(lambda: there.cli("list").returncode == 0)
    cluster.replicas[:] = [Stack(each.data, each.layout.port) for each in (here, there)]


def test_workers_finish_a_commit_wherever_its_replica_stopped(cluster):
    """A store with no runner stands for a replica that dies after the append and any number of the calls."""
    dying, moves = build(cluster.settings), [cluster.replicas[0].open() for _ in range(len(PROVIDERS) + 1)]
    store = workspace_store(dying.store.journal, dying.services.key, real_clock)
    for calls_made, move in enumerate(moves):
        move.approve(move.ok("create_proposal")["proposal_id"])
        state = store.change(move.id, "agent", lambda state: approving.start_commit(state, "A", real_clock()))
        for effect in next_effects(state, real_clock())[:calls_made]:
            dying.driver.perform(state, effect)
    for move in moves:
        eventually(lambda move=move: store.load(move.id).phase == "committed", 60)
        assert move.confirmed() == dict.fromkeys(PROVIDERS, 1)


def test_workers_take_over_what_a_replica_could_not_settle(cluster):
    move = cluster.replicas[1].open()
    move.approve(move.ok("create_proposal")["proposal_id"])
    move.fault("internet", "down")
    move.ok("commit_proposal")
    assert (move.settled(60), move.confirmed()) == ("committed", dict.fromkeys(PROVIDERS, 1))


# Once there are members, sandboxes get secret names; and the last test leaves a coordinator dead.
def test_members_are_kept_apart_and_removed_across_replicas(cluster):
    here, there = cluster.replicas
    asha, ben = Member(here), Member(here, "ben")
    hers = asha.open()
    assert hers.carry_out() == "committed"
    her_agent, his_agent = (Remote(there.agent.url, each.token) for each in (asha, ben))
    assert her_agent.call(hers.id, "get_workspace")["phase"] == "committed"
    assert his_agent.call(hers.id, "get_workspace")["error"]["code"] == "not_found"
    assert (asha.listed(), ben.listed()) == ([hers.id], [])
    here.terminal.act("remove_user", {"name": asha.name})
    assert her_agent.call(hers.id, "get_workspace")["error"]["code"] == "signed_out"
    assert Workspace(there, hers.id).confirmed() == dict.fromkeys(PROVIDERS, 1)


def test_every_commit_finishes_once_through_crashes(cluster, postgres):
    def approved(number):
        move = cluster.replicas[number % 2].open()
        move.approve(move.ok("create_proposal")["proposal_id"])
        return move

    moves = list(ThreadPoolExecutor(8).map(approved, range(COMMITS)))
    accepted, cut_short = [], []

    def commit(move):
        """As an agent would: repeat the call, at either replica, until one accepts it."""
        for attempt in range(600):
            with suppress(Refusal):
                if cluster.replicas[attempt % 2].agent.call(move.id, "commit_proposal", {"proposal_id": "A"})[
                    "ok"
                ]:
                    return accepted.append(move)
            cut_short.append(move)
            time.sleep(0.2)
        raise AssertionError(f"{move.id} was never accepted")

    with ThreadPoolExecutor(12) as agents:
        commits = agents.map(commit, moves)
        crashes = [cluster.workers[0].kill, cluster.coordinators[0].kill, lambda: postgres.control("restart")]
        for number, crash in enumerate(crashes, 1):
            eventually(lambda number=number: len(accepted) >= number * COMMITS // 5, 120)
            assert len(accepted) < COMMITS
            crash()
        list(commits)

    assert cut_short
    for move in (Workspace(cluster.replicas[1], each.id) for each in moves):
        assert move.settled(120) == "committed"
        assert move.confirmed() == dict.fromkeys(PROVIDERS, 1)
