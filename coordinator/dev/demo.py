"""`planpact demo`: an open request, or a scenario's story, in the terminal, on throwaway data."""

import sys
import tempfile
import textwrap
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import count, groupby
from pathlib import Path
from typing import NamedTuple

import click

from coordinator.dev import demo_request
from coordinator.dev.demo_words import approval_lines, ledger_lines, wares, what_happened
from coordinator.dev.launcher.layout import Layout
from coordinator.dev.launcher.stack import free_port_range, running
from coordinator.receipt.history import History
from coordinator.scenario_file import read_scenario
from coordinator.settings import Settings, open_journal
from coordinator.ui.cli.workspaces import read_file, scenario_path, upload
from coordinator.ui.remote import Remote
from providers.bundled import PROVIDERS
from shared.journal.entries import Journal
from shared.models import Json
from shared.refusal import Refusal
from shared.tools.envelope import Envelope, raise_if_refused

WIDTH = 79
SCRIPTED = "A script plays the agent, and nothing is real."


class Stage(NamedTuple):
    owner: Remote
    agent: Remote
    journal: Journal
    yes: bool

    def history(self, workspace: str) -> History:
        return History.of([entry.fields() for entry in self.journal.read(workspace)])


@click.command(epilog="Examples: planpact demo; planpact demo move; planpact demo launch-recovery --yes")
@click.argument("scenario", default=demo_request.NAME)
@click.option("--yes", is_flag=True, help="Answer the approvals. They are recorded as scripted.")
def demo(scenario: str, yes: bool) -> None:
    """Play an open request, or SCENARIO's story, on throwaway data. A script plays the agent, not a model."""
    if scenario == demo_request.NAME:
        _say("An open request", bold=True)
        _say(SCRIPTED)
        with _stage(demo_request.PROVIDERS, yes) as stage:
            _play_request(stage)
        return
    path = scenario_path(scenario)
    played = read_scenario(read_file(path), path.name).scenario
    if not played.story:
        raise Refusal(
            "invalid_scenario", f"{scenario} has no story.", "Add [[story]] steps, or use `planpact new`."
        )
    _say(played.title, bold=True)
    _say(f"{played.description} {SCRIPTED}".strip())
    with _stage([name for name in played.providers if name in PROVIDERS], yes) as stage:
        _play_story(stage, path)


@contextmanager
def _stage(providers: list[str], yes: bool) -> Iterator[Stage]:
    with tempfile.TemporaryDirectory() as folder, running(Layout(Path(folder), free_port_range()), providers):
        data = Path(folder)
        # An answer piped in is no more a person's than --yes is.
        owner = Remote.as_owner(data, scripted=yes or not sys.stdin.isatty())
        yield Stage(owner, Remote.as_agent(data), open_journal(Settings(data)), yes)


def _play_story(stage: Stage, scenario: Path) -> None:
    workspace = stage.owner.act("open_file", upload(scenario))["workspace_id"]
    for beat in count(1):
        advanced = stage.owner.try_act("advance_tour", {}, workspace)
        told = advanced["data"]
        if "fingerprint" in told:
            _announce(beat, advanced["summary"])
            _approve(stage, workspace)
            continue
        _announce(beat, raise_if_refused(advanced)["summary"])
        _tell(what_happened(stage.history(workspace), told["call"], told["answer"]))
        if told["finished"]:
            break
    _read_ledgers(stage, workspace)


def _play_request(stage: Stage) -> None:
    workspace, beats = "", count(1)

    def call(tool: str, arguments: Json) -> Envelope:
        return raise_if_refused(stage.agent.call(workspace or None, tool, arguments))

    for turn in demo_request.TURNS:
        click.echo()
        _say(f"“{turn.sentence}”", first="You: ", rest=" " * 5, bold=True)
        for say, calls in groupby(turn.calls, lambda each: each.say):
            _announce(next(beats), say)
            for _, tool, arguments in calls:
                answer = call(tool, arguments)
                workspace = answer["data"].get("workspace_id", workspace)
                _tell(what_happened(stage.history(workspace), tool, answer) if workspace else wares(answer))
        _announce(next(beats), "The planner finds the best plan that keeps every rule. You decide.")
        this = {"proposal_id": call("create_proposal", {})["data"]["proposal_id"]}
        call("request_approval", this)
        _approve(stage, workspace)
        _announce(next(beats), "The agent commits it.")
        while (answer := call("commit_proposal", this))["data"]["status"] == "committing":
            time.sleep(1)
        _tell(what_happened(stage.history(workspace), "commit_proposal", answer))
    _read_ledgers(stage, workspace)


def _read_ledgers(stage: Stage, workspace: str) -> None:
    state = stage.history(workspace).state
    click.echo()
    _say("What the providers’ own ledgers say", bold=True)
    for name in (name for name, provider in state.providers.items() if provider.sandbox):
        ledger = stage.owner.act("read_ledger", {"provider": name, "workspace_id": workspace})
        _tell(ledger_lines(state, name, ledger["reservations"]))


def _approve(stage: Stage, workspace: str) -> None:
    state = stage.history(workspace).state
    assert state.pending
    _tell(approval_lines(state))
    if not stage.yes and not click.confirm("    Approve exactly this plan?"):
        raise Refusal("not_approved", "You did not approve, so the story ends.", "Nothing more was booked.")
    answer = stage.owner.try_act("approve", {"fingerprint": state.pending.fingerprint}, state.id)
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
