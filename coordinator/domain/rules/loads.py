"""Who carries how much work under a plan."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from coordinator.domain.conditions import Choices, Conditions
from coordinator.domain.rules.constraints import AtMost, Options
from shared.models import MAX_NUMBER
from shared.protocol.offers import Offer, Resource


@dataclass(frozen=True)
class Workload:
    resource: Resource
    load: int
    capacity: int
    needs: tuple[str, ...]

    @property
    def percent(self) -> int | None:
        """Rounded up, so a figure within a limit means the load is too. None for work with no capacity."""
        if self.capacity:
            return -(-100 * self.load // self.capacity)
        return None if self.load else 0

    def exceeds(self, percent: int) -> bool:
        return 100 * self.load > percent * self.capacity


def resource_named(conditions: Conditions, name: str) -> Resource:
    """A resource that nobody describes is a pool with only what offers supply."""
    return conditions.resources.get(name) or Resource(id=name, label=name, capacity=0, person=False)


def absentees(conditions: Conditions, offer: Offer) -> list[Resource]:
    loaded = (conditions.resources.get(name) for name, load in offer.loads.items() if load)
    return [resource for resource in loaded if resource and resource.absent]


def carried(conditions: Conditions, offer: Offer) -> Mapping[str, int]:
    """An offer's loads, with an absent person's part shared evenly by the colleagues who could do it."""
    away = [resource.id for resource in absentees(conditions, offer) if resource.person]
    if not away:
        return offer.loads
    present = (each for each in conditions.resources.values() if each.person and not each.absent)
    able = sorted(each.id for each in present if offer.skill is None or offer.skill in each.skills)
    if not able:
        return offer.loads
    loads = Counter(offer.loads)
    share, odd = divmod(sum(loads.pop(name) for name in away), len(able))
    loads.update({name: share + (place < odd) for place, name in enumerate(able)})
    return loads


def workloads(conditions: Conditions, choices: Choices) -> list[Workload]:
    loads: dict[str, dict[str, int]] = defaultdict(dict)
    supplied: Counter[str] = Counter()
    for need, offer in choices.items():
        if offer.supplies:
            supplied.update(offer.supplies)
        for name, load in carried(conditions, offer).items():
            if load:
                loads[name][need] = load
    names = dict.fromkeys([*conditions.resources, *loads, *supplied])
    return [
        Workload(
            resource,
            load=sum(loads[resource.id].values()),
            capacity=0 if resource.absent else resource.capacity + supplied[resource.id],
            needs=tuple(loads[resource.id]),
        )
        for resource in (resource_named(conditions, name) for name in names)
    ]


def peak_percent(everyone: list[Workload]) -> int | None:
    """The busiest person's load. None if there is nobody with capacity."""
    return max((b.percent or 0 for b in everyone if b.resource.person and b.capacity), default=None)


def stranded(everyone: list[Workload]) -> list[Workload]:
    """People who have work, no capacity, and nobody to take it over."""
    return [workload for workload in everyone if workload.resource.person and workload.percent is None]


def load_limits(
    conditions: Conditions, options: Options, percent_for: Callable[[Resource], int | None]
) -> Iterator[AtMost]:
    """Keep each resource at or under its percentage; None leaves a resource unlimited."""
    loads: dict[str, dict[int, int]] = defaultdict(dict)
    supplies: dict[str, dict[int, int]] = defaultdict(dict)
    for option, offer in options.each():
        for name, load in carried(conditions, offer).items():
            loads[name][option] = 100 * load
        for name, amount in offer.supplies.items():
            supplies[name][option] = amount
    # No plan loads more than this, so a larger supply changes nothing but could overflow the solver.
    ample = 100 * MAX_NUMBER * len(options.of_need)
    for name, weights in loads.items():
        resource = resource_named(conditions, name)
        if (percent := percent_for(resource)) is None:
            continue
        if resource.absent:
            percent = 0
        for option, amount in supplies[name].items():
            weights[option] = weights.get(option, 0) - min(percent * amount, ample)
        yield AtMost(weights, percent * resource.capacity)


def peak_limits(conditions: Conditions, options: Options, percent: int) -> Iterator[AtMost]:
    return load_limits(conditions, options, lambda resource: percent if resource.person else None)
