"""`planpact verify`, which loads nothing that talks to a server."""

import os
from collections import defaultdict
from typing import BinaryIO

import click

from coordinator.ui.cli.options import json_option
from coordinator.ui.cli.output import print_json
from shared.refusal import Refusal

MAX_RECEIPT_BYTES = 256 * 2**20
PROBLEMS_SHOWN = 20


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
    # Nothing else that is installed has a say in the check, and looking for it takes time.
    os.environ["PYDANTIC_DISABLE_PLUGINS"] = "__all__"
    from coordinator.receipt import verifying
    from shared.models import printable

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
