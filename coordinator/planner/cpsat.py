"""Hands part of a matrix to CP-SAT: one worker and a fixed seed, so the same question has the same answer."""

from itertools import pairwise

import numpy as np
from ortools.sat.python import cp_model

from coordinator.planner.matrix import Block, Flags, Ints, Matrix, Row, Timeline, positions
from coordinator.planner.program import Outcome, SolveStatus
from coordinator.planner.relations import Agreement, Unwritten

_STATUS: dict[cp_model.CpSolverStatus, SolveStatus] = {
    cp_model.OPTIMAL: "optimal",
    cp_model.FEASIBLE: "feasible",
    cp_model.INFEASIBLE: "infeasible",
}


def cheapest(
    matrix: Matrix,
    kept: Flags,
    ceiling: int | None,
    seconds: float,
    first_will_do: bool = False,
    effort: float | None = None,
    partly: bool = False,
    by_cores: bool = False,
) -> Outcome:
    """The cheapest plan of `kept` options that costs at most `ceiling`. `partly` skips groups with none."""
    model = cp_model.CpModel()
    proto, variable, options = model.proto, positions(kept), np.flatnonzero(kept)
    for _ in options:
        proto.variables.add().domain.extend((0, 1))
    for low, high in pairwise(variable[matrix.edges].tolist()):
        if low < high or not partly:
            proto.constraints.add().exactly_one.literals.extend(range(low, high))
    for block in matrix.blocks:
        _add(model, block.among(kept), variable, [])
    for condition, block in matrix.conditional:
        if kept[condition]:
            _add(model, block.among(kept), variable, [int(variable[condition])])
    if ceiling is not None:
        _add(model, Row(options, matrix.costs[options], ceiling), variable, [])
    if matrix.costs.any():
        proto.objective.vars.extend(range(len(options)))
        proto.objective.coeffs.extend(matrix.costs[options].tolist())
    solver = _solver(seconds)
    # Cutting planes pay for themselves on sums, but not on cliques alone.
    solver.parameters.cut_level = int(any(isinstance(block, Row) for block in matrix.blocks))
    solver.parameters.stop_after_first_solution = first_will_do
    if by_cores:  # Working up from the few clashes is quicker than any linear relaxation.
        solver.parameters.optimize_with_core, solver.parameters.linearization_level = True, 0
    if effort:
        solver.parameters.max_deterministic_time = effort
    status = _STATUS.get(solver.solve(model), "unknown")
    if status in ("infeasible", "unknown"):
        return Outcome(status)
    response = solver.response_proto
    taken = options[np.flatnonzero(list(response.solution)[: len(options)])].tolist()
    return Outcome(status, taken, gap=matrix.cost(taken) - response.inner_objective_lower_bound)


def _add(model: cp_model.CpModel, block: Block, variable: Ints, only_if: list[int]) -> None:
    match block:
        case Row():
            _add_sum(model, variable[block.options].tolist(), block.weights.tolist(), block.bound, only_if)
        case Timeline():
            for clique in block.cliques():
                _add_at_most_one(model, variable[clique].tolist(), only_if)
        case Agreement():
            picks, rows = block.terms(variable, len(model.proto.variables))
            for _ in picks:
                model.proto.variables.add().domain.extend((0, 1))
            _add_at_most_one(model, list(picks), [])
            for variables, weights in rows:
                _add_sum(model, variables, weights, 0, only_if)
        case Unwritten():
            number = variable.tolist()
            for row in block.deferred.rows(block.shown):
                variables, weights = [number[option] for option in row.weights], list(row.weights.values())
                if row.bound == min(weights) == max(weights) == 1:
                    _add_at_most_one(model, variables, only_if)
                else:
                    _add_sum(model, variables, weights, row.bound, only_if)


def _add_at_most_one(model: cp_model.CpModel, variables: list[int], only_if: list[int]) -> None:
    if only_if:
        _add_sum(model, variables, [1] * len(variables), 1, only_if)
    else:
        model.proto.constraints.add().at_most_one.literals.extend(variables)


def _add_sum(
    model: cp_model.CpModel, variables: list[int], weights: list[int], bound: int, only_if: list[int]
) -> None:
    constraint = model.proto.constraints.add()
    constraint.enforcement_literal.extend(only_if)
    constraint.linear.vars.extend(variables)
    constraint.linear.coeffs.extend(weights)
    constraint.linear.domain.extend((cp_model.INT_MIN, min(bound, cp_model.INT_MAX)))


def _solver(seconds: float) -> cp_model.CpSolver:
    solver = cp_model.CpSolver()
    settings = solver.parameters
    settings.num_workers = 1
    settings.random_seed = 0
    settings.max_time_in_seconds = max(seconds, 0)
    settings.catch_sigint_signal = False  # Ctrl-C belongs to the server.
    # The cliques make the linear relaxation nearly exact; preparing the model takes longer than solving it.
    settings.linearization_level = 2
    settings.add_lp_constraints_lazily = False
    settings.cp_model_presolve = False
    settings.cp_model_probing_level = 0
    settings.symmetry_level = 0
    return solver
