"""`planpact receipt`: in words, as signed JSON or as a calendar."""

import json
from pathlib import Path

import click

from coordinator.receipt import wording
from coordinator.receipt.summary import Summary
from coordinator.ui.cli.options import data_option, json_option
from coordinator.ui.cli.tables import print_table
from coordinator.ui.remote import Remote
from shared.refusal import Refusal
from shared.times import format_moment, real_clock
from shared.tools.envelope import raise_if_refused


@click.command(epilog="Example: planpact receipt w-1a2b3c4d5e --json > receipt.json")
@click.argument("workspace", metavar="ID")
@click.option("--ics", is_flag=True, help="Print the itinerary as a calendar file.")
@json_option
@data_option
def receipt(workspace: str, ics: bool, as_json: bool, data: Path) -> None:
    """Show what was booked, what failed and who approved. With --json, the signed receipt."""
    if ics and as_json:
        raise Refusal("invalid_input", "--ics and --json cannot go together.", "Give one of them.")
    body = Remote.as_owner(data).download(workspace, "/receipt.ics" if ics else "/receipt.json")
    if body.startswith(b"BEGIN:VCALENDAR"):
        click.echo(body, nl=False)
        return
    document = json.loads(body)
    summary = Summary.model_validate(
        (document if "format" in document else raise_if_refused(document))["summary"]
    )
    if not as_json:
        print_summary(summary)
        return
    click.echo(body, nl=False)
    if summary.private_until and summary.private_until > real_clock():
        until = f"{format_moment(summary.private_until, summary.timezone)} ({summary.timezone})"
        click.echo(f"Keep this file private until {until}: its reader could release live holds.", err=True)


def print_summary(summary: Summary) -> None:
    click.echo(f"{summary.title} ({summary.workspace})\n{summary.headline}\n")
    columns: tuple[str, ...] = ("need", "status", "title", "provider", "when", "price", "terms")
    columns += ("confirmation",) if any(item.confirmation for item in summary.itinerary) else ()
    print_table(wording.item_rows(summary), *columns, title="Itinerary")
    click.echo("".join(f"  {name}: {amount}\n" for name, amount in wording.total_rows(summary).items()))
    if summary.setbacks:
        print_table(wording.setback_rows(summary), "need", "failure", "recovery", title="Setbacks")
    if summary.settlements:
        said = wording.settlement_rows(summary)
        print_table(said, "need", "person", "when", "provider", title="Settled by hand")
    if summary.approvals:
        columns = ("no", "plan", "fingerprint", "asked_by", "approved", "outcome")
        print_table(wording.approval_rows(summary), *columns, title="Approvals")
