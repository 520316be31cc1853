"""The planner against plain CP-SAT, and a repair against a whole plan: `python -m benchmarks.planning`."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from random import Random
from statistics import median
from time import perf_counter

import click

from benchmarks import planning_peer
from benchmarks.planning_families import FAMILIES
from benchmarks.report import Row, markdown
from coordinator.domain.problem import Problem
from coordinator.planner import Solution, plan, repair

SPEEDUPS = {(20, 100): 5, (50, 200): 10}
REPAIRED_SIZE = (50, 200)
LONGEST_CAP, SHORTEST_CAP = 60.0, 10.0
SEED = 7  # The planner was tuned on seeds 0 to 2.
PROVEN = ("optimal", "infeasible")


def run(families: Sequence[str] = tuple(FAMILIES), patient: bool = False, seed: int = SEED) -> list[Row]:
    """Unless `patient`, the peer is stopped once it is twice as far behind as the target asks."""
    warm = FAMILIES["loose"](Random(seed), 5, 100)
    plan(warm)
    planning_peer.solve(warm, SHORTEST_CAP)
    return [row for size in SPEEDUPS for name in families for row in _measure(name, size, patient, seed)]


def _measure(family: str, size: tuple[int, int], patient: bool, seed: int) -> Iterator[Row]:
    problem, target = FAMILIES[family](Random(seed), *size), SPEEDUPS[size]
    name = f"{size[0]} needs × {size[1]} offers, {family}"
    ours, our_time = _timed(lambda: plan(problem, explain=False))
    cap = LONGEST_CAP if patient else min(LONGEST_CAP, max(SHORTEST_CAP, 2 * target * our_time))
    theirs, their_time = _timed(lambda: planning_peer.solve(problem, cap))
    _require_agreement(name, ours, theirs)
    if ours.status not in PROVEN:
        note = f"no proof within our limit; best totals {ours.total} (ours) and {theirs.total}"
    elif theirs.status not in PROVEN:
        note = f"peer stopped at {cap:.0f} s without a proof, so the ratio is a lower bound"
    else:
        note = "both proved the same answer"
    yield Row(f"Plan {name}", our_time * 1000, their_time * 1000, at_least=target, speedup=True, note=note)
    if ours.status == "infeasible":
        explained, seconds = _timed(lambda: plan(problem))
        note = f"{len(explained.impasse.conflict)} rules in conflict; against our own proof alone"
        yield Row(f"Explain {name}", seconds * 1000, our_time * 1000, note=note)
    elif size == REPAIRED_SIZE and ours.found:
        seconds = median(_repair_time(problem, ours, need) for need in list(ours.choices)[::10])
        yield Row(
            f"Repair one of {name}", seconds * 1000, our_time * 1000, at_most=0.1, note="against our plan"
        )


def _repair_time(problem: Problem, planned: Solution, need: str) -> float:
    """Everything is booked but `need`, whose slot has gone. Repairs that turn out impossible count too."""
    booked = dict(planned.choices)
    lost = booked.pop(need)
    offers = {**problem.offers, need: [offer for offer in problem.offers[need] if offer is not lost]}
    damaged = replace(problem, booked=booked, offers=offers)
    return _timed(lambda: repair(damaged, planned.choices, explain=False))[1]


def _timed(work: Callable[[], Solution]) -> tuple[Solution, float]:
    """The median of up to five runs; slow work runs once."""
    times: list[float] = []
    while len(times) < 5 and sum(times) < 2:
        began = perf_counter()
        solution = work()
        times.append(perf_counter() - began)
    return solution, median(times)


def _require_agreement(name: str, *answers: Solution) -> None:
    """Whatever either side proved, the other must not have found better."""
    totals = [answer.total for answer in answers if answer.total is not None]
    for answer in answers:
        if answer.status in PROVEN and answer.total != min(totals, default=None):
            raise AssertionError(f"{name}: {answer.status} at {answer.total}, yet totals {totals} were found")


@click.command()
@click.option("--family", "families", type=click.Choice(list(FAMILIES)), multiple=True)
@click.option("--patient", is_flag=True, help="Always give the peer its full 60 seconds.")
@click.option("--seed", default=SEED)
def main(families: tuple[str, ...], patient: bool, seed: int) -> None:
    click.echo(markdown(run(families or tuple(FAMILIES), patient, seed)))


if __name__ == "__main__":
    main()
