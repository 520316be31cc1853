"""The planner against HiGHS and CP-SAT, and against itself: `python -m benchmarks.planning`."""

import json
import subprocess
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory

import click
import tomli_w

from benchmarks import planning_peer
from benchmarks.planning_families import FAMILIES
from benchmarks.planning_holiday import holiday
from benchmarks.planning_race import against, race_on_file, speed, timed
from benchmarks.report import Row, markdown
from coordinator.domain.problem import Problem
from coordinator.planner import Solution, alternatives, default_policy, plan, repair
from coordinator.scenario_file import write_rule
from shared.models import Json
from shared.protocol.offers import Offer

SIZES = ((20, 100), (50, 200))
SEEDS = range(100, 105)  # Tune the planner on lower seeds only.
EVERYDAY = "everyday rules"


def run(families: Sequence[str] = (EVERYDAY, *FAMILIES), quick: bool = False) -> list[Row]:
    warm = FAMILIES["loose"](Random(0), 5, 100)
    race_on_file(warm, as_file(warm), with_intervals=True)
    seeds, rows = SEEDS[:3] if quick else SEEDS, []
    for family in families:
        if family == EVERYDAY:
            rows += _everyday(seeds)
        for size in () if family == EVERYDAY else SIZES[quick:]:
            rows += _family(family, size, seeds, quick)
        if family == "loose":
            rows += _as_people_do(seeds)
    return rows


def _everyday(seeds: Sequence[int]) -> Iterator[Row]:
    for kmh, also in ((None, ""), (15, " with travel")):
        name, races, choices = f"30 needs × 200 offers, everyday rules{also}", [], []
        for problem in (holiday(Random(seed), kmh) for seed in seeds):
            peers = {"CP-SAT intervals": partial(planning_peer.solve, problem)}
            races.append(against(partial(plan, problem), peers))
            plans, seconds = timed(partial(alternatives, problem, default_policy(problem), 5))
            # Fewer plans are charged as if five had been found at that pace.
            choices.append((seconds * 5 / len(plans), races[-1].seconds))
        yield speed(f"Plan {name}", races)
        choices.sort(key=lambda pair: pair[0] / pair[1])
        (five, one), worst = choices[len(choices) // 2], choices[-1][0] / choices[-1][1]
        yield Row(
            f"Five plans, {name}", five * 1000, one * 1000, at_most=5, note=f"against one; worst {worst:.1f}×"
        )


def _family(family: str, size: tuple[int, int], seeds: Sequence[int], quick: bool) -> Iterator[Row]:
    name = f"{size[0]} needs × {size[1]} offers, {family}"
    problems = [FAMILIES[family](Random(seed), *size) for seed in seeds]
    with_intervals = size == SIZES[-1] and not quick
    races = [race_on_file(problem, as_file(problem), with_intervals) for problem in problems]
    yield speed(f"Read and plan {name}", races)
    if any(race.ours.gap for race in races):
        waits = [race.seconds * 1000 for race in races]
        gaps = [100 * ours.gap.at_most / ours.total if ours.gap and ours.total else 0 for ours, *_ in races]
        note = f"the worst of {len(races)} seeds, {sum(map(bool, gaps))} of them without a proof; median:"
        yield Row(f"Wait for {name}", max(waits), 2000, at_most=1, note=f"{note} {median(waits):,.0f} ms")
        yield Row(
            f"Distance from best, {name}", max(gaps), 1, "%", at_most=1, note=f"{note} {median(gaps):.2f}%"
        )
    if size != SIZES[-1]:
        return
    if family == "infeasible":
        times = [timed(partial(plan, problem))[1] * 1000 for problem in problems]
        note = f"the worst of {len(times)} seeds; median: {median(times):,.0f} ms"
        yield Row(f"Prove and explain {name}", max(times), 5000, at_most=1, note=note)
    else:
        planned, whole = timed(partial(plan, problems[0]))
        seconds = median(_repair_time(problems[0], planned, need) for need in list(planned.choices)[::10])
        yield Row(f"Repair one of {name}", seconds * 1000, whole * 1000, at_most=0.1, note="against our plan")


def _as_people_do(seeds: Sequence[int]) -> Iterator[Row]:
    """People write TOML, and wait for the whole command."""
    name = "{} needs × {} offers, loose, from TOML".format(*SIZES[-1])
    problems = [FAMILIES["loose"](Random(seed), *SIZES[-1]) for seed in seeds]
    files = [tomli_w.dumps(json.loads(as_file(problem))).encode() for problem in problems]
    races = [race_on_file(*each, with_intervals=False) for each in zip(problems, files, strict=True)]
    yield speed(f"Read and plan {name}", races)
    with TemporaryDirectory() as folder:
        path, waits = Path(folder, "plan.toml"), []
        command = [Path(sys.executable).with_name("planpact"), "solve", path, "--data", folder]
        for file in files:
            path.write_bytes(file)
            waits.append(timed(partial(subprocess.run, command, check=True, capture_output=True))[1] * 1000)
    inside, note = median(race.seconds for race in races) * 1000, f"worst: {max(waits):,.0f} ms"
    yield Row(
        f"`planpact solve`, {name}", median(waits), inside, note=f"against reading and planning; {note}"
    )


def as_file(problem: Problem) -> bytes:
    def written(offer: Offer) -> Json:
        times = {"start": f"{offer.start:%Y-%m-%dT%H:%M}", "end": f"{offer.end:%Y-%m-%dT%H:%M}"}
        return {"id": offer.id, "price": offer.price // 100, **times} | (
            {"loads": offer.loads} if offer.loads else {}
        )

    scenario = problem.scenario
    document = {"title": scenario.title, "currency": scenario.currency, "timezone": scenario.timezone}
    needs = [{"id": need, "offers": list(map(written, offers))} for need, offers in problem.offers.items()]
    rules = [write_rule(rule, scenario) for rule in problem.rules]
    resources = [each.as_json() for each in problem.resources.values()]
    return json.dumps({**document, "needs": needs, "rules": rules, "resources": resources}).encode()


def _repair_time(problem: Problem, planned: Solution, need: str) -> float:
    """Everything is booked but `need`, whose slot has gone. Repairs that turn out impossible count too."""
    booked = dict(planned.choices)
    lost = booked.pop(need)
    offers = {**problem.offers, need: [offer for offer in problem.offers[need] if offer is not lost]}
    damaged = replace(problem, booked=booked, offers=offers)
    return timed(lambda: repair(damaged, planned.choices, explain=False))[1]


@click.command()
@click.option("--family", "families", type=click.Choice([EVERYDAY, *FAMILIES]), multiple=True)
@click.option("--quick", is_flag=True, help="Three seeds of the larger size, without the interval model.")
def main(families: tuple[str, ...], quick: bool) -> None:
    click.echo(markdown(run(families or (EVERYDAY, *FAMILIES), quick)))


if __name__ == "__main__":
    main()
