"""docs/providers.md, from its first step to its last."""

import runpy
import sys
from pathlib import Path

import pytest

from coordinator.dev.conformance.examination import examine
from providers.kit import SiteConfig, nudge
from tests.support.providers import serving
from tests.support.stack import Workspace, eventually, owner_key, planpact_up

DOCS = Path(__file__).parents[2] / "docs"
EXAMPLE = DOCS / "examples" / "workshop_provider.py"


@pytest.fixture
def workshop(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(EXAMPLE.parent)
    yield runpy.run_path(str(EXAMPLE))["app"]
    del sys.modules["workshop"]


def test_the_tutorial_prints_the_example_as_it_is():
    assert EXAMPLE.read_text() in (DOCS / "providers.md").read_text()


def test_the_workshop_passes_its_check_loses_a_slot_and_is_repaired(workshop, tmp_path, monkeypatch):
    def free():
        return workshop.test_client().get("/").json["free"]

    def approve(maker):
        steps = workspace.ok(maker)["steps"]
        fingerprint = workspace.ok("request_approval")["fingerprint"]
        assert not workspace.act("approve", fingerprint=fingerprint)["ok"]
        assert stack.terminal.try_act("approve", {"fingerprint": fingerprint}, workspace.id)["ok"]
        return steps[0]["offer"]

    with planpact_up(tmp_path / "data") as stack, serving(lambda origin: workshop) as url:
        key = owner_key(stack.data)
        monkeypatch.setattr(SiteConfig, "trusted_key", key.public)  # The example expects port 8400.
        assert examine(url, key, lambda warning: True).ok
        assert len(free()) == 4

        assert stack.cli("connect", url).returncode == 0
        workspace = Workspace(stack, stack.cli("new", EXAMPLE.with_name("bicycle.toml")).stdout.strip())
        planned = approve("create_proposal")
        assert workshop.test_client().post(f"/walk-in/{planned}").json["booked"]
        workspace.ok("commit_proposal")
        assert (workspace.settled(), len(free())) == ("partial", 3)

        approve("propose_repair")
        workspace.ok("commit_proposal")
        assert (workspace.settled(), len(free())) == ("committed", 2)

        with sys.modules["workshop"].database() as db:
            (ref,) = db.execute("DELETE FROM jobs WHERE customer != 'walk-in' RETURNING customer").fetchone()
        nudge(SiteConfig("workshop", url, tmp_path, stack.origin), ref)
        eventually(lambda: workspace.call("get_workspace")["phase"] == "partial")
        approve("propose_repair")
        workspace.ok("commit_proposal")
        assert (workspace.settled(), len(free())) == ("committed", 2)
