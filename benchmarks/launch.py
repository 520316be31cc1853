"""Recovering 30 people and 300 tasks from one absence, against a straightforward CP-SAT model."""

import resource
import sys
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from datetime import date, timedelta
from multiprocessing import get_context
from random import Random
from statistics import median
from time import perf_counter

from ortools.sat.python import cp_model

from benchmarks.planning_peer import WORKERS
from benchmarks.report import Row
from coordinator import planner
from coordinator.domain.conditions import Choices
from coordinator.domain.problem import Problem
from coordinator.domain.rules import Order
from coordinator.project_sheets import Terms, Upload, read_project
from providers.simulated.tracker.own_ways import OwnWays
from shared.protocol.offers import Offer, Resource
from shared.sheets import write_csv
from shared.sheets.writer import Value
from shared.workdays import Days, between, later, outside

MONDAY, SEEDS, CAPACITY = date(2027, 9, 6), range(5), 10
SKILLS = ("backend", "frontend", "qa", "data", "design")
AWAY = Days(first=later(MONDAY, 20), last=later(MONDAY, 29))


def sheets(people: int, tasks_each: int, seed: int) -> tuple[Upload, Upload]:
    """Everyone works through a row of tasks at 60 to 100% load. Half the tasks follow an earlier one."""
    rng = Random(seed)
    team: list[list[Value]] = [["name", "skills", "capacity"]]
    tasks: list[list[Value]] = [["task", "owner", "points", "skill", "start", "end", "follows", "needed"]]
    ends: dict[str, int] = {}
    for person in range(people):
        skills, day = rng.sample(SKILLS, 2), 0
        team.append([f"Person {person}", ", ".join(skills), CAPACITY])
        for _ in range(tasks_each):
            name, days = f"Task {len(ends)}", rng.randint(3, 8)
            earlier = [other for other, end in ends.items() if day - 6 < end < day]
            follows = rng.choice(earlier) if earlier and rng.random() < 0.5 else ""
            points, dates = (
                round(days * rng.uniform(1.2, 2)),
                (later(MONDAY, day), later(MONDAY, day + days - 1)),
            )
            needed = "yes" if rng.random() < 0.9 else "no"
            tasks.append([name, f"Person {person}", points, rng.choice(skills), *dates, follows, needed])
            ends[name], day = day + days - 1, day + days
    return Upload("team.csv", write_csv(team)), Upload("tasks.csv", write_csv(tasks))


def problem_for(seed: int, people: int = 30, tasks_each: int = 10) -> Problem:
    file = read_project(*sheets(people, tasks_each, seed), Terms(), MONDAY)
    project = file.scenario.project
    assert project
    ways = OwnWays(project, "tracker")
    team = {
        m.id: Resource(id=m.id, label=m.name, capacity=m.capacity, skills=m.skills, weekly=True)
        for m in project.team
    }
    team["person-0"] = team["person-0"].model_copy(update={"away": (AWAY,)})
    offers = {task.id: list(ways.of(task)) for task in project.tasks}
    return Problem(file.scenario, offers, rules=file.rules, resources=team)


def badness(offer: Offer) -> int:
    """The default policy as one sum: scope, then changes, then days of delay."""
    counts = offer.attributes
    return 10**7 * counts["launch_tasks_deferred"] + 10**4 * (not offer.standing) + counts["days_delayed"]


class _StopAt(cp_model.CpSolverSolutionCallback):
    def __init__(self, target: int) -> None:
        super().__init__()
        self.target = target

    def on_solution_callback(self) -> None:
        if self.objective_value <= self.target:
            self.stop_search()


def _peer(problem: Problem, ours: Choices) -> float:
    """Seconds to build the model and find a plan as good as ours, with no proof."""
    began, model, project = perf_counter(), cp_model.CpModel(), problem.scenario.project
    assert project
    picks = {need: [(model.new_bool_var(""), o) for o in offers] for need, offers in problem.offers.items()}
    weeks = defaultdict(list)
    for each in picks.values():
        model.add_exactly_one(x for x, _ in each)
        for x, offer in each:
            assert offer.start and offer.end
            if offer.attributes["needed_tasks_cut"] or (offer.loads and offer.end.date() > project.launch):
                model.add(x == 0)
            for who, points in offer.loads.items():
                days = outside(between(offer.start.date(), offer.end.date()), problem.resources[who].away)
                if 2 * len(days) < len(between(offer.start.date(), offer.end.date())):
                    model.add(x == 0)
                for week in {day // 5 for day in days}:
                    weeks[who, week].append(
                        100 * points * sum(day // 5 == week for day in days) // len(days) * x
                    )
    for (who, week), loads in weeks.items():
        present = len(outside(range(5 * week, 5 * week + 5), problem.resources[who].away))
        model.add(sum(loads) <= 115 * CAPACITY * present // 5)
    for rule in problem.rules:
        if isinstance(rule, Order):
            end = sum((o.end.date() - MONDAY) // timedelta(1) * x for x, o in picks[rule.first] if o.end)
            start = sum((o.start.date() - MONDAY) // timedelta(1) * x for x, o in picks[rule.then] if o.start)
            model.add(end < start)
    model.minimize(sum(badness(offer) * x for each in picks.values() for x, offer in each))
    solver, target = cp_model.CpSolver(), sum(map(badness, ours.values()))
    solver.parameters.num_workers, solver.parameters.max_time_in_seconds = WORKERS, 60
    status = solver.solve(model, _StopAt(target))
    assert status != cp_model.INFEASIBLE and solver.best_objective_bound <= target, "the two models differ"
    return perf_counter() - began


def _peak_megabytes() -> float:
    planner.plan(problem_for(SEEDS[0]))
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def run() -> Iterator[Row]:
    with ProcessPoolExecutor(1, get_context("spawn")) as alone:
        memory = alone.submit(_peak_megabytes).result()
    planner.plan(problem_for(len(SEEDS)))  # A server loads the solver as it starts.
    times, proven = [], 0
    for problem in map(problem_for, SEEDS):
        began = perf_counter()
        solution = planner.plan(problem)
        seconds = perf_counter() - began
        assert solution.found
        proven += solution.status == "optimal"
        times.append((seconds, _peer(problem, solution.choices)))
    ours, peer = (1000 * median(each) for each in zip(*times, strict=True))
    note = f"median of {len(SEEDS)} projects, {proven} proven best; the peer stops at a plan as good"
    yield Row(
        "Recover 30 people and 300 tasks from one absence", ours, peer, at_least=5, speedup=True, note=note
    )
    yield Row("Peak memory of a process that does so", memory, 500, "MB", at_most=1, note="against the limit")
