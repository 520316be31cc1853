"""The planner's explanations, policies and limits."""

import subprocess
import sys
from dataclasses import replace
from random import Random
from threading import Event
from time import thread_time

import numpy as np
import pytest

from benchmarks import planning_linear, planning_peer
from benchmarks.planning import as_file
from benchmarks.planning_families import FAMILIES
from benchmarks.planning_holiday import holiday
from coordinator import planner
from coordinator.planner import bounds, clusters, cpsat, engine
from coordinator.planner.clock import Clock
from coordinator.planner.matrix import Matrix, Timeline
from coordinator.ui.solution_report import solution_report
from coordinator.wording.planning import impossible
from tests.support.problems import choose, ids_of, problem_with, slot

NEEDS = {
    "movers": [slot("am", 3000, "10:00", "14:00", cancel_fee=100), slot("pm", 3100, "15:00", "19:00")],
    "net": [slot("noon", 1000, "12:00", "13:00"), slot("late", 2150, "19:00", "20:00")],
}
RULES = [{"kind": "no_overlap"}, {"kind": "budget", "max": 5000}, {"kind": "deadline", "at": "+9d"}]


def test_an_impossible_repair_names_the_conflict_and_what_would_do():
    problem = problem_with(NEEDS, *RULES)
    intended = choose(problem, movers="am", net="noon")
    solution = planner.repair(replace(problem, booked={"movers": intended["movers"]}), intended)
    assert solution.impasse.conflict == (
        "no_overlap",
        "budget",
        "booked:movers",
    )
    assert impossible(solution.impasse) == (
        "Impossible, because “One thing at a time”, “Spend at most ₹5,000” "
        "and “Movers stays as booked” cannot all hold."
    )
    assert [relaxation.text for relaxation in solution.impasse.relaxations] == [
        "dropping the rule “One thing at a time” would do",
        "a budget of ₹5,150 would do",
        "giving up the booking for Movers would do",
    ]


def test_a_replacement_pays_the_fee_of_the_booking_it_gives_up():
    problem = problem_with(NEEDS, *RULES)
    intended = choose(problem, movers="am", net="noon")
    solution = planner.replace(replace(problem, booked={"movers": intended["movers"]}), intended)
    assert (ids_of(solution), solution.total) == ({"movers": "pm", "net": "noon"}, 420_000)


def test_a_need_with_nothing_on_offer_is_named():
    solution = planner.plan(problem_with(NEEDS | {"net": []}))
    assert impossible(solution.impasse) == "Impossible, because no offer is available for Net."
    assert solution.impasse.conflict == ("every-need-settled",)


def test_a_need_whose_offers_all_break_a_rule_is_named():
    solution = planner.plan(problem_with(NEEDS, {"kind": "daily_window", "not_after": "13:30"}))
    assert (
        impossible(solution.impasse)
        == "Impossible, because no offer for Movers satisfies “Nothing ends after 13:30”."
    )
    assert solution.impasse.relaxations[0].text == "changing the rule to “Nothing ends after 14:00” would do"


def test_the_default_policy_changes_once_its_needs_are_locked():
    policies = [
        {"id": "early", "objectives": ["finish"], "while_unlocked": ["net"]},
        {"id": "cheap", "objectives": ["cost"]},
    ]
    problem = problem_with(NEEDS, policies=policies)
    assert planner.default_policy(problem).id == "early"
    assert planner.default_policy(replace(problem, locks={"net": ("listed", "noon")})).id == "cheap"


def test_a_soft_rule_that_one_need_cannot_keep_holds_for_the_others():
    needs = NEEDS | {"net": [slot("early", 1500, "08:00", "09:00"), slot("late", 1000, "19:00", "20:00")]}
    problem = problem_with(needs, {"kind": "daily_window", "not_after": "12:00", "soft": True})
    assert ids_of(planner.plan(problem)) == {"movers": "am", "net": "early"}


def test_one_clash_that_cannot_be_helped_does_not_excuse_another():
    fixed = [slot("only", 1, "10:00", "11:00")]
    free = [slot("clashing", 1, "10:00", "11:00"), slot("clear", 9, "12:00", "13:00")]
    problem = problem_with({"a": fixed, "b": fixed, "c": free}, {"kind": "no_overlap", "soft": True})
    assert ids_of(planner.plan(problem))["c"] == "clear"


def test_two_figures_give_way_together_when_neither_is_enough():
    rules = [{"kind": "budget", "max": 3500}, {"kind": "daily_window", "not_after": "13:30"}]
    impasse = planner.plan(problem_with(NEEDS, *rules)).impasse
    assert [way.text for way in impasse.ways_out] == [
        "a budget of ₹4,000 and changing the rule to “Nothing ends after 14:00” would do together"
    ]


def test_slots_that_are_nearly_the_same_are_no_choice():
    slots = [slot(f"at-{hour}", 100 + hour, f"{hour}:00", f"{hour}:30") for hour in (10, 11, 12)]
    problem = problem_with({"visit": [*slots, slot("at-9", 200, "09:00", "09:30", day=1)]})
    plans = planner.alternatives(problem, planner.default_policy(problem), 5)
    assert [(ids_of(plan)["visit"], how and how.kind) for plan, how in plans] == [
        ("at-10", None),
        ("at-9", "day"),
    ]


def test_the_better_end_of_an_attribute_is_the_one_that_costs_more():
    terms = [("plain", 100, 3, 1), ("grand", 300, 5, 1), ("direct", 200, 3, 0), ("worst", 101, 2, 3)]
    offers = [slot(name, price, attributes={"stars": a, "stops": b}) for name, price, a, b in terms]
    problem = problem_with({"stay": offers})
    _, first, *rest = planner.alternatives(problem, planner.default_policy(problem), 5)
    found = {
        each.difference[:2]: ids_of(each.solution)["stay"] for each in (first, *rest) if each.difference.name
    }
    assert found == {("most", "stars"): "grand", ("attribute", "stops"): "direct"}


def test_a_plan_without_its_proof_says_truly_how_far_from_best_it_can_be():
    problem = FAMILIES["cheap is heavy"](Random(1), 10, 60)
    hasty, patient = planner.plan(problem, patience=0), planner.plan(problem, patience=20)
    assert (hasty.status, hasty.gap.objective, patient.status) == ("feasible", "cost", "optimal")
    assert hasty.total - hasty.gap.at_most <= patient.total <= hasty.total
    assert solution_report(problem, hasty)["gap_text"].startswith("within ₹")


def test_running_out_of_time_claims_nothing():
    assert planner.plan(FAMILIES["tight"](Random(0), 10, 60), seconds=0).status == "unknown"


@pytest.mark.parametrize("family", FAMILIES)
def test_pruning_by_floors_agrees_with_an_independent_model(family, monkeypatch):
    monkeypatch.setattr(engine, "FEW_OPTIONS", 0)
    monkeypatch.setattr(engine, "FIRST_SHARE", 1)
    monkeypatch.setattr(bounds, "FIRST_SHARE", 1)
    problem = FAMILIES[family](Random(1), 10, 15)
    ours, theirs = planner.plan(problem, patience=20, explain=False), planning_peer.solve(problem, 30)
    assert (ours.status, ours.total) == (theirs.status, theirs.total)


def test_floors_raised_for_places_lose_no_plan(monkeypatch):
    problem = holiday(Random(2))
    raised = planner.plan(problem, patience=20)
    monkeypatch.setattr(clusters, "MOST_OPTIONS", 0)
    plain = planner.plan(problem, patience=20)
    assert (raised.status, raised.total) == (plain.status, plain.total)


def test_every_peer_of_the_benchmark_proves_the_same_total():
    problem = FAMILIES["capacity"](Random(1), 10, 15)
    file = as_file(problem)
    totals = {peer(file, 30).total for peer in (planning_linear.highs, planning_linear.cliques)}
    totals.add(planning_linear.highs(file, 30, on_cliques=True).total)
    assert totals == {planner.plan(problem).total}


def test_the_solver_is_not_loaded_at_start_up():
    program = "import sys, coordinator.planner; sys.exit('ortools' in sys.modules or 'numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0


def test_pricing_ends_when_no_plan_exists_even_in_fractions():
    """Two needs whose offers all cover one moment. Only a forfeit balances that, however many are shown."""
    clash = Timeline(np.arange(200), np.zeros(200, np.int64), np.ones(200, np.int64))
    matrix = Matrix(np.array([0, 100, 200]), np.arange(200), [clash], [])
    clock = Clock(100, 100)
    relaxation = bounds.relaxed(matrix, np.ones(200, np.bool_), clock)
    assert clock.limit_left and relaxation.shares.sum() == pytest.approx(1)


def test_a_solver_that_is_kept_waiting_still_gets_all_its_patience(monkeypatch):
    """Its own limit goes by the wall clock, so on a busy machine that must not stand in for the patience."""

    class Waiting(cpsat.sat.SolveWrapper):
        def set_parameters(self, settings):
            allowed.append(settings.max_time_in_seconds)
            super().set_parameters(settings)

    allowed = []
    monkeypatch.setattr(cpsat.sat, "SolveWrapper", Waiting)
    matrix = Matrix(np.array([0, 2, 4]), np.arange(4), [], [])
    assert cpsat.cheapest(matrix, np.ones(4, np.bool_), None, Clock(10_000, 100)).taken == [0, 2]
    assert allowed[0] > 5_000


def test_patience_is_spent_by_work_and_not_by_waiting():
    stopped = Event()
    with Clock(100, 0.05).calling(stopped.set):
        assert not stopped.wait(0.15)
        began = thread_time()
        while not stopped.is_set():
            assert thread_time() - began < 10


def test_a_round_that_is_cut_short_narrows_the_gap_and_keeps_it_true(monkeypatch):
    problem = FAMILIES["cheap is heavy"](Random(1), 10, 60)
    best = planner.plan(problem, patience=20)

    def least_after_one_round(effort):
        def once(matrix, kept, ceiling, clock, *_):
            monkeypatch.setattr(Clock, "patience_left", 20)
            outcome = cpsat.cheapest(matrix, kept, ceiling, clock, effort=effort)
            monkeypatch.setattr(Clock, "patience_left", 0)
            return outcome

        monkeypatch.setattr(Clock, "patience_left", 20)
        monkeypatch.setattr(engine, "FIRST_SHARE", 60)
        monkeypatch.setattr(engine, "cheapest", once)
        found = planner.plan(problem)
        assert found.status == "feasible"
        return found.total - found.gap.at_most

    assert least_after_one_round(1e-9) < least_after_one_round(0.05) <= best.total
