"""Who carries how much work under a plan."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from coordinator.domain.problem import Choices, Problem
from coordinator.domain.rules.constraints import AtMost, Options
from shared.models import MAX_NUMBER
from shared.offers import Offer, Resource


@dataclass(frozen=True)
class Burden:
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


def resource_named(problem: Problem, name: str) -> Resource:
    """A resource that nobody describes is a pool with only what offers supply."""
    return problem.resources.get(name) or Resource(id=name, label=name, capacity=0, person=False)


def absentees(problem: Problem, offer: Offer) -> list[Resource]:
    loaded = (problem.resources.get(name) for name, load in offer.loads.items() if load)
    return [resource for resource in loaded if resource and resource.absent]


def carried(problem: Problem, offer: Offer) -> Mapping[str, int]:
    """An offer's loads, with an absent person's part shared evenly by the colleagues who could do it."""
    away = [resource.id for resource in absentees(problem, offer) if resource.person]
    if not away:
        return offer.loads
    present = (each for each in problem.resources.values() if each.person and not each.absent)
    able = sorted(each.id for each in present if offer.skill is None or offer.skill in each.skills)
    if not able:
        return offer.loads
    loads = Counter(offer.loads)
    share, odd = divmod(sum(loads.pop(name) for name in away), len(able))
    loads.update({name: share + (place < odd) for place, name in enumerate(able)})
    return loads


def burdens(problem: Problem, choices: Choices) -> list[Burden]:
    loads: dict[str, dict[str, int]] = defaultdict(dict)
    supplied: Counter[str] = Counter()
    for need, offer in choices.items():
        if offer.supplies:
            supplied.update(offer.supplies)
        for name, load in carried(problem, offer).items():
            if load:
                loads[name][need] = load
    names = dict.fromkeys([*problem.resources, *loads, *supplied])
    return [
        Burden(
            resource,
            load=sum(loads[resource.id].values()),
            capacity=0 if resource.absent else resource.capacity + supplied[resource.id],
            needs=tuple(loads[resource.id]),
        )
        for resource in (resource_named(problem, name) for name in names)
    ]


def peak_percent(all_burdens: list[Burden]) -> int | None:
    """The busiest person's load. None if there is nobody with capacity."""
    return max((b.percent or 0 for b in all_burdens if b.resource.person and b.capacity), default=None)


def stranded(all_burdens: list[Burden]) -> list[Burden]:
    """People who have work, no capacity, and nobody to take it over."""
    return [burden for burden in all_burdens if burden.resource.person and burden.percent is None]


def load_limits(
    problem: Problem, options: Options, percent_for: Callable[[Resource], int | None]
) -> Iterator[AtMost]:
    """Keep each resource at or under its percentage; None leaves a resource unlimited."""
    loads: dict[str, dict[int, int]] = defaultdict(dict)
    supplies: dict[str, dict[int, int]] = defaultdict(dict)
    for option, offer in options.each():
        for name, load in carried(problem, offer).items():
            loads[name][option] = 100 * load
        for name, amount in offer.supplies.items():
            supplies[name][option] = amount
    # No plan loads more than this, so a larger supply changes nothing but could overflow the solver.
    ample = 100 * MAX_NUMBER * len(options.of_need)
    for name, weights in loads.items():
        resource = resource_named(problem, name)
        if (percent := percent_for(resource)) is None:
            continue
        if resource.absent:
            percent = 0
        for option, amount in supplies[name].items():
            weights[option] = weights.get(option, 0) - min(percent * amount, ample)
        yield AtMost(weights, percent * resource.capacity)


def peak_limits(problem: Problem, options: Options, percent: int) -> Iterator[AtMost]:
    return load_limits(problem, options, lambda resource: percent if resource.person else None)
