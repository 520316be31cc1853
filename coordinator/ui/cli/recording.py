"""`planpact record`: what came of a step that the person carried out themselves."""

import sys
from pathlib import Path

import click

from coordinator.ui.cli.options import data_option, json_option
from coordinator.ui.cli.output import report
from coordinator.ui.remote import Remote
from shared.refusal import Refusal


@click.command(epilog="Example: planpact record w-1a2b3c4d5e lunch booked --code K-204")
@click.argument("workspace", metavar="ID")
@click.argument("need")
@click.argument("outcome", type=click.Choice(["booked", "fell-through", "cancelled", "not-cancelled"]))
@click.option("--code", default="", help="The confirmation code that you were given.")
@click.option("--note", default="", help="Such as whom you spoke to. It goes in the receipt.")
@click.option("--step", type=int, help="Only if the need has several such steps.")
@click.option("--yes", is_flag=True, help="Do not ask. Works only where a click would; recorded as scripted.")
@json_option
@data_option
def record(
    workspace: str,
    need: str,
    outcome: str,
    code: str,
    note: str,
    step: int | None,
    yes: bool,
    as_json: bool,
    data: Path,
) -> None:
    """Record what came of a booking or cancellation that you made yourself, as by telephone."""
    owner = Remote.as_owner(data, scripted=yes or not sys.stdin.isatty())
    if not yes and not click.confirm(f"Record {need} as {outcome}, and go on with the plan?", err=True):
        raise Refusal("not_recorded", "You did not record it.", "Nothing has changed.")
    said = {"outcome": outcome.replace("-", "_"), "confirmation": code, "note": note, "step": step}
    report(owner.try_act("record_step", {"need": need, **said}, workspace), as_json)
