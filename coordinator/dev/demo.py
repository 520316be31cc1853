"""`planpact demo`: a scenario's story in the terminal, on throwaway data."""

import sys
import tempfile
import textwrap
from collections.abc import Iterable
from itertools import count
from pathlib import Path

import click

from coordinator.dev.demo_words import approval_lines, ledger_lines, what_happened
from coordinator.dev.launcher.layout import Layout
from coordinator.dev.launcher.stack import free_port_range, running
from coordinator.domain.workspace import Workspace
from coordinator.receipt.history import History
from coordinator.scenario_file import read_scenario
from coordinator.settings import Settings, open_journal
from coordinator.ui.cli.workspaces import read_file, scenario_path, upload
from coordinator.ui.remote import Remote
from providers.bundled import PROVIDERS
from shared.refusal import Refusal
from shared.tools.envelope import raise_if_refused

WIDTH = 79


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
    _say(played.title, bold=True)
    _say(f"{played.description} A script plays the agent, and nothing is real.".strip())
    providers = [name for name in played.providers if name in PROVIDERS]
    with tempfile.TemporaryDirectory() as folder, running(Layout(Path(folder), free_port_range()), providers):
        _play(Path(folder), path, yes)


def _play(data: Path, scenario: Path, yes: bool) -> None:
    # An answer piped in is no more a person's than --yes is.
    owner = Remote.as_owner(data, scripted=yes or not sys.stdin.isatty())
    workspace, journal = (
        owner.act("open_file", upload(scenario))["workspace_id"],
        open_journal(Settings(data)),
    )

    def history() -> History:
        return History.of([entry.fields() for entry in journal.read(workspace)])

    for beat in count(1):
        advanced = owner.try_act("advance_tour", {}, workspace)
        told = advanced["data"]
        if "fingerprint" in told:
            _announce(beat, advanced["summary"])
            _approve(owner, history().state, yes)
            continue
        _announce(beat, raise_if_refused(advanced)["summary"])
        _tell(what_happened(history(), told["call"], told["answer"]))
        if told["finished"]:
            break
    state = history().state
    click.echo()
    _say("What the providers’ own ledgers say", bold=True)
    for name in (name for name, provider in state.providers.items() if provider.sandbox):
        _tell(ledger_lines(state, name, owner.act("read_ledger", {"provider": name})["reservations"]))


def _approve(owner: Remote, state: Workspace, yes: bool) -> None:
    assert state.pending
    _tell(approval_lines(state))
    if not yes and not click.confirm("    Approve exactly this plan?"):
        raise Refusal("not_approved", "You did not approve, so the story ends.", "Nothing more was booked.")
    answer = owner.try_act("approve", {"fingerprint": state.pending.fingerprint}, state.id)
    _tell([raise_if_refused(answer)["summary"]])


def _announce(number: int, text: str) -> None:
    click.echo()
    _say(text, first=f"{number}.".ljust(4), rest=" " * 4, bold=True)


def _tell(lines: Iterable[str]) -> None:
    for line in lines:
        depth = len(line) - len(line.lstrip())
        _say(line.lstrip(), first=" " * (4 + depth), rest=" " * (6 if line[1:2] == " " else 4 + depth))


def _say(text: str, first: str = "", rest: str = "", *, bold: bool = False) -> None:
    click.secho(textwrap.fill(text, WIDTH, initial_indent=first, subsequent_indent=rest), bold=bold or None)
