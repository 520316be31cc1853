"""Peers that read the file themselves: HiGHS on the time-indexed 0/1 model, and both solvers on cliques."""

import json
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, time
from typing import NamedTuple

import tomli
from ortools.linear_solver import linear_solver_pb2, pywraplp  # type: ignore[import-untyped]
from ortools.sat.python import cp_model

from benchmarks.planning_families import FIRST_DAY, QUARTER
from benchmarks.planning_peer import solved
from coordinator.planner import Solution
from shared.models import Json


class Slot(NamedTuple):
    column: int
    price: int
    start: int
    end: int
    """In quarters of an hour."""
    loads: dict[str, int]


Sum = tuple[list[int], list[int], int]
"""Columns, their weights and the most that they may add up to."""


def highs(file: bytes, seconds: float, on_cliques: bool = False) -> Solution:
    """A row for each quarter of an hour in a diary and one for each order, or else the tighter cliques."""
    document = _read(file)
    slots = _slots(document)
    request = linear_solver_pb2.MPModelRequest(
        solver_type=linear_solver_pb2.MPModelRequest.HIGHS_MIXED_INTEGER_PROGRAMMING,
        solver_time_limit_seconds=seconds,
        solver_specific_parameters="output_flag=false\nmip_rel_gap=0",
    )
    model, sums = request.model, list(_sums(document, slots))
    for listed in slots.values():
        for slot in listed:
            model.variable.add(
                lower_bound=0, upper_bound=1, is_integer=True, objective_coefficient=slot.price
            )
        columns = [slot.column for slot in listed]
        model.constraint.add(var_index=columns, coefficient=[1] * len(columns), lower_bound=1, upper_bound=1)
    for rule in document["rules"]:
        if on_cliques:
            sums += [(clique, [1] * len(clique), 1) for clique in _cliques(rule, slots)]
        elif rule["kind"] == "no_overlap":
            sums += [(busy, [1] * len(busy), 1) for busy in _busy(rule, slots).values()]
        elif rule["kind"] == "order":
            terms = [(s.column, s.end) for s in slots[rule["first"]]]
            terms += [(s.column, -s.start) for s in slots[rule["then"]]]
            sums.append(([column for column, _ in terms], [weight for _, weight in terms], 0))
    for columns, weights, most in sums:
        model.constraint.add(var_index=columns, coefficient=weights, upper_bound=most)
    response = linear_solver_pb2.MPSolutionResponse()
    pywraplp.Solver.SolveWithProto(request, response)
    if response.status in (linear_solver_pb2.MPSOLVER_OPTIMAL, linear_solver_pb2.MPSOLVER_FEASIBLE):
        is_proven = response.status == linear_solver_pb2.MPSOLVER_OPTIMAL
        return Solution("optimal" if is_proven else "feasible", total=100 * round(response.objective_value))
    return Solution("infeasible" if response.status == linear_solver_pb2.MPSOLVER_INFEASIBLE else "unknown")


def cliques(file: bytes, seconds: float) -> Solution:
    """Overlap and order as at-most-one constraints, which give CP-SAT a tight relaxation."""
    document = _read(file)
    slots, model = _slots(document), cp_model.CpModel()
    every = [slot for listed in slots.values() for slot in listed]
    taken = [model.new_bool_var("") for _ in every]
    for listed in slots.values():
        model.add_exactly_one(taken[slot.column] for slot in listed)
    for rule in document["rules"]:
        for clique in _cliques(rule, slots):
            model.add_at_most_one(taken[column] for column in clique)
    for columns, weights, most in _sums(document, slots):
        model.add(cp_model.LinearExpr.weighted_sum([taken[column] for column in columns], weights) <= most)
    return solved(model, cp_model.LinearExpr.weighted_sum(taken, [100 * s.price for s in every]), seconds)


def _read(file: bytes) -> Json:
    """With the parsers that we use, and no checks."""
    document: Json = json.loads(file) if file.startswith(b"{") else tomli.loads(file.decode())
    return document


def _slots(document: Json) -> dict[str, list[Slot]]:
    """Offers outside the daily window get no column."""
    [window] = (rule for rule in document["rules"] if rule["kind"] == "daily_window")
    opens, shuts = time.fromisoformat(window["not_before"]), time.fromisoformat(window["not_after"])
    slots: dict[str, list[Slot]] = {}
    origin, column = FIRST_DAY.replace(tzinfo=None), 0
    for need in document["needs"]:
        listed = slots[need["id"]] = []
        for offer in need["offers"]:
            start, end = datetime.fromisoformat(offer["start"]), datetime.fromisoformat(offer["end"])
            if opens <= start.time() and end.time() <= shuts:
                times = (start - origin) // QUARTER, (end - origin) // QUARTER
                listed.append(Slot(column, offer["price"], *times, offer.get("loads", {})))
                column += 1
    return slots


def _sums(document: Json, slots: dict[str, list[Slot]]) -> Iterator[Sum]:
    every = [slot for listed in slots.values() for slot in listed]
    for rule in document["rules"]:
        if rule["kind"] == "budget":
            yield [slot.column for slot in every], [slot.price for slot in every], int(float(rule["max"]))
        elif rule["kind"] == "capacity":
            for person in document["resources"]:
                work = {slot.column: slot.loads[person["id"]] for slot in every if person["id"] in slot.loads}
                most = person["capacity"] * (100 + rule["max_overload_percent"]) // 100
                yield list(work), list(work.values()), most


def _busy(rule: Json, slots: dict[str, list[Slot]]) -> dict[int, list[int]]:
    busy = defaultdict(list)
    for need in rule.get("needs") or slots:
        for slot in slots[need]:
            for quarter in range(slot.start, slot.end):
                busy[quarter].append(slot.column)
    return busy


def _cliques(rule: Json, slots: dict[str, list[Slot]]) -> Iterator[list[int]]:
    if rule["kind"] == "no_overlap":
        busy = _busy(rule, slots)
        yield from (now for quarter, now in busy.items() if not set(now) <= set(busy.get(quarter + 1, ())))
    elif rule["kind"] == "order":
        firsts, thens = slots[rule["first"]], slots[rule["then"]]
        for at in sorted({slot.start for slot in thens}):
            yield [s.column for s in firsts if s.end > at] + [s.column for s in thens if s.start <= at]
