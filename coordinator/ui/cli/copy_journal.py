"""`planpact copy-journal`."""

from pathlib import Path

import click
from rich.console import Console

from coordinator.settings import CLUSTER_SETTINGS, Cluster, Settings, embedded_journal_path, open_journal
from coordinator.ui.cli.options import data_option, json_option
from coordinator.ui.cli.output import print_json
from coordinator.ui.remote import Remote
from shared.journal.copying import copy_accounts, copy_streams
from shared.refusal import Refusal


@click.command(
    "copy-journal", epilog="Example: PLANPACT_DATABASE_URL=postgresql://db/planpact planpact copy-journal"
)
@click.option(
    "--database-url", envvar=CLUSTER_SETTINGS[0], required=True, help="[env: PLANPACT_DATABASE_URL]"
)
@json_option
@data_option
def copy_journal(database_url: str, as_json: bool, data: Path) -> None:
    """Copy this machine's journal and keys to PostgreSQL. The original is left as it is."""
    if not embedded_journal_path(data).exists():
        raise Refusal("not_found", f"There is no journal in {data}.", "Name the data folder with --data.")
    if _is_running(data):
        fix = "Stop it first, or what it writes next would be missing from the copy."
        raise Refusal("still_running", "A coordinator is running on this data folder.", fix)
    source, target = (
        open_journal(Settings(data)),
        open_journal(Settings(data, cluster=Cluster(database_url, ""))),
    )
    copied = {"streams": 0, "entries": 0}
    with Console(stderr=True).status("Copying") as status:
        for stream in copy_streams(source, target):
            copied["streams"] += 1
            copied["entries"] += stream.version
            status.update(f"Copied {copied['entries']:,} entries")
    copy_accounts(source, target)
    if as_json:
        print_json(copied)
    else:
        click.echo(
            f"PostgreSQL now holds all {copied['entries']:,} entries of {copied['streams']:,} streams."
        )


def _is_running(data: Path) -> bool:
    try:
        Remote.as_agent(data).get(None, "/tools")
    except Refusal:
        return False
    return True
