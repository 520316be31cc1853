"""Chooses one offer per need under the rules, or says why that cannot be done."""

import gc
from importlib import import_module
from threading import Thread

from coordinator.planner.alternatives import MOST_PLANS, Alternative, Difference, alternatives
from coordinator.planner.planning import default_policy, is_as_good, plan, repair, replace
from coordinator.planner.solution import Solution

__all__ = [
    "MOST_PLANS",
    "Alternative",
    "Difference",
    "Solution",
    "alternatives",
    "default_policy",
    "is_as_good",
    "plan",
    "repair",
    "replace",
    "warm_up",
]


def warm_up() -> None:
    """Load the solver in the background, so that neither start-up nor the first plan waits for it."""

    def load() -> None:
        import_module("coordinator.planner.engine")
        gc.freeze()  # Or each full collection would stop a call for 100 ms to walk the imported modules.

    Thread(target=load, name="planner-warm-up").start()
