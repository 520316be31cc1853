"""Seeded walks over everything that can be done. PLANPACT_WALKS sets how many each scenario gets."""

import os

import pytest

SEEDS = range(int(os.environ.get("PLANPACT_WALKS", 1)))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    "scenario", ["move", pytest.param("launch-recovery", marks=pytest.mark.slow), "trip"]
)
def test_every_claim_is_true_after_every_step(walk, scenario, seed):
    assert walk(scenario).wander(seed, steps=35)["request_approval"]


@pytest.mark.slow
def test_every_claim_is_true_as_providers_and_needs_change_after_the_commit(walk):
    move = walk("move")
    move.agent("create_proposal")
    move.carry_out()
    for step in (
        lambda: move.person("arm_fault", provider="mail", fault="provider-cancels"),
        lambda: move.agent("remove_need", need="movers"),
    ):
        assert step()["ok"] and not move.truth.is_as_wanted()
        move.agent("propose_repair")
        move.carry_out()
        assert move.truth.is_as_wanted()
    assert move.person("arm_fault", provider="internet", fault="provider-moves")["ok"]
    assert not move.truth.is_as_wanted()
    assert move.person("keep_as_it_is", needs=["internet"])["ok"] and move.truth.is_as_wanted()


def test_a_lock_is_kept_by_the_plan_that_a_draft_starts_from(walk):
    move = walk("move")
    move.person("lock_need", need="internet", provider="internet", offer="fibre-afternoon")
    name = move.agent("create_proposal", start_from="current")["data"]["proposal_id"]
    assert "fibre-afternoon" in [step["offer"] for step in move.workspace.rows("steps", proposal_id=name)]
