"""The planner against HiGHS and CP-SAT, and against itself: `python -m benchmarks.planning`."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from math import inf
from random import Random
from statistics import median
from time import perf_counter
from typing import NamedTuple, TypeVar

import click

from benchmarks import planning_linear, planning_peer
from benchmarks.planning_families import FAMILIES
from benchmarks.planning_holiday import holiday
from benchmarks.report import Row, markdown
from coordinator.domain.problem import Problem
from coordinator.planner import Solution, alternatives, default_policy, plan, repair
from coordinator.scenario_file import listed_problem, read_scenario, write_rule
from shared.models import Json
from shared.protocol.offers import Offer

T = TypeVar("T")
SIZES = ((20, 100), (50, 200))
SEEDS = range(7, 12)  # The planner was tuned on seeds 0 to 2.
SPEEDUP = 5
PROVEN = ("optimal", "infeasible")
EVERYDAY = "everyday rules"
Peer = Callable[[float], Solution]


class Race(NamedTuple):
    ours: Solution
    seconds: float
    peer: str
    theirs: Solution
    their_seconds: float

    @property
    def ratio(self) -> float:
        """A plan without its proof wins no race."""
        return self.their_seconds / self.seconds if self.ours.status in PROVEN else 0

    def __str__(self) -> str:
        if self.ours.status not in PROVEN:
            theirs = f"one from {self.peer}" if self.theirs.status in PROVEN else "none from a peer"
            return f"no proof from us, and {theirs} in that time"
        if self.theirs.status not in PROVEN:
            return f"≥ {self.ratio:.1f}×, no peer had a proof"
        return f"{self.ratio:.1f}× {self.peer}"


def run(families: Sequence[str] = (EVERYDAY, *FAMILIES), quick: bool = False) -> list[Row]:
    warm = FAMILIES["loose"](Random(0), 5, 100)
    _race(warm, 10, quick=False)
    seeds, rows = SEEDS[:3] if quick else SEEDS, []
    for family in families:
        if family == EVERYDAY:
            rows += _everyday(seeds)
        for size in () if family == EVERYDAY else SIZES[quick:]:
            rows += _family(family, size, seeds, quick)
    return rows


def _everyday(seeds: Sequence[int]) -> Iterator[Row]:
    for speed, also in ((None, ""), (15, " with travel")):
        name, races, choices = f"30 needs × 200 offers, everyday rules{also}", [], []
        for problem in (holiday(Random(seed), speed) for seed in seeds):
            peers = {"CP-SAT intervals": partial(planning_peer.solve, problem)}
            races.append(_against(partial(plan, problem), peers, longest=20))
            plans, seconds = _timed(partial(alternatives, problem, default_policy(problem), 5))
            # Fewer plans are charged as if five had been found at that pace.
            choices.append((seconds * 5 / len(plans), races[-1].seconds))
        yield _speed(f"Plan {name}", races)
        choices.sort(key=lambda pair: pair[0] / pair[1])
        (five, one), worst = choices[len(choices) // 2], choices[-1][0] / choices[-1][1]
        yield Row(
            f"Five plans, {name}", five * 1000, one * 1000, at_most=5, note=f"against one; worst {worst:.1f}×"
        )


def _family(family: str, size: tuple[int, int], seeds: Sequence[int], quick: bool) -> Iterator[Row]:
    name = f"{size[0]} needs × {size[1]} offers, {family}"
    problems = [FAMILIES[family](Random(seed), *size) for seed in seeds]
    races = [_race(problem, 4 if quick else 30, quick) for problem in problems]
    yield _speed(f"Read and plan {name}", races)
    if unproven := [race for race in races if race.ours.gap and race.ours.total]:
        note = f"the worst of {len(unproven)} without a proof"
        yield Row(
            f"Wait for {name}", max(race.seconds for race in unproven) * 1000, 2000, at_most=1, note=note
        )
        gaps = (100 * ours.gap.at_most / ours.total for ours, *_ in unproven if ours.gap and ours.total)
        yield Row(f"Distance from best, {name}", max(gaps), 1, unit="%", at_most=1, note=note)
    if size != SIZES[-1]:
        return
    if family == "infeasible":
        slowest = max(_timed(partial(plan, problem))[1] for problem in problems)
        yield Row(f"Prove and explain {name}", slowest * 1000, 5000, at_most=1, note="the worst seed")
    else:
        planned, whole = _timed(partial(plan, problems[0]))
        seconds = median(_repair_time(problems[0], planned, need) for need in list(planned.choices)[::10])
        yield Row(f"Repair one of {name}", seconds * 1000, whole * 1000, at_most=0.1, note="against our plan")


def _speed(work: str, races: Sequence[Race]) -> Row:
    ranked = sorted(races, key=lambda race: race.ratio)
    middle = ranked[len(ranked) // 2]
    note = f"median of {len(ranked)} seeds: {middle}; worst: {ranked[0]}"
    theirs = middle.their_seconds if middle.ratio else 0
    return Row(work, middle.seconds * 1000, theirs * 1000, at_least=SPEEDUP, speedup=True, note=note)


def _race(problem: Problem, longest: float, quick: bool) -> Race:
    """The interval model is handed the offers ready read, which favours it."""
    file = as_file(problem)
    peers: dict[str, Peer] = {
        "HiGHS": partial(planning_linear.highs, file),
        "CP-SAT cliques": partial(planning_linear.cliques, file),
    }
    if not quick:
        peers["CP-SAT intervals"] = partial(planning_peer.solve, problem)
    return _against(
        lambda: plan(listed_problem(read_scenario(file, "b.json")), explain=False), peers, longest
    )


def _against(work: Callable[[], Solution], peers: dict[str, Peer], longest: float) -> Race:
    """A peer is stopped once it is further behind than the target asks, or behind another peer."""
    ours, seconds = _timed(work)
    cap = min(longest, (2 * SPEEDUP if ours.status in PROVEN else 1) * seconds)
    races = []
    for name, peer in peers.items():
        theirs, their_seconds = _timed(partial(peer, cap), budget=0.3)
        require_agreement(ours, theirs)
        races.append(Race(ours, seconds, name, theirs, their_seconds))
        if theirs.status in PROVEN:
            cap = min(cap, their_seconds)
    return min(races, key=lambda race: (race.theirs.status not in PROVEN, race.their_seconds))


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
    return _timed(lambda: repair(damaged, planned.choices, explain=False))[1]


def _timed(work: Callable[[], T], budget: float = 0.5) -> tuple[T, float]:
    """The median of up to five runs; slow work runs once."""
    times: list[float] = []
    while len(times) < 5 and sum(times) < budget:
        began = perf_counter()
        result = work()
        times.append(perf_counter() - began)
    return result, median(times)


def require_agreement(*answers: Solution) -> None:
    """Whatever either side proved, the other must not have found better."""
    least = min((answer.total for answer in answers if answer.total is not None), default=inf)
    for answer in answers:
        if answer.status in PROVEN or answer.gap:
            proved = inf if answer.total is None else answer.total - (answer.gap.at_most if answer.gap else 0)
            if least < proved:
                raise AssertionError(f"no total was to be under {proved}, yet {least} was found")


@click.command()
@click.option("--family", "families", type=click.Choice([EVERYDAY, *FAMILIES]), multiple=True)
@click.option("--quick", is_flag=True, help="Three seeds, the larger size only, and at most 4 s for a peer.")
def main(families: tuple[str, ...], quick: bool) -> None:
    click.echo(markdown(run(families or (EVERYDAY, *FAMILIES), quick)))


if __name__ == "__main__":
    main()
