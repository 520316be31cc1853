"""Who carries how much work under a plan: in all or, where capacity is weekly, in each week."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from functools import lru_cache
from operator import is_
from weakref import WeakKeyDictionary

from babel.numbers import get_currency_precision

from coordinator.domain.conditions import Choices, Conditions
from coordinator.domain.rules.amounts import cost_weights
from coordinator.domain.rules.constraints import AtMost, Options
from shared.models import MAX_NUMBER
from shared.protocol.offers import Offer, Resource
from shared.times import format_day
from shared.workdays import WEEK, Days, between, day_of, number_of, outside

FINE = 100
"""A week gets a fraction of a task, so weekly loads and capacities are in hundredths."""
Week = int | None
Table = dict[tuple[str, Week], dict[int, int]]
_TABLES: WeakKeyDictionary[Options, tuple[Table, dict[str, dict[int, int]]]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Workload:
    resource: Resource
    load: int
    capacity: int
    needs: tuple[str, ...]
    week: Week = None

    @property
    def percent(self) -> int | None:
        """Rounded up, so a figure within a limit means the load is too. None for work with no capacity."""
        if self.capacity:
            return -(-100 * self.load // self.capacity)
        return None if self.load else 0

    @property
    def in_units(self) -> tuple[int, int]:
        """The load, rounded up, and the capacity, as offers and facts count them."""
        fine = FINE if self.resource.weekly else 1
        return -(-self.load // fine), self.capacity // fine

    @property
    def monday(self) -> date | None:
        return None if self.week is None else day_of(self.week * WEEK)

    @property
    def when(self) -> str:
        return f" in the week of {format_day(self.monday)}" if self.monday else ""

    def exceeds(self, percent: int) -> bool:
        return 100 * self.load > percent * self.capacity


def resource_named(conditions: Conditions, name: str) -> Resource:
    """A resource that nobody describes is a pool with only what offers supply."""
    return conditions.resources.get(name) or Resource(id=name, label=name, capacity=0, person=False)


def working_days(start: datetime, end: datetime) -> range:
    """Work that lies wholly in a weekend counts for the Friday before."""
    return between(start.date(), end.date()) or range(number_of(end.date()), number_of(end.date()) + 1)


@lru_cache(maxsize=2**14)
def _days_by_week(start: datetime, end: datetime, away: tuple[Days, ...]) -> Mapping[int, int]:
    return Counter(number // WEEK for number in outside(working_days(start, end), away))


def misses(resource: Resource, offer: Offer) -> bool:
    """Whether it is away on most of the offer's days. What is left of them could not hold the work."""
    if resource.absent or not (resource.away and offer.start and offer.end):
        return resource.absent
    present = sum(_days_by_week(offer.start, offer.end, resource.away).values())
    return 2 * present < len(working_days(offer.start, offer.end))


def absentees(conditions: Conditions, offer: Offer) -> list[Resource]:
    if not conditions.ever_away:
        return []
    loaded = (conditions.ever_away.get(name) for name, load in offer.loads.items() if load)
    return [resource for resource in loaded if resource and misses(resource, offer)]


def carried(conditions: Conditions, offer: Offer) -> Mapping[str, int]:
    """An offer's loads, with an absent person's part shared evenly by the colleagues who could do it."""
    missing = absentees(conditions, offer)
    away = [resource.id for resource in missing if resource.person] if missing else ()
    if not away:
        return offer.loads
    present = (each for each in conditions.resources.values() if each.person and not misses(each, offer))
    able = sorted(each.id for each in present if offer.skill is None or offer.skill in each.skills)
    if not able:
        return offer.loads
    loads = Counter(offer.loads)
    share, odd = divmod(sum(loads.pop(name) for name in away), len(able))
    loads.update({name: share + (place < odd) for place, name in enumerate(able)})
    return loads


def _shares(conditions: Conditions, offer: Offer) -> Iterator[tuple[tuple[str, Week], int]]:
    """Weekly work falls evenly on those of its days on which the person is there."""
    for name, load in carried(conditions, offer).items():
        resource = conditions.resources.get(name)
        if not load:
            continue
        if not (resource and resource.weekly):
            yield (name, None), load
        elif offer.start and offer.end:
            start, end = offer.start, offer.end
            weeks = _days_by_week(start, end, resource.away) or _days_by_week(start, end, ())
            total = sum(weeks.values())
            for week, days in weeks.items():
                yield (name, week), FINE * load * days // total
        else:
            yield (name, None), FINE * load


def _presence(resource: Resource, week: Week) -> int:
    """What its capacity is multiplied by."""
    if resource.absent or not resource.weekly:
        return int(not resource.absent)
    if week is None or not resource.away:
        return FINE
    return FINE * len(outside(range(week * WEEK, (week + 1) * WEEK), resource.away)) // WEEK


def _minor_units(conditions: Conditions) -> int:
    return int(10 ** get_currency_precision(conditions.scenario.currency))


def _spent(conditions: Conditions, choices: Choices) -> int:
    return conditions.total(choices) - conditions.scenario.already_spent


def workloads(conditions: Conditions, choices: Choices) -> Sequence[Workload]:
    """Rule after rule asks about the same plan, so the conditions keep the last answer."""
    plan, known = dict(choices), conditions.memo.get(workloads)
    if not (known and list(known[0]) == list(plan) and all(map(is_, known[0].values(), plan.values()))):
        known = conditions.memo[workloads] = plan, _workloads(conditions, plan)
    found: Sequence[Workload] = known[1]
    return found


def _workloads(conditions: Conditions, choices: Choices) -> list[Workload]:
    loads: dict[str, dict[Week, dict[str, int]]] = defaultdict(lambda: defaultdict(dict))
    supplied: Counter[str] = Counter()
    for need, offer in choices.items():
        if offer.supplies:
            supplied.update(offer.supplies)
        for (name, week), load in _shares(conditions, offer) if offer.loads else ():
            loads[name][week][need] = load
    weeks = {week for each in loads.values() for week in each if week is not None}
    every_week = range(min(weeks, default=0), max(weeks, default=-1) + 1)
    found = []
    for name in dict.fromkeys([*conditions.resources, *loads, *supplied]):
        resource, own = resource_named(conditions, name), loads[name]
        for week in dict.fromkeys([*(every_week if resource.weekly else ()), *own]) or [None]:
            load = sum(own[week].values())
            if resource.pays:
                load = -(-_spent(conditions, choices) // _minor_units(conditions))
            capacity = (resource.capacity + supplied[name]) * _presence(resource, week)
            found.append(Workload(resource, load, capacity, tuple(own[week]), week))
    return found


def peak_percent(everyone: Sequence[Workload]) -> int | None:
    """The busiest person's load. None if there is nobody with capacity."""
    return max((b.percent or 0 for b in everyone if b.resource.person and b.capacity), default=None)


def stranded(everyone: Sequence[Workload]) -> list[Workload]:
    """People who have work, no capacity, and nobody to take it over."""
    return [workload for workload in everyone if workload.resource.person and workload.percent is None]


def _tables(conditions: Conditions, options: Options) -> tuple[Table, dict[str, dict[int, int]]]:
    """Each option's loads, times 100, and its supplies. A search asks for them at every ceiling."""
    if options not in _TABLES:
        loads: Table = defaultdict(dict)
        supplies: dict[str, dict[int, int]] = defaultdict(dict)
        for option, offer in options.each():
            for key, load in _shares(conditions, offer):
                loads[key][option] = 100 * load
            for name, amount in offer.supplies.items():
                supplies[name][option] = amount
        for resource in conditions.resources.values():
            if resource.pays:
                loads[resource.id, None] = {
                    o: 100 * w for o, w in cost_weights(conditions, options).items() if w
                }
        _TABLES[options] = loads, supplies
    return _TABLES[options]


def load_limits(
    conditions: Conditions, options: Options, percent_for: Callable[[Resource], int | None]
) -> Iterator[AtMost]:
    """Keep each resource at or under its percentage; None leaves a resource unlimited."""
    loads, supplies = _tables(conditions, options)
    for (name, week), weights in loads.items():
        resource = resource_named(conditions, name)
        if (percent := percent_for(resource)) is None:
            continue
        percent *= _presence(resource, week) * (_minor_units(conditions) if resource.pays else 1)
        owed = 100 * _spent(conditions, {}) if resource.pays else 0
        # No plan loads more than this, so a larger supply changes nothing but could overflow the solver.
        ample = 100 * MAX_NUMBER * len(options.of_need)
        eased = {o: weights.get(o, 0) - min(percent * amount, ample) for o, amount in supplies[name].items()}
        yield AtMost(weights | eased if eased else weights, percent * resource.capacity - owed)


def peak_limits(conditions: Conditions, options: Options, percent: int) -> Iterator[AtMost]:
    return load_limits(conditions, options, lambda resource: percent if resource.person else None)
