"""`make bench`, or `make bench ARGS="commit planning"` for some parts."""

import os
import subprocess
import sys
from collections.abc import Callable, Iterable

import click

from benchmarks import connectors, isolation, launch, people, planning, receipts, scaling
from benchmarks.commit import cluster, measure
from benchmarks.interfaces import measure as interfaces
from benchmarks.report import Row, markdown

PARTS: dict[str, Callable[[], Iterable[Row] | str]] = {
    "commit": measure.run,
    "cluster": cluster.run,
    "planning": planning.run,
    "launch": launch.run,
    "scaling": scaling.run,
    "isolation": isolation.run,
    "people": people.run,
    "memory": scaling.memory,
    "receipts": receipts.run,
    "connectors": connectors.run,
    "interfaces": interfaces.run,
}


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
def main(parts: tuple[str, ...]) -> None:
    """Measure Planpact and its peers in one run, and print the ratios as Markdown."""
    # An installed Planpact has its bytecode, so no timed process should have to compile it.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    if len(parts) == 1:
        click.echo(f"Measuring {parts[0]}…", err=True)
        found = PARTS[parts[0]]()
        click.echo(f"\n## {parts[0].capitalize()}\n\n{found if isinstance(found, str) else markdown(found)}")
        return
    # A process for each, or one part's heap would count in the next one's time and peak memory.
    for name in parts or PARTS:
        subprocess.run([sys.executable, "-m", "benchmarks", name], check=True)


if __name__ == "__main__":
    main()
