"""The straightforward peer: CP-SAT as its manual models scheduling, with optional intervals and defaults."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import cache
from itertools import combinations
from math import ceil

from ortools.sat.python import cp_model

from benchmarks.planning_families import FIRST_DAY
from coordinator.domain import rules
from coordinator.domain.problem import Problem
from coordinator.domain.rules.places import km_between
from coordinator.planner import Solution
from shared.protocol.offers import Offer, Place

WORKERS = 2
Pick = tuple[cp_model.IntVar, Offer]
Picks = dict[str, list[Pick]]


def solve(problem: Problem, seconds: float) -> Solution:
    """Covers what the families use: every offer has times in UTC, and states what its rules ask about."""
    model = cp_model.CpModel()
    picks = {need: [(model.new_bool_var(""), o) for o in offers] for need, offers in problem.offers.items()}
    for need in problem.scenario.needs:
        (model.add_at_most_one if need.optional else model.add_exactly_one)(x for x, _ in picks[need.id])
    for rule in problem.rules:
        _add(model, problem, rule, {need: picks[need] for need in getattr(rule, "needs", ()) or picks})
    return solved(model, _sum((x, offer.price) for each in picks.values() for x, offer in each), seconds)


def solved(model: cp_model.CpModel, cost: cp_model.LinearExpr, seconds: float) -> Solution:
    model.minimize(cost)
    solver = cp_model.CpSolver()
    solver.parameters.num_workers = WORKERS
    solver.parameters.max_time_in_seconds = seconds
    status = solver.solve(model)
    if status in (cp_model.OPTIMAL, cp_model.FEASIBLE):
        return Solution("optimal" if status == cp_model.OPTIMAL else "feasible", total=solver.value(cost))
    return Solution("infeasible" if status == cp_model.INFEASIBLE else "unknown")


def _add(model: cp_model.CpModel, problem: Problem, rule: rules.Rule, picks: Picks) -> None:
    every = [pick for each in picks.values() for pick in each]
    match rule:
        case rules.Budget():
            model.add(_sum((x, offer.price) for x, offer in every) <= rule.max)
        case rules.DailyWindow() | rules.Earliest() | rules.Busy() | rules.Match() | rules.Limit(each=True):
            model.add_bool_and(~x for x, offer in every if not _fits(rule, offer))
        case rules.NoOverlap():
            model.add_no_overlap(_interval(model, pick, rule.gap_minutes) for pick in every)
            if rule.travel_kmh:
                _add_travel(model, every, rule.gap_minutes, rule.travel_kmh)
        case rules.Order():
            model.add(_ends(picks[rule.first]) <= _starts(picks[rule.then]))
        case rules.During():
            model.add(_starts(picks[rule.within]) <= _starts(picks[rule.need]))
            model.add(_ends(picks[rule.need]) <= _ends(picks[rule.within]))
        case rules.Same():
            having = _by_value(every, rule.tag)
            chosen = {value: model.new_bool_var("") for value in having}
            model.add_exactly_one(chosen.values())
            for value, takers in having.items():
                for x in takers:
                    model.add_implication(x, chosen[value])
        case rules.Different():
            for takers in _by_value(every, rule.tag).values():
                model.add_at_most_one(takers)
        case rules.Cover():
            having = _by_value(every, rule.tag)
            for value in rule.values:
                model.add_bool_or(having[value])
        case rules.Count():
            model.add_linear_constraint(_sum((x, 1) for x, _ in every), rule.min or 0, rule.max or len(picks))
        case rules.Near():
            for ours, theirs in combinations(picks.values(), 2):
                for x, one in ours:
                    far = [~y for y, other in theirs if _km(one.place, other.place) > rule.max_km]
                    model.add_bool_and(far).only_enforce_if(x)
        case rules.Capacity():
            for person in problem.resources.values():
                load = _sum((x, o.loads[person.id]) for x, o in every if person.id in o.loads)
                model.add(load <= person.capacity * (100 + rule.max_overload_percent) // 100)
        case _:
            raise ValueError(f"the peer has no model for {rule.kind}")


def _fits(rule: rules.Rule, offer: Offer) -> bool:
    assert offer.start and offer.end
    match rule:
        case rules.DailyWindow():
            is_open = not rule.weekdays or f"{offer.start:%a}".lower() in rule.weekdays
            is_early = rule.not_before and offer.start.time() < rule.not_before
            return is_open and not is_early and not (rule.not_after and offer.end.time() > rule.not_after)
        case rules.Earliest():
            return offer.start >= rule.at
        case rules.Busy():
            return all(offer.end <= span.start or span.end <= offer.start for span in rule.spans)
        case rules.Match():
            return offer.tags[rule.tag][0] not in rule.none_of
    assert isinstance(rule, rules.Limit) and rule.min is not None
    return offer.attributes[rule.attribute] >= rule.min


def _add_travel(model: cp_model.CpModel, every: list[Pick], gap: int, kmh: float) -> None:
    """An offer rules out those that start too soon after it for the way."""
    ordered = sorted(every, key=lambda pick: _minute(pick[1].start))
    starts = [_minute(offer.start) for _, offer in ordered]
    places = {offer.place for _, offer in every}
    minutes = {one: {other: ceil(60 * _km(one, other) / kmh) for other in places} for one in places}
    for x, offer in ordered:
        free, way = _minute(offer.end) + gap, minutes[offer.place]
        soon = range(bisect_left(starts, free), bisect_left(starts, free + max(way.values())))
        rushed = [~ordered[n][0] for n in soon if starts[n] - free < way[ordered[n][1].place]]
        model.add_bool_and(rushed).only_enforce_if(x)


@cache
def _km(one: Place, other: Place) -> float:
    return km_between(one, other)


def _by_value(every: Sequence[Pick], tag: str | None) -> dict[object, list[cp_model.IntVar]]:
    """By a tag's one value, or else by the day."""
    having: dict[object, list[cp_model.IntVar]] = defaultdict(list)
    for x, offer in every:
        having[offer.tags[tag][0] if tag else _minute(offer.start) // (24 * 60)].append(x)
    return having


def _sum(terms: Iterable[tuple[cp_model.IntVar, int]]) -> cp_model.LinearExpr:
    pairs = list(terms)
    return cp_model.LinearExpr.weighted_sum([x for x, _ in pairs], [weight for _, weight in pairs])


def _starts(picks: Sequence[Pick]) -> cp_model.LinearExpr:
    return _sum((x, _minute(offer.start)) for x, offer in picks)


def _ends(picks: Sequence[Pick]) -> cp_model.LinearExpr:
    return _sum((x, _minute(offer.end)) for x, offer in picks)


def _minute(moment: datetime | None) -> int:
    assert moment is not None
    return int((moment - FIRST_DAY).total_seconds()) // 60


def _interval(model: cp_model.CpModel, pick: Pick, gap: int) -> cp_model.IntervalVar:
    taken, offer = pick
    start, end = _minute(offer.start), _minute(offer.end)
    return model.new_optional_fixed_size_interval_var(start, end - start + gap, taken, "")
