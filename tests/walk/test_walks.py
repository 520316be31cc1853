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
