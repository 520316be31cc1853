"""A coordinator and real providers in the test's process, on one clock that the test can move."""

import json
import time
from contextlib import ExitStack, contextmanager
from datetime import timedelta

import pytest
from flask import Flask, request

from coordinator.domain.approving import start_commit
from coordinator.receipt.document import issue
from coordinator.scenario_file import read_scenario
from coordinator.settings import Settings
from coordinator.ui.tools import dispatcher_of
from coordinator.ui.web.app import create_app
from providers.kit import Backend, Booking, Declined, SiteConfig, Stock, add_provider
from shared.refusal import Refusal
from shared.times import real_clock
from shared.tools.dispatch import AGENT, Caller
from tests.support.authenticator import Authenticator
from tests.support.driving import build_with_one_driver
from tests.support.providers import offer, serving
from tests.support.receipts import problems
from tests.support.stack import Workspace, eventually


class Shop:
    """A business with its own books. `silent_from` names the tool whose answer is the first to be lost."""

    def __init__(self, town, name, offers):
        self.town, self.name = town, name
        self.offers = [offer(each.pop("id"), provider=name, **each) for each in offers]
        self.booked, self.cancelled, self.calls = {}, [], []
        self.declines = self.is_away = False
        self.silent_from, self.does_the_work = None, True
        self.skew = timedelta(0)

    def book(self, ref, terms):
        if self.declines:
            raise Declined("No.")
        self.town.deeds.append(("book", self.name))
        self.booked[ref] = terms

    def cancel(self, ref, terms):
        self.town.deeds.append(("cancel", self.name))
        self.withdraw(ref)

    def withdraw(self, ref):
        del self.booked[ref]
        self.cancelled.append(ref)

    def move(self, **changes):
        self.booked[self.ref] = self.booked[self.ref].model_copy(update=changes)

    def find(self, ref):
        return (
            Booking(terms=self.booked[ref])
            if ref in self.booked
            else "cancelled"
            if ref in self.cancelled
            else "none"
        )

    @property
    def ref(self):
        (only,) = self.booked
        return only

    @property
    def ids(self):
        return [each.id for each in self.booked.values()]

    def serve(self, origin):
        self.origin = origin
        self.restart()
        return lambda *request: self._app(*request)

    def restart(self):
        self._app = self.app(self.origin)

    def app(self, origin):
        app = Flask(self.name)

        @app.before_request
        def arrive():
            self.calls.append(tool := request.path.rpartition("/")[2])
            if self.is_away or (tool == self.silent_from and not self.does_the_work):
                self.is_away = True
                return "", 503
            return None

        @app.after_request
        def leave(response):
            if request.path.endswith(f"/{self.silent_from}"):
                self.is_away, self.silent_from = True, None
            return Flask.response_class("", 503) if self.is_away else response

        config = SiteConfig(
            self.name, origin, self.town.folder / self.name, self.town.origin, **self.town.site_options
        )
        stock = [Stock(each, 5) for each in self.offers]
        backend = Backend(lambda: stock, self.book, self.cancel, self.find, lag_seconds=0)
        add_provider(app, config, self.name.title(), backend).clock = lambda: self.town.now() + self.skew
        return app


class Town(Workspace):
    def __init__(self, folder, servers):
        self.folder, self._servers, self.offset, self.deeds = folder, servers, timedelta(0), []
        self.site_options = {}
        servers.enter_context(serving(self._app))

    def _app(self, origin):
        self.origin = origin.replace("127.0.0.1", "localhost")
        self.settings = Settings(self.folder, self.origin)
        self.coordinator = build_with_one_driver(self.settings, self.now)
        self.watcher = self.coordinator.services.watcher
        return create_app(self.coordinator)

    def now(self):
        return real_clock() + self.offset

    def later(self, **time):
        return self.now() + timedelta(**time)

    def wait(self, **time):
        self.offset += timedelta(**time)

    def share_time_with(self, gateway):
        gateway.clock, gateway.timer = self.now, lambda: time.monotonic() + self.offset.total_seconds()

    def shop(self, name, *offers):
        made = Shop(self, name, [{"id": f"{name}-{n}", **each} for n, each in enumerate(offers or [{}], 1)])
        self.coordinator.services.directory.connect(self._servers.enter_context(serving(made.serve)), None)
        return made

    def open(self, *needs, rules=()):
        needs = [{"id": need, "provider": need} if isinstance(need, str) else need for need in needs]
        written = {"title": "Test", "currency": "INR", "timezone": "UTC", "needs": needs, "rules": rules}
        file = read_scenario(json.dumps(written).encode(), "test.json")
        self.id = self.coordinator.services.workspaces.open(file, Caller("human", "scripted")).id

    def call(self, tool, **arguments):
        return dispatcher_of(self.coordinator).call(self.id, tool, arguments, AGENT)

    def act(self, action, channel="terminal", **arguments):
        return dispatcher_of(self.coordinator).call(self.id, action, arguments, Caller("human", channel))

    @property
    def state(self):
        """Unlike a tool or a page, this does not count as reading the workspace."""
        return self.coordinator.store.load(self.id)

    @property
    def phase(self):
        return self.state.phase

    def settled(self, seconds=20):
        eventually(lambda: self.coordinator.driver.drive(self.id).phase != "committing", seconds)
        return self.phase

    def start(self, maker="create_proposal", all_or_nothing=False, **arguments):
        """Approves and starts a commit, without waiting for it."""
        proposal_id = self.ok(maker, **arguments)["proposal_id"]
        fingerprint = self.ok("request_approval", proposal_id=proposal_id)["fingerprint"]
        assert self.act("approve", fingerprint=fingerprint, all_or_nothing=all_or_nothing)["ok"]
        self.commit(proposal_id)

    def commit(self, proposal_id):
        self.coordinator.store.change(self.id, "agent", lambda s: start_commit(s, proposal_id, self.now()))

    def enrol_passkey(self):
        device, passkeys = Authenticator(self.origin), self.coordinator.services.guard.passkeys("owner")
        code = passkeys.issue_code()
        with pytest.raises(Refusal) as asked:
            passkeys.enrol(code, "Laptop", None)
        passkeys.enrol(code, "Laptop", device.create(asked.value.data["options"]))
        return device

    def stalled(self):
        eventually(lambda: self.state.is_committing and not self.state.is_busy)

    @property
    def summary(self):
        return self.call("get_workspace")["summary"]

    def statuses(self):
        return {row["need"]: row["status"] for row in self.rows("needs")}

    def receipt(self):
        """Its summary, once it has verified."""
        receipt = self.export()
        assert problems(receipt) == []
        return receipt["summary"]

    def export(self):
        return issue(
            self.coordinator.store.journal.read(self.id), *self.coordinator.services.key.current()
        ).as_json()


@contextmanager
def a_town(folder):
    with ExitStack() as servers:
        yield Town(folder, servers)
