"""One thing at a time, with time to get from each to the next."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from functools import partial
from itertools import pairwise
from math import ceil
from typing import Annotated, ClassVar, Literal, NamedTuple

from pydantic import Field

from coordinator.domain.conditions import Choices, Conditions
from coordinator.domain.rules.base import Adjustment, Breach, Minutes
from coordinator.domain.rules.constraints import AtMost, Constraint, Deferred, Disjoint, Options
from coordinator.domain.rules.fields import RuleField
from coordinator.domain.rules.offer_rule import ScopedRule, Timed, timed
from coordinator.domain.rules.places import format_km, km_between
from coordinator.domain.scenario import Scenario
from coordinator.domain.traits import PLACE, TIME, Trait
from shared.protocol.offers import Offer, Place
from shared.words import duration

FASTEST_KMH = 1_000
Speed = Annotated[float, Field(ge=0.1, le=FASTEST_KMH)]


class _Stop(NamedTuple):
    start: datetime
    end: datetime
    need: str
    option: int
    place: Place
    end_place: Place | None


class _Ways(NamedTuple):
    """Kept from search to search. Many offers share few places, and a number is far quicker to look up."""

    numbers: dict[Place, int]
    times: dict[Place, dict[int, timedelta]]


class NoOverlap(ScopedRule):
    """No two offers overlap. Between them lie `gap_minutes`, plus the time to travel at `travel_kmh`."""

    title: ClassVar[str] = "No overlap"
    is_pairwise: ClassVar[bool] = True
    sees_parts = "separately"

    kind: Literal["no_overlap"] = "no_overlap"
    gap_minutes: Annotated[Minutes, RuleField("number", "Least minutes between")] = 0
    travel_kmh: Annotated[Speed | None, RuleField("speed", "Add time to travel, at this km/h", "20")] = None

    @property
    def traits(self) -> Sequence[Trait]:
        return (TIME, PLACE) if self.travel_kmh else (TIME,)

    def describe(self, scenario: Scenario) -> str:
        between = [f"{duration(self._gap)} between"] if self.gap_minutes else []
        between += [f"time to travel at {self.travel_kmh:g} km/h"] if self.travel_kmh else []
        return (
            f"One thing at a time{', with ' if between else ''}{' and '.join(between)}{self.scope(scenario)}"
        )

    def faults(self, conditions: Conditions, covered: Choices) -> Iterator[Breach]:
        gap, scenario, in_order = self._gap, conditions.scenario, sorted(timed(covered))
        running: list[Timed] = []
        for later in in_order:
            running = [earlier for earlier in running if later.start < earlier.end + gap]
            for earlier in running:
                verb = "overlaps" if later.start < earlier.end else f"is less than {duration(gap)} from"
                yield _clash(scenario, earlier, later, verb)
            running.append(later)
        for earlier, later in pairwise(each for each in in_order if self.travel_kmh and each.offer.place):
            km = _km(earlier.offer, later.offer)
            if gap <= later.start - earlier.end < (needed := gap + self._travel(km)):
                verb = f"needs {duration(needed)} to travel the {format_km(km)} between it and"
                yield _clash(scenario, earlier, later, verb)

    def limits(self, conditions: Conditions, covered: Options) -> Iterator[Constraint]:
        gap, spans = self._gap, covered.spans()
        yield Disjoint([(option, start, end + gap) for option, start, end in spans] if gap else spans)
        if self.travel_kmh:
            yield Deferred(
                partial(self._too_rushed, covered, _Ways({}, defaultdict(dict))),
                list(covered.of_need.values()),
            )

    def finding(self, conditions: Conditions, covered: Choices) -> str | None:
        if len(covered) < 2:
            return None
        placed = sum(offer.place is not None for offer in covered.values())
        travel = f", and there is time to travel between the {placed} places" if placed > 1 else ""
        return f"nothing overlaps{travel if self.travel_kmh else ''}"

    def adjustments(self) -> Sequence[Adjustment]:
        shorter = Adjustment(self.gap_minutes, lambda less: self.changed(gap_minutes=self.gap_minutes - less))
        if (speed := self.travel_kmh) is None:
            return [shorter]
        return [
            shorter,
            Adjustment(int(FASTEST_KMH - speed), lambda more: self.changed(travel_kmh=speed + more)),
        ]

    @property
    def _gap(self) -> timedelta:
        return timedelta(minutes=self.gap_minutes)

    def _travel(self, km: float) -> timedelta:
        return timedelta(minutes=ceil(60 * km / self.travel_kmh) if self.travel_kmh else 0)

    def _too_rushed(self, covered: Options, known: _Ways, shown: frozenset[int]) -> Iterator[AtMost]:
        """Two offers with too little time for the way clash, unless a ride between them is taken too.

        Any other stop between them only makes the way longer, so it need not be looked at.
        """
        stops = sorted(
            _Stop(offer.start, offer.end, need, option, offer.place, offer.end_place)
            for need in covered.of_need
            for option, offer in covered.each([need])
            if option in shown and offer.place and offer.start and offer.end
        )
        if not stops:
            return
        gap, starts, middle = self._gap, [stop.start for stop in stops], stops[0].place
        reach = max(km_between(middle, stop.place) for stop in stops)
        numbers, ways = known
        at = [numbers.setdefault(stop.place, len(numbers)) for stop in stops]
        for number, stop in enumerate(stops):
            free, origin = stop.end + gap, stop.end_place or stop.place
            anywhere, way = free + self._travel(km_between(origin, middle) + reach), ways[origin]
            rides: list[int] = []
            clashes: dict[tuple[str, int], list[int]] = defaultdict(list)
            for later in range(bisect_left(starts, free, lo=number + 1), bisect_left(starts, anywhere)):
                other = stops[later]
                if at[later] not in way:
                    way[at[later]] = self._travel(km_between(origin, other.place))
                if other.need != stop.need and other.start - free < way[at[later]]:
                    clashes[other.need, len(rides)].append(other.option)
                if other.end_place:
                    rides.append(other.option)
            for (_, passed), others in clashes.items():
                yield AtMost(dict.fromkeys(rides[:passed], -1) | dict.fromkeys([stop.option, *others], 1), 1)


def _km(earlier: Offer, later: Offer) -> float:
    origin = earlier.end_place or earlier.place
    return km_between(origin, later.place) if origin and later.place else 0


def _clash(scenario: Scenario, earlier: Timed, later: Timed, verb: str) -> Breach:
    one, other = (
        f"{scenario.label(each.need)}, {each.offer.when(scenario.timezone)}" for each in (earlier, later)
    )
    seen_from = {earlier.need: f"{verb} {other}", later.need: f"{verb} {one}"}
    return Breach(f"{one}, {verb} {other}", (earlier.need, later.need), seen_from)
