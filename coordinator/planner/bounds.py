"""For each option, a cost below which no plan that takes it can go.

The linear relaxation puts a price on each constraint. Any prices of zero or more give valid bounds
(Lagrangian duality), and the bounds are summed here, so an inexact relaxation costs time and never truth.
"""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from ortools.linear_solver import linear_solver_pb2, pywraplp  # type: ignore[import-untyped]

from coordinator.planner.matrix import Flags, Ints, Matrix, Row, Timeline, positions
from coordinator.planner.relations import Agreement, Unwritten

Floats = NDArray[np.float64]
_ROUNDING = 1e-10
_SETTINGS = "use_dual_simplex: true use_preprocessing: false"


def relaxed(matrix: Matrix, allowed: Flags, seconds: float) -> tuple[float, Floats]:
    """A cost below every plan's, and what taking each option adds to it."""
    blocks = [block.among(allowed) for block in matrix.blocks if not isinstance(block, Unwritten)]
    priced = np.where(allowed, matrix.costs, np.inf)
    refund, magnitude = 0.0, float(np.abs(matrix.costs).max())
    for block, prices in zip(blocks, _prices(matrix, blocks, allowed, seconds), strict=False):
        if isinstance(block, Row):
            charges, allowance = prices[0] * block.weights, prices[0] * block.bound
        elif isinstance(block, Agreement):
            charges, allowance = prices[block.rows], block.dearest_value(prices)
        else:
            running = np.concatenate([[0], np.cumsum(prices)])
            charges, allowance = running[block.stop] - running[block.first], running[-1]
        priced[block.options] += charges
        refund += allowance
        magnitude += abs(allowance) + np.abs(charges).max(initial=0)
    least = matrix.least_in_group(priced)
    above_least = priced - np.repeat(least, np.diff(matrix.edges))
    return least.sum() - refund - _ROUNDING * magnitude * len(least), above_least


def _prices(
    matrix: Matrix, blocks: list[Row | Timeline | Agreement], allowed: Flags, seconds: float
) -> list[Floats]:
    """One price for each row and one for each point of a timeline; none at all if there is no optimum."""
    request = linear_solver_pb2.MPModelRequest(
        solver_type=linear_solver_pb2.MPModelRequest.GLOP_LINEAR_PROGRAMMING,
        solver_time_limit_seconds=max(seconds, 0.001),
        solver_specific_parameters=_SETTINGS,
    )
    model, column = request.model, positions(allowed)
    for cost in matrix.costs[allowed].tolist():
        model.variable.add(lower_bound=0, upper_bound=1, objective_coefficient=cost)
    for low, high in pairwise(column[matrix.edges].tolist()):
        model.constraint.add(
            var_index=range(low, high), coefficient=[1] * (high - low), lower_bound=1, upper_bound=1
        )
    firsts = [len(model.constraint)]
    for block in blocks:
        if isinstance(block, Row):
            columns, weights = column[block.options].tolist(), block.weights.tolist()
            model.constraint.add(var_index=columns, coefficient=weights, upper_bound=block.bound)
        elif isinstance(block, Agreement):
            _add_agreement(model, block, column)
        else:
            _add_timeline(model, block, column)
        firsts.append(len(model.constraint))
    response = linear_solver_pb2.MPSolutionResponse()
    pywraplp.Solver.SolveWithProto(request, response)
    if response.status != linear_solver_pb2.MPSOLVER_OPTIMAL:
        return []
    duals = np.array(response.dual_value)
    # A minimum's duals are negative, and a timeline's are running sums, since its rows are differences.
    return [
        np.maximum(
            0, -duals[low : high - 1] if isinstance(block, Agreement) else np.diff(duals[low:high], append=0)
        )
        for block, (low, high) in zip(blocks, pairwise(firsts), strict=True)
    ]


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
