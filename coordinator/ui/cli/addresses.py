"""Commands that say where news is sent."""

from pathlib import Path

import click

from coordinator.ui.cli.options import data_option, json_option
from coordinator.ui.cli.output import print_json, report
from coordinator.ui.cli.tables import print_table
from coordinator.ui.remote import Remote

url_argument = click.argument("url", required=False)
remove_option = click.option("--remove", metavar="ID", help="Remove this one instead.")


@click.command(epilog="Example: planpact webhook https://app.example.com/planpact")
@url_argument
@remove_option
@json_option
@data_option
def webhook(url: str | None, remove: str | None, as_json: bool, data: Path) -> None:
    """Post every workspace's news to URL, and print the secret that signs it. With no URL, list them."""
    _manage(data, url, remove, None, as_json)


@click.command(epilog="Example: planpact notify --user asha ntfys://ntfy.example.com/asha")
@url_argument
@click.option("--user", metavar="NAME", default="owner", help="Whom it notifies. Default: you.")
@click.option("--anyone", is_flag=True, help="URL is a mail server for everyone's own address, or `none`.")
@remove_option
@json_option
@data_option
def notify(url: str | None, user: str, anyone: bool, remove: str | None, as_json: bool, data: Path) -> None:
    """Notify a person at an Apprise URL when a plan needs them. With no URL, list the addresses."""
    if not anyone:
        _manage(data, url, remove, user, as_json)
    elif url is None or remove is not None or user != "owner":
        raise click.UsageError("With --anyone, give only a mail server's URL, or `none`.")
    else:
        report(
            Remote.as_owner(data).try_act("set_members_mail", {"url": None if url == "none" else url}),
            as_json,
        )


def _manage(data: Path, url: str | None, remove: str | None, user: str | None, as_json: bool) -> None:
    if url is not None and remove is not None:
        raise click.UsageError("Give a URL or --remove, not both.")
    owner, is_webhook = Remote.as_owner(data), user is None
    if remove is not None:
        report(owner.try_act("remove_address", {"id": remove}), as_json)
    elif url is not None and is_webhook:
        report(owner.try_act("add_webhook", {"url": url}), as_json)
    elif url is not None:
        report(owner.try_act("add_notification", {"url": url, "user": user}), as_json)
    else:
        found = owner.act("list_addresses")
        rows = [row for row in found["addresses"] if (not row["user"]) == is_webhook]
        if as_json:
            print_json(rows)
        else:
            print_table(rows, "id", *([] if is_webhook else ["user"]), "to", "waiting", "failure")
            if found["has_mail_server"] and not is_webhook:
                click.echo("A mail server is set, so each person can give their own address.")
