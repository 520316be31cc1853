"""Many runs, in batches that processes can share, and their sum."""

import signal
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from multiprocessing import get_context

from coordinator.dev.chaos.oracle import Violation
from coordinator.dev.chaos.run import Bench

BATCH = 100


@dataclass
class Totals:
    runs: int = 0
    times: Counter[str] = field(default_factory=Counter)
    runs_with: Counter[str] = field(default_factory=Counter)
    failures: dict[int, list[Violation]] = field(default_factory=dict)
    """By seed."""

    def add(self, other: "Totals") -> None:
        self.runs += other.runs
        self.times += other.times
        self.runs_with += other.runs_with
        self.failures |= other.failures


def play_batch(seeds: range) -> Totals:
    bench, totals = Bench(), Totals(len(seeds))
    for seed in seeds:
        report = bench.play(seed)
        totals.times.update(report.tally)
        totals.runs_with.update(report.tally.keys())
        if report.violations:
            totals.failures[seed] = report.violations
    return totals


def play_batches(seeds: range, jobs: int) -> Iterator[Totals]:
    """In the order of their seeds, so a campaign that is stopped early has covered an unbroken range."""
    batches = (seeds[start : start + BATCH] for start in range(0, len(seeds), BATCH))
    if jobs == 1:
        yield from map(play_batch, batches)
        return
    # Ctrl-C is the parent's to handle.
    with get_context("spawn").Pool(jobs, signal.signal, (signal.SIGINT, signal.SIG_IGN)) as pool:
        yield from pool.imap(play_batch, batches)
