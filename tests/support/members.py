"""A member, with a browser's session and an agent's token."""

import secrets

import urllib3

from coordinator.ui.remote import Remote
from tests.support.stack import Workspace, sign_in


class Member:
    """Stands in for a `Stack`, so that a `Workspace` acts as this member and their agent."""

    def __init__(self, stack, stem="asha"):
        self.name, self.origin = f"{stem}-{secrets.token_hex(2)}", stack.origin
        self.invitation = stack.terminal.act("add_user", {"name": self.name})["link"]
        self.page = {"Cookie": sign_in(self.invitation), "Origin": stack.origin}
        self.script = self.terminal = self
        self.token = self.act("issue_token", {"name": "helper"})["token"]
        self.agent = Remote(stack.origin, self.token)

    def try_act(self, action, arguments=None, workspace=None):
        path = f"{f'/w/{workspace}' if workspace else ''}/actions/{action}"
        return urllib3.request("POST", self.origin + path, json=arguments or {}, headers=self.page).json()

    def act(self, action, arguments=None, workspace=None):
        envelope = self.try_act(action, arguments, workspace)
        assert envelope["ok"], envelope
        return envelope["data"]

    def get(self, path):
        return urllib3.request("GET", self.origin + path, headers=self.page, redirect=False)

    def open(self, scenario="move"):
        opened = self.agent.call(None, "open_workspace", {"scenario": scenario})
        return Workspace(self, opened["data"]["workspace_id"])

    def listed(self, **arguments):
        return [each["id"] for each in self.act("list_workspaces", arguments)["workspaces"]]
