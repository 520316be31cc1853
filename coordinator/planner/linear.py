"""Hands the linear relaxation of part of a matrix to GLOP."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from ortools.linear_solver import linear_solver_pb2, pywraplp  # type: ignore[import-untyped]

from coordinator.planner.matrix import Flags, Floats, Ints, Matrix, Row, Timeline, positions
from coordinator.planner.relations import Agreement

Linear = Row | Timeline | Agreement
_SETTINGS = "use_dual_simplex: true use_preprocessing: false"


class Optimum(NamedTuple):
    cost: float
    shares: Floats
    """How much of each option is taken."""
    prices: list[Floats]
    """For each block: one for each of its rows or points."""


def optimum(
    matrix: Matrix, blocks: list[Linear], shown: Flags, seconds: float, forfeits: Floats | None
) -> Optimum | None:
    """With `forfeits`, each group may also go without an option, at that cost."""
    if not seconds:
        return None
    request = linear_solver_pb2.MPModelRequest(
        solver_type=linear_solver_pb2.MPModelRequest.GLOP_LINEAR_PROGRAMMING,
        solver_time_limit_seconds=max(seconds, 0.001),
        solver_specific_parameters=_SETTINGS,
    )
    model, column = request.model, positions(shown)
    for cost in matrix.costs[shown].tolist():
        model.variable.add(lower_bound=0, upper_bound=1, objective_coefficient=cost)
    for group, ends in enumerate(pairwise(column[matrix.edges].tolist())):
        members = list(range(*ends))
        if forfeits is not None:
            members.append(len(model.variable))
            model.variable.add(lower_bound=0, upper_bound=1, objective_coefficient=forfeits[group])
        model.constraint.add(var_index=members, coefficient=[1] * len(members), lower_bound=1, upper_bound=1)
    firsts = [len(model.constraint)]
    for block in blocks:
        part = block.among(shown)
        if isinstance(part, Row):
            columns, weights = column[part.options].tolist(), part.weights.tolist()
            model.constraint.add(var_index=columns, coefficient=weights, upper_bound=part.bound)
        elif isinstance(part, Agreement):
            _add_agreement(model, part, column)
        else:
            _add_timeline(model, part, column)
        firsts.append(len(model.constraint))
    response = linear_solver_pb2.MPSolutionResponse()
    pywraplp.Solver.SolveWithProto(request, response)
    if response.status != linear_solver_pb2.MPSOLVER_OPTIMAL:
        return None
    duals, shares = np.array(response.dual_value[:]), np.zeros(len(shown))
    shares[shown] = response.variable_value[: column[-1]]
    own = (duals[low:high] for low, high in pairwise(firsts))
    prices = [_prices(block, shown, each) for block, each in zip(blocks, own, strict=True)]
    return Optimum(response.objective_value, shares, prices)


def _prices(block: Linear, shown: Flags, duals: Floats) -> Floats:
    """A minimum's duals are negative, and a timeline's are running sums, since its rows are differences."""
    if isinstance(block, Row):
        return np.maximum(0, -duals)
    if isinstance(block, Agreement):
        prices = np.zeros(len(block.values))
        prices[np.unique(block.rows[shown[block.options]])] = -duals[:-1]
    else:
        prices = np.zeros(block.length)
        prices[block.busiest(shown)] = np.diff(duals, append=0)
    return np.maximum(0, prices)


def _add_agreement(model: linear_solver_pb2.MPModelProto, agreement: Agreement, column: Ints) -> None:
    """Its last row, that one value is picked, is kept and not priced."""
    picks, rows = agreement.terms(column, len(model.variable))
    for _ in picks:
        model.variable.add(lower_bound=0, upper_bound=1)
    for columns, weights in rows:
        model.constraint.add(var_index=columns, coefficient=weights, upper_bound=0)
    model.constraint.add(var_index=picks, coefficient=[1] * len(picks), upper_bound=1)


def _add_timeline(model: linear_solver_pb2.MPModelProto, timeline: Timeline, column: Ints) -> None:
    """Each row is one point's row minus the one before, so an option appears twice, however long it is."""
    idle = np.arange(timeline.length)
    columns = np.concatenate([column[timeline.options], len(model.variable) + idle])
    for _ in idle:
        model.variable.add(lower_bound=0, upper_bound=1)
    points = np.concatenate([timeline.first, idle, timeline.stop, idle + 1])
    order = np.argsort(points, kind="stable")
    terms, signs = np.tile(columns, 2)[order].tolist(), np.where(order < len(columns), 1, -1).tolist()
    cuts = np.searchsorted(points[order], np.arange(timeline.length + 1)).tolist()
    for point, (low, high) in enumerate(pairwise(cuts)):
        change = int(point == 0)
        model.constraint.add(
            var_index=terms[low:high], coefficient=signs[low:high], lower_bound=change, upper_bound=change
        )
