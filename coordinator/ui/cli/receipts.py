"""Commands that export a receipt, and verify one offline."""

import json
from collections import defaultdict
from pathlib import Path
from typing import BinaryIO

import click

from coordinator.receipt import wording
from coordinator.receipt.summary import Summary
from coordinator.ui.cli.options import data_option, json_option
from coordinator.ui.cli.output import print_json
from coordinator.ui.cli.tables import print_table
from coordinator.ui.remote import Remote
from shared.models import printable
from shared.refusal import Refusal
from shared.times import format_moment, real_clock
from shared.tools.envelope import raise_if_refused

MAX_RECEIPT_BYTES = 256 * 2**20
PROBLEMS_SHOWN = 20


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


def _expected_keys(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> dict[str, set[str]]:
    expected = defaultdict(set)
    for each in given:
        name, _equals, key = each.partition("=")
        if not name or not key:
            raise click.BadParameter("write it as NAME=KEY; `planpact keys` prints them so")
        expected[name].add(key)
    return dict(expected)


@click.command(epilog="Example: planpact verify receipt.json --key coordinator=KEY")
@click.argument("file", type=click.File("rb"))
@click.option(
    "--key",
    "expected",
    metavar="NAME=KEY",
    multiple=True,
    callback=_expected_keys,
    help="Accept only this key for coordinator, passkey or a provider. May be repeated.",
)
@json_option
def verify(file: BinaryIO, expected: dict[str, set[str]], as_json: bool) -> None:
    """Check a receipt offline: its chain, signatures, approvals and summary. Needs no server."""
    from coordinator.receipt import verifying

    raw = file.read(MAX_RECEIPT_BYTES + 1)
    if len(raw) > MAX_RECEIPT_BYTES:
        raise Refusal("too_large", f"That file is over {MAX_RECEIPT_BYTES:,} bytes.", "Is it a receipt?")
    verdict = verifying.verify(raw, expected)
    if as_json:
        problems = [problem._asdict() for problem in verdict.problems]
        print_json({"ok": verdict.ok, **verdict.as_json(), "problems": problems})
    elif verdict.ok:
        counts = ", ".join(f"{name.replace('_', ' ')} {number}" for name, number in verdict.checked.items())
        click.echo(f"Verified. {verdict.headline}\nChecked: {counts}.\n\nKeys trusted:")
        for key in verdict.keys:
            source = "as expected" if key.expected else "from the receipt"
            click.echo(printable(f"  {key.name}={key.key} ({source})"))
        if not any(key.expected for key in verdict.keys):
            click.echo("\nAnyone can make keys. To know whose receipt this is, give --key coordinator=KEY.")
    else:
        click.echo("NOT verified.")
        for problem in verdict.problems[:PROBLEMS_SHOWN]:
            click.echo(f"  - {printable(problem.message)}")
        if len(verdict.problems) > PROBLEMS_SHOWN:
            click.echo(f"  and {len(verdict.problems) - PROBLEMS_SHOWN} more; --json lists them all.")
    click.get_current_context().exit(0 if verdict.ok else 1)
