"""Webhooks and notifications, against a receiver on loopback."""

import runpy
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import pytest
import urllib3
from flask import Flask, request
from standardwebhooks import Webhook

from coordinator.accounts.roles import Roles
from coordinator.adapters.outbox import Address, Delivery, Outbox
from coordinator.app.announcer import Announcer
from coordinator.app.wiring import build, workspace_store
from shared.journal.copying import copy_accounts, copy_streams
from shared.journal.sqlite import SqliteJournal
from tests.support.members import Member
from tests.support.providers import serving
from tests.support.stack import eventually

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"


class Receiver:
    def __init__(self):
        self.status, self.received = 204, []

    def serve(self, origin):
        self.url, app = origin, Flask(__name__)

        @app.post("/")
        def receive():
            self.received.append((request.get_data(), dict(request.headers), request.json))
            return "", self.status

        return app

    def values(self, field):
        return [body[field] for _, _, body in self.received]


@pytest.fixture
def receiver():
    made = Receiver()
    with serving(made.serve):
        yield made


def announce(coordinator):
    coordinator.services.announcer.tick()
    wait(coordinator.services.announcer._sending.values())


def ask(town):
    town.ok("request_approval", proposal_id=town.ok("create_proposal")["proposal_id"])


def test_a_webhook_hears_each_turn_once_signed_and_nothing_from_before_it(town, receiver):
    van = town.shop("van")
    town.open("van")
    town.carry_out()
    secret = town.coordinator.services.announcer.add_webhook(receiver.url).secret
    van.withdraw(van.ref)
    town.wait(minutes=2)
    eventually(lambda: town.ok("get_workspace") and town.phase == "partial")
    town.carry_out("propose_repair")
    for _ in range(2):
        announce(town.coordinator)
    assert receiver.values("type") == ["withdrawn", "approval_requested", "approved", "committed"]
    for body, headers, _ in receiver.received:
        assert set(Webhook(secret).verify(body, headers)["data"]) == {"workspace_id", "version", "page"}


def test_news_outlasts_a_restart_and_a_receiver_that_is_down(town, receiver):
    town.shop("van")
    town.open("van")
    town.coordinator.services.announcer.add_webhook(receiver.url)
    ask(town)
    receiver.status = 500
    announce(build(town.settings, town.now))
    receiver.status = 204
    town.wait(seconds=2)
    restarted = build(town.settings, town.now)
    announce(restarted)
    first, second = (headers["Webhook-Id"] for _, headers, _ in receiver.received)
    assert first == second
    assert restarted.services.announcer.outbox.backlogs() == {}


def test_a_notification_goes_to_those_who_can_decide_while_it_still_matters(town, receiver):
    services = town.coordinator.services
    town.shop("van").declines = True
    town.open("van")
    for name, role in [("asha", "approver"), ("ben", "viewer"), ("cho", None)]:
        services.accounts.people.add(name)
        if role:
            services.accounts.roles.give(name, town.id, role)
    for name in ("owner", "asha", "ben", "cho"):
        services.announcer.add_notification(name, f"{receiver.url.replace('http', 'json')}/?:to={name}")
    ask(town)
    announce(town.coordinator)
    assert sorted(receiver.values("to")) == ["asha", "owner"]
    assert set(receiver.values("message")) == {f"A plan waits for your approval: {services.page(town.id)}"}
    assert town.act("share_workspace", name="cho", role="approver")["ok"]
    announce(town.coordinator)
    assert receiver.values("to")[2:] == ["cho"]
    receiver.received.clear()
    assert town.carry_out() == "partial"
    announce(town.coordinator)
    assert receiver.values("title") == ["Part of your plan did not go through"]


@pytest.mark.parametrize("database", ["sqlite", pytest.param("postgres", marks=pytest.mark.cluster)])
def test_of_two_replicas_one_queues_and_one_sends_until_its_claim_lapses(database, request):
    if database == "postgres":
        from shared.journal.postgres import PostgresJournal

        outbox = Outbox(PostgresJournal(request.getfixturevalue("postgres").new_database()))
    else:
        outbox = Outbox(SqliteJournal(None))
    outbox.add(Address("to-1", None, "http://127.0.0.1:1", "", 0))
    news = Delivery("to-1", "msg_1", "w-1", 3, "committed", 5.0)
    for _ in range(2):
        outbox.queue("w-1", 0, 3, [news])
    assert outbox.unread("w-", 0) == [] and outbox.due(10) == {"to-1"}
    assert [outbox.claim("to-1", now, now + 30) for now in (10, 39, 40)] == [news, None, news]
    outbox.postpone(news, 99, "down")
    assert outbox.backlogs() == {"to-1": (1, 5.0, "down")}
    outbox.finish(news)
    assert outbox.remove("to-1") and outbox.addresses() == [] and outbox.backlogs() == {}


@pytest.mark.cluster
def test_news_that_waits_moves_to_postgresql_with_the_journal(town, receiver, postgres):
    from shared.journal.postgres import PostgresJournal

    services, source = town.coordinator.services, town.coordinator.store.journal
    town.shop("van")
    town.open("van")
    services.announcer.add_webhook(receiver.url)
    ask(town)
    announce(town.coordinator)
    town.carry_out()
    target = PostgresJournal(postgres.new_database())
    list(copy_streams(source, target))
    copy_accounts(source, target)
    store = workspace_store(target, services.key, town.now)
    with ThreadPoolExecutor() as pool:
        for _ in range(2):
            Announcer(store, Outbox(target), Roles(target), services.page, pool).tick()
    assert sorted(receiver.values("type")) == ["approval_requested", "approved", "committed"]


def test_only_the_owners_terminal_sets_an_address(crowd, receiver):
    member, given = Member(crowd), {"url": receiver.url}
    for action in ("add_webhook", "add_notification"):
        assert member.try_act(action, given)["error"]["code"] == "forbidden"
        assert crowd.click(f"/actions/{action}", **given)["error"]["code"] == "terminal_only"
        assert crowd.agent.call(None, action, given)["error"]["code"] == "human_only"
        assert crowd.terminal.try_act(action, {"url": "nonsense"})["error"]["code"] == "invalid_input"
    assert crowd.terminal.act("list_addresses")["addresses"] == []


def test_the_documented_app_opens_a_members_plan_and_hears_how_it_goes(crowd, monkeypatch, capsys):
    member, example = Member(crowd), {}
    with serving(lambda origin: lambda *call: example["app"](*call)) as url:
        added = crowd.cli_json("webhook", f"{url}/planpact")["data"]
        for name, value in [
            ("URL", crowd.origin),
            ("TOKEN", member.token),
            ("WEBHOOK_SECRET", added["secret"]),
        ]:
            monkeypatch.setenv(f"PLANPACT_{name}", value)
        example.update(runpy.run_path(EXAMPLES / "embedding_app.py"))
        try:
            page = urllib3.request("POST", f"{url}/move", timeout=60).json()["approve_at"]
            plan, heard = example["asha"].workspace(page.rpartition("/")[2]), []

            def decide_and_hear(outcome):
                fingerprint = plan.call("request_approval")["fingerprint"]
                member.act("approve", {"fingerprint": fingerprint}, plan.id)
                plan.call("commit_proposal")
                eventually(
                    lambda: heard.extend(capsys.readouterr().out.splitlines()) or f"{outcome} {page}" in heard
                )

            member.act("arm_fault", {"provider": "internet", "fault": "slot-lost"}, plan.id)
            decide_and_hear("partial")
            plan.call("propose_repair")
            decide_and_hear("committed")
        finally:
            crowd.terminal.act("remove_address", {"id": added["id"]})
    turns = [line.split()[0] for line in heard if line.endswith(page)]
    assert turns == [
        "approval_requested",
        "approved",
        "partial",
        "approval_requested",
        "approved",
        "committed",
    ]


def test_the_guide_shows_the_app_that_is_tested():
    assert (EXAMPLES / "embedding_app.py").read_text() in (EXAMPLES.parent / "embedding.md").read_text()
