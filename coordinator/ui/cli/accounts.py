"""Commands for people and their credentials."""

from pathlib import Path
from typing import Any

import click

from coordinator.ui.cli.options import data_option, json_option, user_option
from coordinator.ui.cli.output import print_json, report
from coordinator.ui.cli.tables import print_table
from coordinator.ui.remote import Remote
from coordinator.ui.server_file import ServerFile
from shared.tools.envelope import Reply, accepted


@click.group(epilog="Example: planpact user add asha")
def user() -> None:
    """Invite, list or remove the members who share this Planpact."""


@user.command(epilog="Example: planpact user add asha")
@click.argument("name")
@json_option
@data_option
def add(name: str, as_json: bool, data: Path) -> None:
    """Add a member, and print the link with which they join. It works once, within 7 days."""
    _print_link(Remote.as_owner(data).act("add_user", {"name": name}), as_json)


@user.command("list", epilog="Example: planpact user list")
@json_option
@data_option
def list_users(as_json: bool, data: Path) -> None:
    """List the owner and the members."""
    _print_rows(
        Remote.as_owner(data).act("list_users")["users"], as_json, "name", "role", "limit", "approver"
    )


@user.command(epilog="Example: planpact user remove asha")
@click.argument("name")
@json_option
@data_option
def remove(name: str, as_json: bool, data: Path) -> None:
    """End a member's access at once. Their workspaces, with every booking, pass to you."""
    report(Remote.as_owner(data).try_act("remove_user", {"name": name}), as_json)


@user.command(epilog="Example: planpact user limit asha 500 EUR")
@click.argument("name")
@click.argument("amount")
@click.argument("currency", required=False)
@click.option("--approver", default="owner", show_default=True, help="Who must also approve a larger plan.")
@json_option
@data_option
def limit(name: str, amount: str, currency: str | None, approver: str, as_json: bool, data: Path) -> None:
    """Send someone's plans above AMOUNT to a second approver. `none` lifts the limit."""
    stated = {} if amount == "none" else {"amount": amount, "currency": currency and currency.upper()}
    report(
        Remote.as_owner(data).try_act("set_limit", {"name": name, "approver": approver, **stated}), as_json
    )


@click.command(epilog="Example: planpact link")
@user_option
@json_option
@data_option
def link(user: str | None, as_json: bool, data: Path) -> None:
    """Print a link that signs one browser in, within 12 hours."""
    _print_link(Remote.as_owner(data).act("make_link", {"user": user}), as_json)


@click.command(epilog="Example: export $(planpact token --name laptop)")
@user_option
@click.option("--name", metavar="LABEL", help="What journals will call the agent.")
@click.option("--days", type=float, help="Make it expire after this many days.")
@click.option("--list", "listing", is_flag=True, help="List the tokens instead.")
@click.option("--revoke", metavar="LABEL", help="Stop this token from working instead.")
@click.option("--replace-local", is_flag=True, help="Replace the data folder's own two tokens instead.")
@json_option
@data_option
def token(
    user: str | None,
    name: str | None,
    days: float | None,
    listing: bool,
    revoke: str | None,
    replace_local: bool,
    as_json: bool,
    data: Path,
) -> None:
    """Print the address and a new token for an agent. The token cannot approve."""
    if listing + replace_local + (revoke is not None) + (name is not None or days is not None) > 1:
        raise click.UsageError("Make a token, --list them, --revoke one or --replace-local: one at a time.")
    if replace_local and user is not None:
        raise click.UsageError("The data folder's tokens are the owner's: leave out --user.")
    owner = Remote.as_owner(data)
    if replace_local:
        ServerFile(owner.url, **owner.act("replace_folder_tokens")).write(data)
        report(accepted(Reply("The data folder has two new tokens. The old ones no longer work.")), as_json)
    elif listing:
        rows = owner.act("list_tokens", {"user": user})["tokens"]
        _print_rows(rows, as_json, "name", "user", "created", "expires")
    elif revoke is not None:
        report(owner.try_act("revoke_token", {"user": user, "name": revoke}), as_json)
    else:
        made = owner.act("issue_token", {"user": user, "name": name or "", "days": days})
        if as_json:
            print_json(made)
        else:
            click.echo(f"PLANPACT_URL={made['url']}\nPLANPACT_TOKEN={made['token']}")


@click.command(epilog="Example: planpact sessions --end-all")
@user_option
@click.option("--end", metavar="NAME", help="Sign this browser out.")
@click.option("--end-all", is_flag=True, help="Sign every browser out, and void unused links.")
@json_option
@data_option
def sessions(user: str | None, end: str | None, end_all: bool, as_json: bool, data: Path) -> None:
    """List the browsers that are signed in, or sign them out."""
    if end is not None and end_all:
        raise click.UsageError("Give --end or --end-all, not both.")
    owner = Remote.as_owner(data)
    if end is not None or end_all:
        report(owner.try_act("end_session", {"user": user, "name": end}), as_json)
    else:
        rows = owner.act("list_sessions", {"user": user})["sessions"]
        _print_rows(rows, as_json, "name", "user", "created", "expires")


def _print_link(made: dict[str, Any], as_json: bool) -> None:
    if as_json:
        print_json(made)
    else:
        click.echo(made["link"])


def _print_rows(rows: list[dict[str, Any]], as_json: bool, *columns: str) -> None:
    if as_json:
        print_json(rows)
    elif rows:
        print_table([{name: row[name] or "" for name in columns} for row in rows], *columns)
    else:
        click.echo("There are none.")
