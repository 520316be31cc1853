"""The figures by which plans are compared."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from itertools import groupby
from zoneinfo import ZoneInfo

from coordinator.domain.conditions import Choices
from coordinator.domain.problem import Problem
from coordinator.domain.rules import DeliveryDate
from coordinator.domain.rules.amounts import Limit
from coordinator.domain.rules.loads import Workload, peak_percent, stranded, workloads
from coordinator.domain.scenario import Policy
from coordinator.domain.traits import Trait
from shared.models import Model
from shared.workdays import Days


class WeekLoad(Model):
    monday: date
    percent: int | None
    is_away: bool


class ResourceLoad(Model):
    """Where capacity is weekly, the figures are those of the busiest week."""

    id: str
    label: str
    load: int
    capacity: int
    percent: int | None
    """None if there is work but no capacity."""
    absent: bool
    person: bool
    away: tuple[Days, ...] = ()
    weeks: tuple[WeekLoad, ...] = ()


class Measures(Model):
    total: int
    finish: date | None
    slip_days: int
    peak_load: int | None
    overload: int | None
    loads: tuple[ResourceLoad, ...]
    attributes: dict[str, int]
    """The sums that a rule or a policy is about. Others, such as of stars, would mean nothing."""


def measure(problem: Problem, choices: Choices, asked: Iterable[Policy] = ()) -> Measures:
    everyone = workloads(problem, choices)
    peak = peak_percent(everyone)
    sums = {name: attribute_sum(problem, choices, name) for name in _summed(problem, asked)}
    return Measures(
        total=problem.total(choices),
        finish=finish_day(problem, choices, everyone),
        slip_days=max((rule.slip(peak) for rule in deliveries(problem)), default=0),
        peak_load=peak,
        overload=None if peak is None else max(0, peak - 100),
        loads=tuple(_resource_load(list(own)) for _, own in groupby(everyone, lambda each: each.resource.id)),
        attributes={name: total for name, total in sums.items() if total is not None},
    )


def _summed(problem: Problem, asked: Iterable[Policy]) -> Iterator[str]:
    for policy in (*asked, *problem.scenario.policies):
        yield from policy.attributes
    written = (rule.as_written for rule in problem.rules)
    yield from (rule.attribute for rule in written if isinstance(rule, Limit) and not rule.each)


def attribute_sum(problem: Problem, choices: Choices, name: str) -> int | None:
    """None if no offer states it, or if one should and does not."""
    stating = problem.needs_stating(Trait("attribute", name))
    offers = [offer for need, offer in choices.items() if need in stating]
    is_known = offers and all(name in offer.attributes for offer in offers)
    return sum(offer.attributes[name] for offer in offers) if is_known else None


def deliveries(problem: Problem) -> list[DeliveryDate]:
    return [rule for rule in problem.rules if isinstance(rule, DeliveryDate)]


def finish_day(problem: Problem, choices: Choices, everyone: Sequence[Workload]) -> date | None:
    """The delivery date if a rule defines one, else the day on which the last offer ends.

    None if nothing has a time, or if delivery waits for work that nobody can do.
    """
    if rules := deliveries(problem):
        peak = peak_percent(everyone)
        return None if stranded(everyone) else max(rule.delivered(problem, choices, peak) for rule in rules)
    last = max((offer.end for offer in choices.values() if offer.end), default=None)
    return last.astimezone(ZoneInfo(problem.scenario.timezone)).date() if last else None


def _resource_load(own: list[Workload]) -> ResourceLoad:
    workload = max(own, key=lambda each: (each.percent is None, each.percent or 0))
    resource, (load, capacity) = workload.resource, workload.in_units
    return ResourceLoad(
        id=resource.id,
        label=resource.label,
        load=load,
        capacity=capacity,
        percent=workload.percent,
        absent=resource.absent,
        person=resource.person,
        away=resource.away,
        weeks=tuple(
            WeekLoad(monday=each.monday, percent=each.percent, is_away=not each.capacity)
            for each in own
            if each.monday
        ),
    )
