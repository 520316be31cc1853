"""`planpact chaos`."""

import time
from collections import Counter
from contextlib import suppress
from typing import get_args

import click
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from coordinator.dev.chaos.campaign import Totals, play_batches
from coordinator.dev.chaos.oracle import Kind
from coordinator.dev.chaos.run import Bench
from coordinator.ui.cli.options import json_option
from coordinator.ui.cli.output import print_json
from shared.models import Json

FAILURES_SHOWN = 10


@click.command(epilog="Example: planpact chaos --seed 1 --runs 1000")
@click.option(
    "--seed", type=click.IntRange(0, 10**15), default=1, show_default=True, help="The first run's seed."
)
@click.option("--runs", type=click.IntRange(1, 10**7), default=1000, show_default=True, help="One seed each.")
@click.option("--jobs", type=click.IntRange(1, 256), default=1, show_default=True, help="Processes to use.")
@json_option
@click.pass_context
def chaos(ctx: click.Context, seed: int, runs: int, jobs: int, as_json: bool) -> None:
    """Simulate commits under faults, and judge each by the providers' ledgers.

    Needs no server and touches no data. With --runs 1 it prints that run's trace. Ctrl-C reports the
    runs so far.
    """
    totals, began = Totals(), time.monotonic()
    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with suppress(KeyboardInterrupt), Progress(*columns, console=console, disable=as_json) as progress:
        task = progress.add_task("Running", total=runs)
        for batch in play_batches(range(seed, seed + runs), jobs):
            totals.add(batch)
            progress.update(task, completed=totals.runs, description=f"{len(totals.failures)} failed")
    report = _report(seed, totals, time.monotonic() - began)
    if runs == 1:
        report["trace"] = Bench().play(seed, traced=True).trace
    if as_json:
        print_json(report)
    else:
        _show(report)
    ctx.exit(1 if totals.failures or totals.runs < runs else 0)


def _report(seed: int, totals: Totals, seconds: float) -> Json:
    kinds = Counter(each.kind for violations in totals.failures.values() for each in violations)
    return {
        "seed": seed,
        "runs": totals.runs,
        "seconds": round(seconds, 1),
        "failed_runs": len(totals.failures),
        "violations": {kind: kinds[kind] for kind in get_args(Kind)},
        "failures": [
            {
                "seed": failed,
                "replay": f"planpact chaos --seed {failed} --runs 1",
                "violations": [each._asdict() for each in violations],
            }
            for failed, violations in list(totals.failures.items())[:FAILURES_SHOWN]
        ],
        "occurred": {
            name: {"times": times, "runs": totals.runs_with[name]}
            for name, times in sorted(totals.times.items())
        },
    }


def _show(report: Json) -> None:
    for line in report.get("trace", ()):
        click.echo(line)
    click.echo(f"\n{'What occurred':48}{'Times':>10}{'In runs':>10}")
    for name, often in report["occurred"].items():
        click.echo(f"{name:48}{often['times']:10,}{often['runs']:10,}")
    for failure in report["failures"]:
        click.echo(f"\nFailed. Replay it with `{failure['replay']}`.")
        for each in failure["violations"]:
            click.echo(f"  {each['kind']}: {each['text']}")
    verdict = ", ".join(f"{count} {kind}" for kind, count in report["violations"].items())
    click.echo(f"\n{report['runs']:,} runs from seed {report['seed']} in {report['seconds']} s: {verdict}.")
