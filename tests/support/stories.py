"""Plays a bundled story with any agent client, while a script plays the person."""

from coordinator.scenario_file import bundled, read_scenario
from shared.tools.paging import OUTPUT_BUDGET, size


def bundled_scenario(name):
    return read_scenario(bundled()[name].read_bytes(), f"{name}.toml").scenario


def play_story(name, workspace, call):
    """`call(tool, arguments)` returns an envelope. Ends by judging from the providers' ledgers."""
    scenario, fingerprint = bundled_scenario(name), None
    for step in scenario.story:
        if step.call == "approve":
            assert "commit_proposal" not in workspace.tools()
            assert workspace.act("approve", fingerprint=fingerprint)["ok"]
        elif step.by == "person":
            assert workspace.act(step.call, **step.arguments)["ok"]
        elif step.call:
            envelope = call(step.call, step.arguments)
            assert envelope["ok"], envelope
            assert size(envelope) <= OUTPUT_BUDGET, envelope
            fingerprint = envelope["data"].get("fingerprint", fingerprint)
    assert workspace.settled() == "committed"
    booked = [row["offer"] for row in workspace.rows("needs") if row["status"] == "booked"]
    ledgers = [
        row["offer"] for provider in scenario.providers for row in workspace.ledger(provider, "confirmed")
    ]
    assert booked
    assert sorted(ledgers) == sorted(booked)
