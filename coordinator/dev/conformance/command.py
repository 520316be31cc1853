"""`planpact check-provider`: test a provider against the protocol."""

import re
from pathlib import Path

import click
from pydantic import HttpUrl

from coordinator.accounts.keys import journal_key
from coordinator.adapters.providers.directory import Directory, ProviderConnected
from coordinator.dev.conformance.examination import Report, Result, examine
from coordinator.settings import Cluster, Settings, open_journal
from coordinator.ui.cli.options import data_option, json_option
from coordinator.ui.remote import Remote
from shared.connector_file import NAME
from shared.models import Model, validate
from shared.refusal import Refusal

_MARKS = {"passed": ("pass", "green"), "failed": ("FAIL", "red"), "skipped": ("skip", "yellow")}


class _Target(Model):
    url: HttpUrl


@click.command("check-provider", epilog="Example: planpact check-provider http://127.0.0.1:8401")
@click.argument("url", metavar="URL|NAME")
@click.option("--yes", is_flag=True, help="Make the test bookings without asking.")
@click.option(
    "--wait",
    type=click.IntRange(0, 3600),
    default=5,
    show_default=True,
    help="Seconds to wait at most for a hold to lapse.",
)
@json_option
@data_option
def command(url: str, yes: bool, wait: int, as_json: bool, data: Path) -> None:
    """Test a provider against the protocol, and say what to fix.

    NAME is that of a connected provider or connector. The provider must trust this data folder's coordinator.
    You are asked before any test booking.
    """

    def consent(warning: str) -> bool:
        click.echo(f"\n{warning}\n", err=True)
        try:
            return yes or click.confirm("Go on?", err=True)
        except click.Abort:
            return False

    settings = Settings(data, cluster=Cluster.from_environment())
    journal = open_journal(settings)
    connected = Directory(settings, journal).connected()
    if url in connected:  # Only the running coordinator knows where a connector is now.
        listed = Remote.as_owner(data).act("list_connected")["providers"]
        connected = {each["name"]: ProviderConnected.model_validate(each) for each in listed}
        url = connected[url].address
    elif re.fullmatch(NAME, url):
        fix = f"Give a provider's URL, or one of: {', '.join(connected)}." if connected else "Give its URL."
        raise Refusal("invalid_input", f"No provider named {url!r} is connected.", fix)
    report = examine(
        str(validate(_Target, {"url": url}).url).rstrip("/"),
        journal_key(journal),
        consent,
        connected=connected,
        wait_seconds=wait,
        on_result=(lambda result: None) if as_json else _show,
    )
    click.echo(report.model_dump_json(indent=2) if as_json else _verdict(report))
    raise SystemExit(0 if report.ok else 1)


def _show(result: Result) -> None:
    mark, colour = _MARKS[result.outcome]
    click.echo(f"{click.style(mark, fg=colour, bold=True)}  {result.title}")
    for line in filter(None, [result.detail, result.fix and f"Fix: {result.fix}"]):
        click.echo(f"      {line}")


def _verdict(report: Report) -> str:
    outcomes: list[str] = [result.outcome for result in report.results]
    counts = ", ".join(f"{outcomes.count(outcome)} {outcome}" for outcome in _MARKS)
    lines = [f"\n{report.provider}: {counts}."]
    if not report.ok and "failed" not in outcomes:
        lines.append("The test is incomplete: see what was skipped. To allow test bookings, add --yes.")
    if report.left_behind:
        lines.append(f"Still held or booked, to be undone at the provider: {', '.join(report.left_behind)}")
    return "\n".join(lines)
