"""The figures by which plans are compared."""

from collections import Counter
from datetime import date
from zoneinfo import ZoneInfo

from coordinator.domain.conditions import Choices
from coordinator.domain.problem import Problem
from coordinator.domain.rules import DeliveryDate
from coordinator.domain.rules.loads import Workload, peak_percent, stranded, workloads
from shared.models import Model


class ResourceLoad(Model):
    id: str
    label: str
    load: int
    capacity: int
    percent: int | None
    """None if there is work but no capacity."""
    absent: bool
    person: bool


class Measures(Model):
    total: int
    finish: date | None
    slip_days: int
    peak_load: int | None
    overload: int | None
    loads: tuple[ResourceLoad, ...]
    attributes: dict[str, int]


def measure(problem: Problem, choices: Choices) -> Measures:
    everyone = workloads(problem, choices)
    peak = peak_percent(everyone)
    attributes: Counter[str] = Counter()
    for offer in choices.values():
        attributes.update(offer.attributes)
    return Measures(
        total=problem.total(choices),
        finish=finish_day(problem, choices, everyone),
        slip_days=max((rule.slip(peak) for rule in deliveries(problem)), default=0),
        peak_load=peak,
        overload=None if peak is None else max(0, peak - 100),
        loads=tuple(map(_resource_load, everyone)),
        attributes=dict(attributes),
    )


def deliveries(problem: Problem) -> list[DeliveryDate]:
    return [rule for rule in problem.rules if isinstance(rule, DeliveryDate)]


def finish_day(problem: Problem, choices: Choices, everyone: list[Workload]) -> date | None:
    """The delivery date if a rule defines one, else the day on which the last offer ends.

    None if nothing has a time, or if delivery waits for work that nobody can do.
    """
    if rules := deliveries(problem):
        return None if stranded(everyone) else max(rule.delivered(peak_percent(everyone)) for rule in rules)
    last = max((offer.end for offer in choices.values() if offer.end), default=None)
    return last.astimezone(ZoneInfo(problem.scenario.timezone)).date() if last else None


def _resource_load(workload: Workload) -> ResourceLoad:
    resource = workload.resource
    return ResourceLoad(
        id=resource.id,
        label=resource.label,
        load=workload.load,
        capacity=workload.capacity,
        percent=workload.percent,
        absent=resource.absent,
        person=resource.person,
    )
