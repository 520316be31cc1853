"""`make bench`, or `make bench ARGS="commit planning"` for some parts."""

import click

from benchmarks import connectors, interfaces, isolation, launch, people, planning, receipts, scaling
from benchmarks.commit import measure
from benchmarks.report import markdown

PARTS = {
    "commit": measure.run,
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
    for name in parts or PARTS:
        click.echo(f"Measuring {name}…", err=True)
        click.echo(f"\n## {name.capitalize()}\n\n{markdown(PARTS[name]())}")


if __name__ == "__main__":
    main()
