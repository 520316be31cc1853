"""`planpact demo`: a scenario's story in the terminal, on throwaway data."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from coordinator.dev.launcher.layout import Layout
from coordinator.dev.launcher.stack import free_port_range, running
from coordinator.scenario_file import read_scenario
from coordinator.ui.cli.owner import ask_and_approve
from coordinator.ui.cli.tables import print_table
from coordinator.ui.cli.workspaces import read_file, scenario_path, upload
from coordinator.ui.remote import Remote
from providers.bundled import PROVIDERS
from shared.refusal import Refusal
from shared.tools.envelope import raise_if_refused

_NOT_SHOWN = ("page", "proposal_id", "status", "fingerprint", "expires_at", "next_offset", "planner")


@click.command(epilog="Examples: planpact demo move; planpact demo launch-recovery --yes")
@click.argument("scenario")
@click.option("--yes", is_flag=True, help="Answer the approvals. They are recorded as scripted.")
def demo(scenario: str, yes: bool) -> None:
    """Play a scenario's whole story here, on throwaway data. A script plays the agent; no model is used."""
    path = scenario_path(scenario)
    played = read_scenario(read_file(path), path.name).scenario
    if not played.story:
        raise Refusal(
            "invalid_scenario", f"{scenario} has no story.", "Add [[story]] steps, or use `planpact new`."
        )
    providers = [name for name in played.providers if name in PROVIDERS]
    click.secho(f"{played.title} (scripted; nothing is real). Starting {', '.join(providers)}…", bold=True)
    with tempfile.TemporaryDirectory() as folder, running(Layout(Path(folder), free_port_range()), providers):
        data = Path(folder)
        owner = Remote.as_owner(data)
        workspace = owner.act("open_file", upload(path))["workspace_id"]
        for index, step in enumerate(played.story):
            click.secho(f"\n{index + 1}. {step.say}", bold=True)
            advanced = owner.try_act("advance_tour", {"step": index}, workspace)
            if step.call == "approve" and "fingerprint" in advanced["data"]:
                approved = ask_and_approve(data, workspace, advanced["data"]["fingerprint"], yes=yes)
                click.echo(f"   {raise_if_refused(approved)['summary']}")
                advanced = owner.try_act("advance_tour", {"step": index}, workspace)
            if answer := raise_if_refused(advanced)["data"]["answer"]:
                click.echo(f"   {step.by} → {step.call}: {answer['summary']}")
                _show(answer["data"])
        _show_ledgers(owner, providers)


def _show(data: dict[str, Any]) -> None:
    shown = {
        name: value for name, value in data.items() if name not in _NOT_SHOWN and value not in (None, [], {})
    }
    tables = {
        name: rows for name, rows in shown.items() if isinstance(rows, list) and isinstance(rows[0], dict)
    }
    for name, value in shown.items():
        if name not in tables and "http://" not in str(value):
            click.echo(f"   {name.replace('_', ' ')}: {_flat(value)}")
    for name, rows in tables.items():
        flat = [{column: _flat(value) for column, value in row.items()} for row in rows]
        print_table(flat, *dict.fromkeys(column for row in rows for column in row), title=f"   {name}")


def _flat(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name.replace('_', ' ')} {_flat(each)}" for name, each in value.items())
    return "; ".join(map(_flat, value)) if isinstance(value, list) else str(value)


def _show_ledgers(owner: Remote, providers: Sequence[str]) -> None:
    rows = [
        {"provider": name, **row}
        for name in providers
        for row in owner.act("read_ledger", {"provider": name})["reservations"]
    ]
    click.echo()
    print_table(rows, "provider", "offer", "status", title="The providers' own ledgers")
