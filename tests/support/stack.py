"""Real Planpact processes, and a user of them."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager

import urllib3

from coordinator.accounts.keys import journal_key
from coordinator.dev.launcher.layout import Layout
from coordinator.dev.launcher.stack import free_port_range
from coordinator.settings import Settings, open_journal
from coordinator.ui.remote import Remote

PLANPACT = [sys.executable, "-m", "coordinator"]


def eventually(condition, seconds=20, pause=0.05):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(pause)
    return result


def sign_in(link):
    return urllib3.request("GET", link, redirect=False).headers["Set-Cookie"].split(";")[0]


class Stack:
    """A running coordinator, found through its data folder."""

    def __init__(self, data, port, origin=None):
        self.data = data
        self.layout = Layout(data, port, public_origin=origin)
        self.origin = self.layout.site("coordinator").origin
        self.env = {**os.environ, "PLANPACT_DATA": str(data)}
        self.agent = Remote.as_agent(data)
        self.terminal = Remote.as_owner(data)
        self._cookie = None
        self.script = Remote.as_owner(data, scripted=True)

    def cli(self, *arguments, **options):
        options.setdefault("input", "")
        command = [*PLANPACT, *map(str, arguments)]
        return subprocess.run(command, env=self.env, text=True, capture_output=True, timeout=120, **options)

    def cli_json(self, *arguments):
        return json.loads(self.cli(*arguments, "--json").stdout)

    def open(self, scenario="move", **arguments):
        opened = self.agent.call(None, "open_workspace", {"scenario": scenario, **arguments})
        assert opened["ok"], opened
        return Workspace(self, opened["data"]["workspace_id"])

    def link(self):
        return self.terminal.act("make_link")["link"]

    def cookie(self):
        self._cookie = self._cookie or sign_in(self.link())
        return self._cookie

    def click(self, path, **arguments):
        """Sends what a button on the owner's page sends, with its cookie and its origin."""
        headers = {"Cookie": self.cookie(), "Origin": self.origin}
        return urllib3.request("POST", self.origin + path, json=arguments, headers=headers, timeout=60).json()


class Workspace:
    """Acts as the agent (`call`, `ok`) and as the person (`act`, `approve`)."""

    def __init__(self, stack, workspace_id):
        self.stack = stack
        self.id = workspace_id
        self.page = f"{stack.origin}/w/{workspace_id}"

    def call(self, tool, **arguments):
        return self.stack.agent.call(self.id, tool, arguments)

    def ok(self, tool, **arguments):
        envelope = self.call(tool, **arguments)
        assert envelope["ok"], envelope
        return envelope["data"]

    def act(self, action, **arguments):
        return self.stack.script.try_act(action, arguments, self.id)

    def tools(self):
        return [tool["name"] for tool in self.stack.agent.get(self.id, "/tools")["tools"]]

    @property
    def phase(self):
        return self.stack.agent.get(self.id, "/tools")["phase"]

    def fault(self, provider, fault):
        assert self.act("arm_fault", provider=provider, fault=fault)["ok"]

    def approve(self, proposal_id):
        fingerprint = self.ok("request_approval", proposal_id=proposal_id)["fingerprint"]
        approved = self.act("approve", fingerprint=fingerprint)
        assert approved["ok"], approved
        return fingerprint

    def carry_out(self, maker="create_proposal", **arguments):
        """Propose, approve and commit; returns the phase in which the commit ends."""
        proposal_id = self.ok(maker, **arguments)["proposal_id"]
        self.approve(proposal_id)
        self.ok("commit_proposal", proposal_id=proposal_id)
        return self.settled()

    def settled(self, seconds=60):
        eventually(lambda: self.phase != "committing", seconds)
        return self.phase

    def ledger(self, provider, status=None):
        """The provider's own record of this workspace's sandbox."""
        rows = self.stack.terminal.act("read_ledger", {"provider": provider, "workspace_id": self.id})[
            "reservations"
        ]
        return [row for row in rows if status in (None, row["status"])]

    def confirmed(self, providers=("electricity", "movers", "mail", "internet")):
        return {provider: len(self.ledger(provider, "confirmed")) for provider in providers}

    def rows(self, section, **arguments):
        rows, page = [], {"next_offset": 0}
        while page["next_offset"] is not None:
            page = self.ok("get_workspace", section=section, offset=page["next_offset"], **arguments)
            rows += page[section]
        return rows

    def changes(self):
        rows, page = [], {"next_version": 0, "more": True}
        while page["more"]:
            page = self.ok("get_changes_since", version=page["next_version"])
            rows += page["changes"]
        return rows


@contextmanager
def planpact_up(data, port=None, command=PLANPACT, origin=None):
    port = port or free_port_range()
    command = [*command, "up", "--no-browser", "--port", str(port), "--data", str(data)]
    command += ["--origin", origin] if origin else []
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert "ready" in process.stdout.readline()
            yield Stack(data, port, origin)
        finally:
            process.terminate()


def owner_key(data):
    return journal_key(open_journal(Settings(data)))
