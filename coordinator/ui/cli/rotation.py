"""`planpact key`."""

from pathlib import Path

import click

from coordinator.ui.cli.options import data_option, json_option
from coordinator.ui.cli.output import print_json, report
from coordinator.ui.cli.tables import print_table
from coordinator.ui.remote import Remote


@click.group(epilog="Example: planpact key rotate")
def key() -> None:
    """Rotate or list the keys with which the coordinator signs mandates and receipts."""


@key.command(epilog="Example: planpact key rotate")
@click.option("--connector", metavar="NAME", help="This connector's key, not the coordinator's.")
@click.option("--yes", is_flag=True, help="Do not ask.")
@json_option
@data_option
def rotate(connector: str | None, yes: bool, as_json: bool, data: Path) -> None:
    """Replace the signing key, and tell every provider. Commits carry on, and old receipts still verify."""
    owner = Remote.as_owner(data)
    if not yes:
        question = "Providers that cannot follow will need their operators. Retire the signing key for good?"
        if connector is not None:
            question = f"{connector} cannot be used until you accept its new key. Retire its key for good?"
        click.confirm(question, abort=True, err=True)
    if connector is None:
        report(owner.try_act("rotate_key", {}), as_json)
    else:
        report(owner.try_act("rotate_connector_key", {"provider": connector}), as_json)


@key.command("list", epilog="Example: planpact key list")
@json_option
@data_option
def list_signing_keys(as_json: bool, data: Path) -> None:
    """List the present public key, and those that were retired."""
    rows = Remote.as_owner(data).act("list_signing_keys")["keys"]
    if as_json:
        print_json(rows)
    else:
        print_table([{**row, "retired": row["retired_at"] or "in use"} for row in rows], "key", "retired")
