"""Commands for passkeys and public keys."""

from pathlib import Path

import click

from coordinator.ui.cli.options import data_option, json_option, user_option
from coordinator.ui.cli.output import print_json, report
from coordinator.ui.cli.tables import print_table
from coordinator.ui.remote import Remote


@click.group(epilog="Example: planpact passkey enrol")
def passkey() -> None:
    """Enrol, list or reset passkeys. Once one is enrolled, only a passkey approves."""


@passkey.command(epilog="Example: planpact passkey enrol")
@user_option
@json_option
@data_option
def enrol(user: str | None, as_json: bool, data: Path) -> None:
    """Print the one-time code with which the home page enrols a passkey."""
    report(Remote.as_owner(data).try_act("issue_passkey_code", {"user": user}), as_json)


@passkey.command("list", epilog="Example: planpact passkey list")
@user_option
@json_option
@data_option
def list_passkeys(user: str | None, as_json: bool, data: Path) -> None:
    """List the enrolled passkeys."""
    rows = Remote.as_owner(data).act("list_passkeys", {"user": user})["passkeys"]
    if as_json:
        print_json(rows)
    elif rows:
        print_table(rows, "label", "enrolled", "key")
    else:
        click.echo("No passkey is enrolled.")


@passkey.command(epilog="Example: planpact passkey reset")
@click.confirmation_option(prompt="Remove every passkey, so that a click or this terminal approves again?")
@user_option
@json_option
@data_option
def reset(user: str | None, as_json: bool, data: Path) -> None:
    """Remove every passkey: the way back when one is lost."""
    report(Remote.as_owner(data).try_act("reset_passkeys", {"user": user}), as_json)


@click.command(epilog="Example: planpact keys")
@json_option
@data_option
def keys(as_json: bool, data: Path) -> None:
    """Print the public keys that receipts rely on, as NAME=KEY for `planpact verify --key`."""
    rows = Remote.as_owner(data).act("list_keys")["keys"]
    if as_json:
        print_json(rows)
    else:
        click.echo("\n".join(f"{row['name']}={row['key']}" for row in rows))
