"""A coordinator and the connectors' site in the test's process, and the faults that every kind must bear."""

import json
from base64 import b64encode
from contextlib import ExitStack, contextmanager
from dataclasses import replace

import tomli_w

from coordinator.app.services import HomeCall
from coordinator.dev.conformance.examination import examine
from coordinator.scenario_file import read_scenario
from coordinator.settings import Settings, Site
from coordinator.ui.tools.home import tools
from coordinator.ui.web.app import create_app
from providers.connectors import site
from shared.protocol.site_config import SiteConfig
from shared.tools.dispatch import Caller
from tests.support.driving import build_with_one_driver
from tests.support.providers import serving
from tests.support.stack import eventually
from tests.support.town import Town


def upload(table, attachment=None, **secrets):
    """`table` is a connector file's text, or its keys."""
    text = table if isinstance(table, str) else tomli_w.dumps(table)
    sent = {"filename": "connector.toml", "content": b64encode(text.encode()).decode(), "secrets": secrets}
    return sent | ({"attachment": b64encode(attachment).decode()} if attachment else {})


class ConnectedTown(Town):
    def __init__(self, folder, servers):
        self.site = servers.enter_context(serving(lambda origin: lambda *request: self._site(*request)))
        super().__init__(folder, servers)
        self.restart_connectors()
        servers.callback(lambda: [self.host.remove(name) for name in self.host.names()])

    def _app(self, origin):
        self.origin = origin.replace("127.0.0.1", "localhost")
        self._served = self._build()
        return lambda *request: self._served(*request)

    def _build(self):
        sites = {"connectors": Site(self.site, self.site)}
        self.settings = replace(Settings(self.folder, self.origin), other_sites=sites)
        self.coordinator = build_with_one_driver(self.settings, self.now)
        self.watcher = self.coordinator.services.watcher
        return create_app(self.coordinator)

    def restart_connectors(self):
        self._site = site.create_app(
            SiteConfig("connectors", self.site, self.folder / "connectors", self.origin)
        )
        self.host = self._site.extensions["connectors"]

    def start_from(self, folder):
        """The coordinator and the connectors, on another data folder."""
        self.folder = folder
        self._served = self._build()
        self.restart_connectors()

    def at_home(self, action, arguments, channel="terminal"):
        call = HomeCall(self.coordinator.services, Caller("human", channel))
        return tools.find(action, "human").run(call, arguments)

    def connect(self, table, attachment=None, **secrets):
        """Returns the reply, or raises the refusal."""
        return self.at_home("connect_file", upload(table, attachment, **secrets))

    def need(self, provider, currency="EUR", **need):
        """Opens a workspace with one need, which is named after its provider."""
        needs = [{"id": provider, "provider": provider, **need}]
        written = {"title": "Test", "currency": currency, "timezone": "Europe/Berlin", "needs": needs}
        file = read_scenario(json.dumps(written).encode(), "test.json")
        self.id = self.coordinator.services.workspaces.open(file, Caller("human", "scripted")).id

    def run(self, maker="create_proposal", **arguments):
        self.start(maker, **arguments)
        return self.settled()

    def check_provider(self, name):
        services = self.coordinator.services
        connected = services.directory.connected()
        report = examine(connected[name].address, services.key, lambda _: True, connected=connected)
        assert report.ok, [each for each in report.results if each.outcome == "failed"]
        assert not report.left_behind
        return report


@contextmanager
def a_connected_town(folder):
    with ExitStack() as servers:
        yield ConnectedTown(folder, servers)


def lost_reply(town, wire, book):
    wire.lose_reply(book)
    town.start()


def lost_request(town, wire, book):
    wire.lose_request(book)
    town.start()


def gateway_error(town, wire, book):
    wire.answer(book, 502, b"<h1>Bad gateway</h1>", delivered=True)
    town.start()


def late_request(town, wire, book):
    """It lands after the connector has given up on it and has been asked again, but within its lag."""
    wire.delay(book)
    town.start()
    eventually(lambda: town.coordinator.driver.drive(town.id) and wire.delayed)
    town.coordinator.driver.drive(town.id)
    wire.delayed.pop()()


def restart_in_doubt(town, wire, book):
    def mishap(deliver):
        deliver()
        town.restart_connectors()

    wire.on_next(book, mishap)
    town.start()


FAULTS = (lost_reply, lost_request, gateway_error, late_request, restart_in_doubt)


def books_exactly_once(town, wire, fault, *, book, cancel, standing):
    """Takes the open workspace's one need through a faulty commit and a faulty undo.

    `book` and `cancel` name requests on the wire; `standing()` counts live bookings in the service's records.
    """
    fault(town, wire, book)
    assert town.settled() == "committed"
    assert not wire.armed, "the fault never happened"
    assert standing() == 1
    wire.lose_reply(cancel)
    town.run("propose_undo")
    assert not wire.armed, "the fault never happened"
    assert (standing(), town.state.bookings) == (0, {})
    town.receipt()
