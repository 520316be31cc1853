"""Times the planner and its peers on one problem, and holds their answers against each other."""

from collections.abc import Callable, Sequence
from functools import partial
from math import inf
from statistics import median
from time import perf_counter
from typing import NamedTuple, TypeVar

from benchmarks import planning_linear, planning_peer
from benchmarks.report import Row
from coordinator.domain.problem import Problem
from coordinator.planner import Solution, plan
from coordinator.scenario_file import listed_problem, read_scenario

T = TypeVar("T")
SPEEDUP = 5
BEHIND = 6
"""A peer is stopped once it has had this many times as long as we took."""
LONGEST = 8
PROVEN = ("optimal", "infeasible")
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
            theirs = "one" if self.theirs.status in PROVEN else "none"
            return f"no proof from us, and {theirs} from {self.peer} in that time"
        if self.theirs.status not in PROVEN:
            return f"≥ {self.ratio:.1f}×, no peer had a proof"
        return f"{self.ratio:.1f}× {self.peer}"


def speed(work: str, races: Sequence[Race]) -> Row:
    ranked = sorted(races, key=lambda race: race.ratio)
    middle = ranked[len(ranked) // 2]
    note = f"median of {len(ranked)} seeds: {middle}; worst: {ranked[0]}"
    theirs = middle.their_seconds if middle.ratio else 0
    return Row(work, middle.seconds * 1000, theirs * 1000, at_least=SPEEDUP, speedup=True, note=note)


def race_on_file(problem: Problem, file: bytes, with_intervals: bool) -> Race:
    """The interval model is handed the offers ready read, which favours it."""
    peers: dict[str, Peer] = {
        "HiGHS": partial(planning_linear.highs, file),
        "HiGHS cliques": partial(planning_linear.highs, file, on_cliques=True),
        "CP-SAT cliques": partial(planning_linear.cliques, file),
    }
    if with_intervals:
        peers["CP-SAT intervals"] = partial(planning_peer.solve, problem)
    return against(lambda: plan(listed_problem(read_scenario(file, "benchmark")), explain=False), peers)


def against(work: Callable[[], Solution], peers: dict[str, Peer]) -> Race:
    """A peer is stopped once it is further behind than the target asks, or behind another peer."""
    ours, seconds = timed(work)
    cap = min(LONGEST, BEHIND * seconds) if ours.status in PROVEN else seconds
    races = []
    # Without our proof the race is lost anyway, so one peer is enough to check our bound.
    for name, peer in list(peers.items())[: None if ours.status in PROVEN else 1]:
        theirs, their_seconds = timed(partial(peer, cap))
        require_agreement(ours, theirs)
        races.append(Race(ours, seconds, name, theirs, their_seconds))
        if theirs.status in PROVEN:
            cap = min(cap, their_seconds)
    return min(races, key=lambda race: (race.theirs.status not in PROVEN, race.their_seconds))


def timed(work: Callable[[], T], budget: float = 0.3) -> tuple[T, float]:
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
