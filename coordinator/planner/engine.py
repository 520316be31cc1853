"""Solves a program with CP-SAT."""

from time import monotonic

from ortools.sat.python import cp_model

from coordinator.domain.rules.constraints import AtMost, Constraint, Disjoint, Forbid, Ordered, Weights
from coordinator.planner.program import Outcome, Program


def solve(program: Program, weights: Weights, deadline: float) -> Outcome:
    model = cp_model.CpModel()
    x = [model.new_bool_var("") for group in program.groups for _ in group]
    for group in program.groups:
        model.add_exactly_one(x[option] for option in group)
    for constraint in program.constraints:
        for row in _rows(constraint):
            model.add(sum(x[o] * w for o, w in row.weights.items()) <= row.bound)
    for condition, constraint in program.conditional:
        for row in _rows(constraint):
            model.add(sum(x[o] * w for o, w in row.weights.items()) <= row.bound).only_enforce_if(
                x[condition]
            )
    model.minimize(sum(x[o] * w for o, w in weights.items()))
    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 1
    solver.parameters.linearization_level = 2
    solver.parameters.max_time_in_seconds = max(0.0, deadline - monotonic())
    status = solver.solve(model)
    if status in (cp_model.OPTIMAL, cp_model.FEASIBLE):
        taken = [option for option, variable in enumerate(x) if solver.value(variable)]
        return Outcome("optimal" if status == cp_model.OPTIMAL else "feasible", taken)
    return Outcome("infeasible" if status == cp_model.INFEASIBLE else "unknown")


def _rows(constraint: Constraint) -> list[AtMost]:
    match constraint:
        case AtMost():
            return [constraint]
        case Forbid(options):
            return [AtMost(dict.fromkeys(options, 1), 0)]
        case Ordered(early, late):
            return [
                AtMost({o: 1 for o in early if early[o] > t} | {o: 1 for o in late if late[o] <= t}, 1)
                for t in sorted(set(late.values()))
            ]
        case Disjoint(spans):
            return [
                AtMost(
                    {o: 1 for o, s, e in spans if o == one or s < start < e or s == start < min(e, end)}, 1
                )
                for one, start, end in spans
            ]
