"""Hands part of a matrix to CP-SAT: one worker and a fixed seed, so the same question has the same answer."""

from itertools import pairwise

import numpy as np
from ortools.sat.python import cp_model_helper as sat  # `cp_model` wraps this, and loads pandas to do so.

from coordinator.planner.clock import Clock
from coordinator.planner.matrix import Block, Flags, Ints, Matrix, Row, Timeline, positions
from coordinator.planner.program import Outcome, SolveStatus
from coordinator.planner.relations import Agreement, Unwritten

_STATUS: dict[sat.CpSolverStatus, SolveStatus] = {
    sat.CpSolverStatus.OPTIMAL: "optimal",
    sat.CpSolverStatus.FEASIBLE: "feasible",
    sat.CpSolverStatus.INFEASIBLE: "infeasible",
}
_INT64 = np.iinfo(np.int64)


def cheapest(
    matrix: Matrix,
    kept: Flags,
    ceiling: int | None,
    clock: Clock,
    first_will_do: bool = False,
    effort: float | None = None,
    partly: bool = False,
    by_cores: bool = False,
) -> Outcome:
    """The cheapest plan of `kept` options that costs at most `ceiling`. `partly` skips groups with none."""
    model, variable, options = sat.CpModelProto(), positions(kept), np.flatnonzero(kept)
    for _ in options:
        model.variables.add().domain.extend((0, 1))
    for low, high in pairwise(variable[matrix.edges].tolist()):
        if low < high or not partly:
            model.constraints.add().exactly_one.literals.extend(range(low, high))
    for block in matrix.blocks:
        _add(model, block.among(kept), variable, [])
    for condition, block in matrix.conditional:
        if kept[condition]:
            _add(model, block.among(kept), variable, [int(variable[condition])])
    # Counted from each group's cheapest, costs are small and many are zero, which the solver is quicker on.
    least = matrix.least_in_group(np.where(kept, matrix.costs, _INT64.max))
    costs, base = (
        matrix.costs[options] - least[matrix.group_of[options]],
        int(least[least < _INT64.max].sum()),
    )
    if ceiling is not None and ceiling < base:
        return Outcome("infeasible")
    if costs.any():
        model.objective.vars.extend(np.flatnonzero(costs).tolist())
        model.objective.coeffs.extend(costs[costs > 0].tolist())
        if ceiling is not None:
            model.objective.domain.extend((0, min(ceiling - base, _INT64.max - 1)))
    settings = _settings(clock.limit_left if clock.patience_left else 0)
    # Cuts that round a sum pay for themselves on sums. Among cliques alone they only slow the other cuts.
    has_sums = any(isinstance(block, Row) for block in matrix.blocks)
    settings.add_mir_cuts = settings.add_cg_cuts = settings.add_rlt_cuts = has_sums
    settings.stop_after_first_solution = first_will_do
    if by_cores:  # Working up from the few clashes is quicker than any linear relaxation.
        settings.optimize_with_core, settings.linearization_level = True, 0
        settings.core_minimization_level = 1  # Shrinking each clash further costs more than it saves.
    if effort:
        settings.max_deterministic_time = effort
    solver = sat.SolveWrapper()
    solver.set_parameters(settings)
    with clock.calling(solver.stop_search):
        response = solver.solve(model)  # type: ignore[no-untyped-call]
    status = _STATUS.get(response.status, "unknown")
    if status == "infeasible":
        return Outcome(status)
    proven = base + max(0, response.inner_objective_lower_bound)
    if status == "unknown":
        return Outcome(status, least=proven)
    taken = options[np.flatnonzero(list(response.solution)[: len(options)])].tolist()
    return Outcome(status, taken, gap=matrix.cost(taken) - proven, least=proven)


def _add(model: sat.CpModelProto, block: Block, variable: Ints, only_if: list[int]) -> None:
    match block:
        case Row():
            _add_sum(model, variable[block.options].tolist(), block.weights.tolist(), block.bound, only_if)
        case Timeline():
            for clique in block.cliques():
                _add_at_most_one(model, variable[clique].tolist(), only_if)
        case Agreement():
            picks, rows = block.terms(variable, len(model.variables))
            for _ in picks:
                model.variables.add().domain.extend((0, 1))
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


def _add_at_most_one(model: sat.CpModelProto, variables: list[int], only_if: list[int]) -> None:
    if only_if:
        _add_sum(model, variables, [1] * len(variables), 1, only_if)
    else:
        model.constraints.add().at_most_one.literals.extend(variables)


def _add_sum(
    model: sat.CpModelProto, variables: list[int], weights: list[int], bound: int, only_if: list[int]
) -> None:
    constraint = model.constraints.add()
    constraint.enforcement_literal.extend(only_if)
    constraint.linear.vars.extend(variables)
    constraint.linear.coeffs.extend(weights)
    constraint.linear.domain.extend((_INT64.min, min(bound, _INT64.max)))


def _settings(seconds: float) -> sat.SatParameters:
    settings = sat.SatParameters()
    settings.num_workers = 1
    settings.random_seed = 0
    settings.max_time_in_seconds = seconds
    settings.catch_sigint_signal = False  # Ctrl-C belongs to the server.
    # The cliques make the linear relaxation nearly exact; preparing the model takes longer than solving it.
    settings.linearization_level = 2
    settings.add_lp_constraints_lazily = False
    settings.cp_model_presolve = False
    settings.cp_model_probing_level = 0
    settings.symmetry_level = 0
    return settings
