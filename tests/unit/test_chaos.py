import json
from dataclasses import replace
from itertools import count, islice

import pytest
from click.testing import CliRunner

from coordinator.app.reconciler import Reconciler
from coordinator.dev.chaos import batches, business, chance, network, node
from coordinator.dev.chaos.run import Bench
from coordinator.domain import effects, evaluation, progress
from coordinator.domain.plan import Step
from coordinator.domain.reservation import Reservation
from coordinator.domain.workspace import Workspace
from coordinator.ui.cli import main
from providers.kit import gateway, provider
from providers.kit.provider import Provider
from providers.kit.records import Records
from shared.journal.approvals import ApprovalGranted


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
        *(f"theme: {theme}" for theme in chance.THEMES),
        *(f"business: {trouble}" for trouble in (*business.TROUBLES, "pending", "find lags", "find fails")),
        *(f"surprise: {kind}" for kind in ("withdrawn", "changed")),
        *(f"settled by hand: {how}" for how in ("rightly", "wrongly")),
        *(f"batch: {trouble}" for trouble in batches.TROUBLES),
        *(f"by hand: {outcome}" for outcome in ("booked", "fell through", "cancelled")),
        "restore: the coordinator",
        "restore: a kit's folder is put back",
        "ref: adopted",
        "commit: taken back",
        "terms moved on with time",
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


REAL, STRIKES, RESTORE, BY_HAND, WHOLE, AFTER = chance.THEMES
granting, waves = ApprovalGranted.apply, evaluation.in_waves


def granted_as_ordinary(event, state, stamp):
    granting(event.model_copy(update={"all_or_nothing": False}), state, stamp)


def granted_as_whole(event, state, stamp):
    granting(event.model_copy(update={"all_or_nothing": True}), state, stamp)


def without_after(scenario, confirms, cancels):
    return tuple(step.model_copy(update={"order": None}) for step in waves(scenario, confirms, cancels))


def fenced_at_once(self, ledger, found):
    is_open = found.status not in ("confirmed", "cancelled")
    return ledger.save(replace(found, status="released", unfinished=None)) if is_open else found


def done_or_awaited(step):
    return step.status in ("awaited", "booked" if step.step.action == "confirm" else "cancelled")


def fee_unchecked(booked, approved, now):
    return booked.terms.fee_at(now)


CONTROLS = {
    "withdrawals unnoticed": ([STRIKES], node, "looks", lambda *_: [], "stale"),
    "changes unnoticed": ([STRIKES], Reservation, "_on_terms", lambda self, *_: self, "stale"),
    "news untold": ([STRIKES], Workspace, "shortfalls", {}, "unraised"),
    "no reconciling": ([RESTORE], Reconciler, "_wanted", lambda *_: [], "forgotten"),
    "kit trusts its restored rows": (
        [REAL, RESTORE],
        gateway,
        "_is_open_to_news",
        lambda _: False,
        "forgotten",
    ),
    "lag ignored": ([REAL], Records, "has_caught_up", lambda *_: True, "forgotten"),
    "epochs unchecked": ([REAL, RESTORE], gateway.Gateway, "epoch", lambda _: None, "twice"),
    "a step by hand taken as done": (
        [AFTER],
        progress.StepState,
        "is_done",
        property(done_or_awaited),
        "disordered",
    ),
    "pending taken as a no": ([REAL], gateway.Gateway, "close", fenced_at_once, "forgotten"),
    "mistake untold": ([BY_HAND], effects, "notice_of", lambda *_: None, "unraised"),
    "no rollback": ([WHOLE], ApprovalGranted, "apply", granted_as_ordinary, "halfway"),
    "rollback unasked": ([AFTER], ApprovalGranted, "apply", granted_as_whole, "unapproved"),
    "after ignored": ([AFTER], evaluation, "in_waves", without_after, "disordered"),
    "risen fee charged": ([REAL], provider, "fee_to_charge", fee_unchecked, "unapproved"),
}


@pytest.mark.parametrize("control", CONTROLS)
@pytest.mark.slow
def test_it_notices_each_theme_going_wrong(monkeypatch, control):
    themes, owner, safeguard, without, kind = CONTROLS[control]
    monkeypatch.setattr(chance, "THEMES", dict.fromkeys(themes, 1))
    with monkeypatch.context() as patch:
        patch.setattr(owner, safeguard, without)
        seed = first_seed_that_finds(kind)
    assert seed
    assert Bench().play(seed).violations == []
