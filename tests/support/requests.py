"""Opens plans as an agent does, and looks at them as the person does."""

from uuid import uuid4

import urllib3

from tests.support.stack import Workspace


def try_open(stack, *needs, **rest):
    # Details of its own make each test's plan a new request.
    plan = {"needs": list(needs), "details": {"notes": uuid4().hex}, **rest}
    return stack.agent.call(None, "open_workspace", {"plan": plan})


def opened(stack, *needs, **rest):
    envelope = try_open(stack, *needs, **rest)
    assert envelope["ok"], envelope
    return Workspace(stack, envelope["data"]["workspace_id"])


def shown(workspace, maker="create_proposal"):
    """What `planpact approve` shows for a new proposal."""
    name = workspace.ok(maker)["proposal_id"]
    fingerprint = workspace.ok("request_approval", proposal_id=name)["fingerprint"]
    return workspace.act("show_request", fingerprint=fingerprint)["data"]


def page_of(workspace, path=""):
    response = urllib3.request("GET", workspace.page + path, headers={"Cookie": workspace.stack.cookie()})
    assert response.status == 200
    return response.data.decode()


def assert_receipt_verifies(workspace, tmp_path):
    path = tmp_path / "receipt.json"
    path.write_text(page_of(workspace, "/receipt.json"))
    verified = workspace.stack.cli("verify", path)
    assert verified.returncode == 0, verified.stdout + verified.stderr
    page_of(workspace, "/receipt")
    page_of(workspace, "/receipt.ics")
