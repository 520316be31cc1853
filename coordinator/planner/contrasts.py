"""The ways in which two offers for one need differ enough for a person to care."""

import re
from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple
from zoneinfo import ZoneInfo

from coordinator.domain.problem import Problem
from coordinator.domain.traits import tag_values
from shared.protocol.offers import Offer

HOURS_APART = 3


class Contrast(NamedTuple):
    kind: Literal["day", "provider", "tag", "hour", "offer"]
    holds: Callable[[Offer, Offer], bool]
    tag: str = ""


def contrasts(problem: Problem, need: str) -> Iterator[Contrast]:
    """The most telling come first."""
    zone = ZoneInfo(problem.scenario.timezone)

    def other_day(one: Offer, other: Offer) -> bool:
        if not (one.start and other.start):
            return False
        return one.start.astimezone(zone).date() != other.start.astimezone(zone).date()

    def other_hour(one: Offer, other: Offer) -> bool:
        if not (one.start and other.start):
            return False
        hours = (one.start - other.start).total_seconds() / 3600 % 24
        return HOURS_APART <= hours <= 24 - HOURS_APART

    yield Contrast("day", other_day)
    yield Contrast("provider", lambda one, other: one.provider != other.provider)
    yield from map(_by_tag, sorted({tag.casefold() for offer in problem.offers[need] for tag in offer.tags}))
    yield Contrast("hour", other_hour)
    yield Contrast("offer", lambda one, other: _name(one) != _name(other))


def _by_tag(tag: str) -> Contrast:
    def holds(one: Offer, other: Offer) -> bool:
        ours = tag_values(one, tag).keys()
        return bool(ours) and ours.isdisjoint(tag_values(other, tag))

    return Contrast("tag", holds, tag)


def _name(offer: Offer) -> str:
    """“Slot 10:00” and “Slot 10:30” are the same thing."""
    return re.sub(r"[\W\d]", "", offer.title).casefold()
