"""Distances between places, and the rule that keeps a plan close together."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, combinations
from math import asin, ceil, cos, degrees, radians, sin, sqrt
from typing import Annotated, ClassVar, Literal

from pydantic import Field

from coordinator.domain.conditions import Choices, Conditions
from coordinator.domain.rules.base import Adjustment, Breach
from coordinator.domain.rules.constraints import AtMost, Constraint, Deferred, Options
from coordinator.domain.rules.fields import RuleField
from coordinator.domain.rules.offer_rule import ScopedRule
from coordinator.domain.scenario import Scenario
from coordinator.domain.traits import PLACE, Trait
from shared.protocol.offers import Place

EARTH_RADIUS_KM = 6371.0088
FARTHEST_KM = 20_020


def km_between(one: Place, other: Place) -> float:
    """Along a great circle, by the haversine formula."""
    north, east = radians(other.lat - one.lat), radians(other.lon - one.lon)
    half = sin(north / 2) ** 2 + cos(radians(one.lat)) * cos(radians(other.lat)) * sin(east / 2) ** 2
    return 2 * EARTH_RADIUS_KM * asin(sqrt(min(half, 1)))


def format_km(km: float) -> str:
    """Rounded up, so that a distance over a limit never reads as equal to it."""
    return f"{ceil(km * 10) / 10:,g} km"


class Near(ScopedRule):
    """Every two offers' places are at most `max_km` apart, in a straight line."""

    title: ClassVar[str] = "Close together"
    is_pairwise: ClassVar[bool] = True

    kind: Literal["near"] = "near"
    max_km: Annotated[
        float, Field(ge=0, le=FARTHEST_KM), RuleField("decimal", "Most km between any two", "2.5")
    ]

    @property
    def traits(self) -> Sequence[Trait]:
        return (PLACE,)

    def describe(self, scenario: Scenario) -> str:
        return f"Places are within {self.max_km:,g} km of each other{self.scope(scenario)}"

    def faults(self, conditions: Conditions, covered: Choices) -> Iterator[Breach]:
        for (one, here), (other, there) in combinations(_places(covered).items(), 2):
            if (km := km_between(here, there)) > self.max_km:
                first, second = (
                    f"{conditions.scenario.label(need)} at {place.name}"
                    for need, place in ((one, here), (other, there))
                )
                away = f"is {format_km(km)} from"
                yield Breach(
                    f"{first} {away} {second}",
                    (one, other),
                    {one: f"{away} {second}", other: f"{away} {first}"},
                )

    def limits(self, conditions: Conditions, covered: Options) -> Iterator[Constraint]:
        yield Deferred(partial(self._too_far, covered), list(covered.of_need.values()))

    def finding(self, conditions: Conditions, covered: Choices) -> str | None:
        distances = [km_between(*pair) for pair in combinations(_places(covered).values(), 2)]
        return f"the farthest two are {format_km(max(distances))} apart" if distances else None

    def adjustments(self) -> Sequence[Adjustment]:
        """In steps of 100 m."""
        most = int((FARTHEST_KM - self.max_km) * 10)
        return [Adjustment(most, lambda by: self.changed(max_km=round(self.max_km + by / 10, 9)))]

    def _too_far(self, covered: Options, shown: frozenset[int]) -> Iterator[AtMost]:
        """One row for a need's offers at one place, against all of another need's."""
        maps = [_Map(covered, need, shown) for need in covered.of_need]
        for ours, theirs in combinations(sorted(maps, key=lambda each: len(each.places)), 2):
            for here, options in list(ours.at.items()):
                close = theirs.within(here, self.max_km)
                if len(close) == len(theirs.shown):
                    continue
                # The need takes exactly one option, so either list says it all. The shorter is written.
                if 2 * len(close) < len(theirs.shown):
                    yield AtMost(dict.fromkeys(options, 1) | dict.fromkeys(close, -1), 0)
                else:
                    yield AtMost(dict.fromkeys([*options, *sorted(theirs.shown.difference(close))], 1), 1)
                if not close:
                    del ours.at[here]


class _Map:
    """Where one need's options are, from south to north."""

    def __init__(self, covered: Options, need: str, shown: frozenset[int]) -> None:
        self.shown = shown.intersection(covered.of_need[need])
        self.at: dict[Place, list[int]] = {}
        self._anywhere = []
        for option in sorted(self.shown):
            if (offer := covered.offers[option]) and offer.place:
                self.at.setdefault(offer.place, []).append(option)
            else:
                self._anywhere.append(option)
        self.places = sorted(self.at.items(), key=lambda pair: pair[0].lat)
        self._latitudes = [place.lat for place, _ in self.places]

    def within(self, here: Place, km: float) -> list[int]:
        reach = degrees(km / EARTH_RADIUS_KM) + 1e-9
        south, north = (bisect_left(self._latitudes, here.lat + side) for side in (-reach, reach))
        close = (options for there, options in self.places[south:north] if km_between(here, there) <= km)
        return [*self._anywhere, *chain.from_iterable(close)]


def _places(choices: Choices) -> dict[str, Place]:
    return {need: offer.place for need, offer in choices.items() if offer.place}
