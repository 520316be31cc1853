"""The peer: CP-SAT as its manual models scheduling, with optional intervals and default settings."""

from collections import defaultdict
from datetime import datetime

from ortools.sat.python import cp_model

from benchmarks.planning_families import FIRST_DAY
from coordinator.domain.problem import Problem
from coordinator.domain.rules import Budget, Capacity, DailyWindow, NoOverlap, Order
from coordinator.planner import Solution
from shared.protocol.offers import Offer

WORKERS = 2
Pick = tuple[cp_model.IntVar, Offer]


def solve(problem: Problem, seconds: float) -> Solution:
    """Covers what the families use: every need is required, and every offer has times in UTC."""
    model = cp_model.CpModel()
    picks = {need: [(model.new_bool_var(""), o) for o in offers] for need, offers in problem.offers.items()}
    every = [pick for options in picks.values() for pick in options]
    for options in picks.values():
        model.add_exactly_one(taken for taken, _ in options)
    cost = _sum([(taken, offer.price) for taken, offer in every])
    for rule in problem.rules:
        match rule:
            case Budget():
                model.add(cost <= rule.max)
            case DailyWindow():
                model.add_bool_and(~taken for taken, offer in every if _outside(rule, offer))
            case NoOverlap():
                model.add_no_overlap(_interval(model, p) for need in rule.needs or picks for p in picks[need])
            case Order():
                end = _sum([(taken, _minute(offer.end)) for taken, offer in picks[rule.first]])
                model.add(end <= _sum([(taken, _minute(offer.start)) for taken, offer in picks[rule.then]]))
            case Capacity():
                loads = defaultdict(list)
                for taken, offer in every:
                    for name, load in offer.loads.items():
                        loads[name].append((taken, load))
                for name, terms in loads.items():
                    allowed = problem.resources[name].capacity * (100 + rule.max_overload_percent) // 100
                    model.add(_sum(terms) <= allowed)
            case _:
                raise ValueError(f"the peer has no model for {rule.kind}")
    model.minimize(cost)
    solver = cp_model.CpSolver()
    solver.parameters.num_workers = WORKERS
    solver.parameters.max_time_in_seconds = seconds
    status = solver.solve(model)
    if status in (cp_model.OPTIMAL, cp_model.FEASIBLE):
        return Solution("optimal" if status == cp_model.OPTIMAL else "feasible", total=solver.value(cost))
    return Solution("infeasible" if status == cp_model.INFEASIBLE else "unknown")


def _sum(terms: list[tuple[cp_model.IntVar, int]]) -> cp_model.LinearExpr:
    return cp_model.LinearExpr.weighted_sum([taken for taken, _ in terms], [weight for _, weight in terms])


def _minute(moment: datetime | None) -> int:
    assert moment is not None
    return int((moment - FIRST_DAY).total_seconds()) // 60


def _outside(rule: DailyWindow, offer: Offer) -> bool:
    assert offer.start and offer.end and rule.not_before and rule.not_after
    return offer.start.time() < rule.not_before or offer.end.time() > rule.not_after


def _interval(model: cp_model.CpModel, pick: Pick) -> cp_model.IntervalVar:
    taken, offer = pick
    start, end = _minute(offer.start), _minute(offer.end)
    return model.new_optional_fixed_size_interval_var(start, end - start, taken, "")
