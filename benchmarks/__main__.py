"""`make bench`, or `make bench ARGS="commit planning"` for some parts."""

import os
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
    for name in parts or PARTS:
        click.echo(f"Measuring {name}…", err=True)
        found = PARTS[name]()
        click.echo(f"\n## {name.capitalize()}\n\n{found if isinstance(found, str) else markdown(found)}")


if __name__ == "__main__":
    main()
