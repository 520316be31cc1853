"""A coordinator inside the test's process, and a stand-in for a provider that has gone wrong."""

import json
import threading
from base64 import b64encode
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from benchmarks.audit import Audit
from coordinator.scenario_file import bundled, read_scenario
from coordinator.settings import Site, open_journal
from coordinator.ui.tools import dispatcher_of
from planpact.http import fetch
from shared.models import parse_json
from shared.times import real_clock
from shared.tools.dispatch import AGENT, Caller
from tests.support.driving import build_with_one_driver
from tests.support.stack import Workspace


class Judged(Workspace):
    """Remembers what the person approved, so that the oracle can hold the ledgers against it."""

    def __init__(self, stack, workspace_id, data=None):
        super().__init__(stack, workspace_id)
        self.audit = Audit(data or stack.data, stack.data)
        self.approved = []

    def approve(self, proposal_id):
        self.approved.append(super().approve(proposal_id))
        return self.approved[-1]

    def approved_plan(self, maker="create_proposal", **arguments):
        proposal_id = self.ok(maker, **arguments)["proposal_id"]
        self.approve(proposal_id)
        return proposal_id

    def assert_promises(self):
        assert self.audit.violations(self.id, self.approved) == []

    def statuses(self, provider):
        return [row["status"] for row in self.ledger(provider)]

    def story(self):
        return "\n".join(event.describe().text for _, event in self.audit.store.history(self.id))


def judged(stack, scenario="move"):
    return Judged(stack, stack.open(scenario).id)


def judged_file(stack, needs, compete_with=None):
    scenario = {"title": "A test", "currency": "INR", "timezone": "Asia/Kolkata", "needs": needs}
    upload = {"filename": "test.json", "content": b64encode(json.dumps(scenario).encode()).decode()}
    opened = stack.terminal.act("open_file", {**upload, "compete_with": compete_with})
    return Judged(stack, opened["workspace_id"])


class InProcess(Judged):
    """Uses the stack's providers. Its clock is `offset` from the real one, and only the test sweeps."""

    def __init__(self, stack, data, workspace_id=None, **addresses):
        settings = stack.layout.settings()
        key = open_journal(settings).secrets()["signing_key"]
        sites = {**settings.simulations, **{name: Site(url, url) for name, url in addresses.items()}}
        settings = replace(settings, data=data, simulations=sites)
        open_journal(settings).secret("signing_key", lambda: key)
        self.offset = timedelta(0)
        self.coordinator = build_with_one_driver(settings, lambda: real_clock() + self.offset)
        if workspace_id is None:
            file = read_scenario(bundled()["move"].read_bytes(), "move.toml")
            workspace_id = self.coordinator.services.workspaces.open(file, Caller("human", "scripted")).id
        super().__init__(stack, workspace_id, data)

    def call(self, tool, **arguments):
        return dispatcher_of(self.coordinator).call(self.id, tool, arguments, AGENT)

    def act(self, action, **arguments):
        return dispatcher_of(self.coordinator).call(self.id, action, arguments, Caller("human", "scripted"))

    @property
    def phase(self):
        return dispatcher_of(self.coordinator).context(self.id, AGENT).state.phase

    def ledger(self, provider, status=None):
        rows = self.coordinator.services.simulations.ledger(provider, self.id)
        return [row for row in rows if status in (None, row["status"])]

    def drive(self):
        return self.coordinator.driver.drive(self.id)


class _Forwarding(BaseHTTPRequestHandler):
    def do_GET(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.calls.append(self.path.rpartition("/")[2])
        reply = fetch(
            self.server.target + self.path,
            parse_json(sent) if sent else None,
            seconds=20,
            max_bytes=2**20,
            headers={"Authorization": self.headers.get("Authorization", "")},
        )
        spoil = self.server.spoil
        head = b"HTTP/1.0 %d X\r\nContent-Length: %d\r\n\r\n" % (reply.status, len(reply.body))
        with suppress(OSError):  # The coordinator hangs up on an answer that goes on too long.
            for chunk in spoil() if spoil else [head, reply.body]:
                self.wfile.write(chunk)

    do_POST = do_GET

    def log_message(self, *_):
        pass


@contextmanager
def stand_in(target, tls=None):
    """Passes every call on to `target`. While `spoil` is set, its bytes go back in place of the answer."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Forwarding) as server:
        server.target, server.spoil, server.calls = target, None, []
        server.url = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
