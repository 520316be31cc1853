"""Commits on one machine: a heat among the peers' variants, and then rounds against the winners."""

from collections.abc import Iterator

from benchmarks.commit.turns import Load, Timings, medians, take_turn
from benchmarks.report import Row
from benchmarks.rig import shops

SLOW_PROVIDER = 0.1
ROUNDS = 3
PEERS = ("dbos", "temporal")
HEAT = Load(4, 16), Load(4, 32, 8)
FINAL = Load(4, 50), Load(4, 120, 8)
OWN = OURS, FLOOR = "Planpact", "calls alone"
CLOSE = 1.15


def quickest(timings: Timings, load: Load) -> str:
    return min((t.median_ms, name) for (name, of), t in timings.items() if of == load and name not in OWN)[1]


def busiest(timings: Timings, load: Load) -> str:
    rates = (
        (t.plans_per_second, name) for (name, of), t in timings.items() if of == load and name not in OWN
    )
    return max(rates)[1]


def contenders(heat: Timings, alone: Load, crowd: Load) -> set[str]:
    """A heat is short, so whatever comes close to its winners goes on too."""
    longest = heat[quickest(heat, alone), alone].median_ms * CLOSE
    least = heat[busiest(heat, crowd), crowd].plans_per_second / CLOSE
    return {
        name
        for name, _ in heat
        if heat[name, alone].median_ms <= longest or heat[name, crowd].plans_per_second >= least
    }


def run() -> Iterator[Row]:
    with shops() as settings:
        heats = {peer: take_turn(peer, settings, HEAT) for peer in PEERS}
        heat = {key: timing for each in heats.values() for key, timing in each.items()}
        finalists = contenders(heat, *HEAT)
        peers = [peer for peer, each in heats.items() if finalists & {name for name, _ in each}]
        turns = ["planpact", "floor", *peers] * ROUNDS
        final = medians([take_turn(each, settings, FINAL, {*OWN, *finalists}) for each in turns])
    quick, busy = quickest(final, FINAL[0]), busiest(final, FINAL[1])
    ours, peer, floor = (final[name, FINAL[0]] for name in (OURS, quick, FLOOR))
    note = f"{quick}; CPU a commit: {ours.cpu_ms:.1f} ms against {peer.cpu_ms:.1f} ms"
    yield Row("Commit of 4 steps, median", ours.median_ms, peer.median_ms, speedup=True, note=note)
    above = ours.median_ms - floor.median_ms, peer.median_ms - floor.median_ms
    note = f"{quick}; the calls alone take {floor.median_ms:.1f} ms"
    yield Row("Its time above the calls alone", *above, at_most=0.25, note=note)
    rate, peer_rate, floor_rate = (final[name, FINAL[1]].plans_per_second for name in (OURS, busy, FLOOR))
    note = f"{busy}; the calls alone reach {floor_rate:.0f}"
    yield Row("Commits from 8 clients", rate, peer_rate, unit="plans/s", at_least=2, note=note)
    for name in dict.fromkeys(name for name, _ in heat if name not in (quick, busy)):
        note = f"{name}, in the heat; {heat[name, HEAT[1]].plans_per_second:.0f} plans/s from 8 clients"
        times = ours.median_ms, heat[name, HEAT[0]].median_ms
        yield Row("Commit of 4 steps, median", *times, speedup=True, note=note)
    yield from _with_slow_providers()


def _with_slow_providers() -> Iterator[Row]:
    targets = {Load(4, 11): 1.10, Load(40, 15): 1.15}
    with shops(items=10, delay=SLOW_PROVIDER) as settings:
        slow = take_turn("planpact", settings, list(targets)) | take_turn("floor", settings, list(targets))
    for load, target in targets.items():
        work = f"Commit of {load.steps} steps, 100 ms providers"
        note = f"the critical path; the calls alone take {slow[FLOOR, load].median_ms:.0f} ms"
        yield Row(work, slow[OURS, load].median_ms, SLOW_PROVIDER * 1000, at_most=target, note=note)
