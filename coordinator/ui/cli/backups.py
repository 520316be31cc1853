"""`planpact backup`, `planpact restore` and `planpact lost`."""

from pathlib import Path

import click

from coordinator.settings import Cluster, embedded_journal_path
from coordinator.ui import server_file
from coordinator.ui.cli.options import data_option, json_option
from coordinator.ui.cli.output import print_json, report
from coordinator.ui.remote import Remote
from shared import backup as backups
from shared.refusal import Refusal
from shared.words import counted

file_argument = click.argument("file", type=click.Path(dir_okay=False, resolve_path=True, path_type=Path))


@click.command(epilog="Example: planpact backup planpact.zip")
@file_argument
@json_option
@data_option
def backup(file: Path, as_json: bool, data: Path) -> None:
    """Write the data folder to FILE, keys included. Planpact may be running."""
    if Cluster.from_environment():
        raise Refusal("invalid_input", "A cluster's journal is in PostgreSQL.", "Back it up with pg_dump.")
    journal = embedded_journal_path(data)
    if not journal.exists():
        raise Refusal("not_found", f"There is no journal in {data}.", "Name the data folder with --data.")
    # A journal that is behind its providers catches up with them; one that is ahead of them cannot.
    count = backups.back_up(data, file, first=journal, without=[server_file.NAME])
    done = f"Backed up {counted(count, 'file')} to {file}. It holds the keys, so keep it private."
    _report({"file": str(file), "files": count}, done, as_json)


@click.command(epilog="Example: planpact restore planpact.zip --data ./restored")
@file_argument
@json_option
@data_option
def restore(file: Path, as_json: bool, data: Path) -> None:
    """Put the backup FILE into an empty data folder. The next start adopts what was booked since."""
    count = backups.restore(file, data)
    done = f"Restored {counted(count, 'file')} to {data}. The next start adopts what was booked since."
    _report({"data": str(data), "files": count}, done, as_json)


@click.command(epilog="Example: planpact lost")
@click.option("--dismiss", type=click.IntRange(1), metavar="NUMBER", help="Stop showing this notice.")
@json_option
@data_option
def lost(dismiss: int | None, as_json: bool, data: Path) -> None:
    """Ask the providers for bookings that no workspace has, as after a restore."""
    action, arguments = ("dismiss_lost", {"number": dismiss}) if dismiss else ("find_lost", {})
    report(Remote.as_owner(data).try_act(action, arguments), as_json)


def _report(facts: object, words: str, as_json: bool) -> None:
    if as_json:
        print_json(facts)
    else:
        click.echo(words)
