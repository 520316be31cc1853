import json
from itertools import count, islice

import pytest
from click.testing import CliRunner

from coordinator.dev.chaos import network, node
from coordinator.dev.chaos.run import Bench
from coordinator.domain.plan import Step
from coordinator.domain.workspace import Workspace
from coordinator.ui.cli import main
from providers.kit.provider import Provider


def chaos(*arguments):
    result = CliRunner().invoke(main, ["chaos", *map(str, arguments)], catch_exceptions=False)
    return result.exit_code, result.stdout


def first_seed_that_finds(kind, runs=600):
    bench = Bench()
    seeds = (s for s in islice(count(1), runs) if kind in [each.kind for each in bench.play(s).violations])
    return next(seeds, None)


def test_the_promises_hold_through_every_kind_of_trouble():
    status, output = chaos("--seed", 1, "--runs", 300, "--json")
    report = json.loads(output)
    assert (status, report["runs"], report["failures"]) == (0, 300, [])
    assert report["occurred"].keys() >= {
        *(f"message: {trouble}" for trouble in network.TROUBLES),
        *(f"append: {trouble}" for trouble in (*node.TROUBLES, "lost a race")),
        *(f"tried in mid-commit: {act}" for act in ("revocation", "lock", "rule change", "rival proposal")),
        *(f"commit: {kind} committed" for kind in ("plan", "repair", "replacement", "undo")),
        *(f"refused: {code}" for code in ("fenced", "hold_expired", "mandate_invalid", "sold_out")),
        "commit: repair partial",
        "troubled cancels",
    }


def test_a_seed_replays_its_run_whatever_ran_before():
    def course(bench, seed):
        report = bench.play(seed, traced=True)
        # Fingerprints cover the workspace's id, which is the one thing that differs.
        return report.tally, [line.partition("fingerprint")[0] for line in report.trace]

    used = Bench()
    for seed in range(20):
        assert course(used, seed) == course(Bench(), seed)


@pytest.mark.parametrize(
    ("owner", "safeguard", "without", "kind"),
    [
        (Provider, "check_fence", lambda *_: None, "forgotten"),
        (Provider, "check_ref", lambda *_: False, "forgotten"),
        (Provider, "check_mandate", lambda *_: None, "unapproved"),
        (Step, "wave", 0, "disordered"),
        (Workspace, "wake_at", lambda _: None, "stuck"),
    ],
    ids=["fence", "ref check", "mandate check", "waves", "sweep"],
)
def test_it_notices_a_missing_safeguard_and_says_how_to_replay(monkeypatch, owner, safeguard, without, kind):
    with monkeypatch.context() as patch:
        patch.setattr(owner, safeguard, without)
        seed = first_seed_that_finds(kind)
        assert seed
        status, output = chaos("--seed", seed, "--runs", 1)
    assert status == 1
    assert f"planpact chaos --seed {seed} --runs 1" in output
    assert f"  {kind}: " in output
    assert "system: Asking" in output or "agent: Made proposal" in output
    assert chaos("--seed", seed, "--runs", 1)[0] == 0
