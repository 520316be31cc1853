"""The plan on a calendar: a lane for each need, with clashes and what a proposal moves."""

from collections import defaultdict
from itertools import islice
from typing import NamedTuple
from zoneinfo import ZoneInfo

from coordinator.domain.rules import NoOverlap, Order
from coordinator.web.pages.axis import Axis, Span
from coordinator.web.pages.itinerary import Entry
from coordinator.web.pages.scene import Scene
from shared.offers import Offer

MOST_CLASHES_PER_RULE = 100


class Stretch(NamedTuple):
    left: float
    width: float


class Lane(NamedTuple):
    entry: Entry
    block: Stretch | None
    before: Stretch | None
    """Where it lies now, if the proposal moves it."""
    clashes: list[Stretch]


class Calendar(NamedTuple):
    axis: Axis
    lanes: list[Lane]


def calendar(scene: Scene, entries: list[Entry]) -> Calendar | None:
    spans = {need: span for need, offer in scene.choices.items() if (span := _span(offer))}
    moved = {
        need: span
        for need, offer in scene.current.items()
        if (span := _span(offer)) and span != spans.get(need)
    }
    if not spans and not moved:
        return None
    axis = Axis([*spans.values(), *moved.values()], ZoneInfo(scene.state.scenario.timezone))

    def stretch(span: Span) -> Stretch:
        left, right = map(axis.place, span)
        return Stretch(left, round(right - left, 2))

    clashes = _clashes(scene, spans)
    lanes = [
        Lane(
            entry,
            stretch(spans[need]) if need in spans else None,
            stretch(moved[need]) if need in moved else None,
            [stretch(span) for span in clashes[need]],
        )
        for entry in entries
        if (need := entry.need.id) in spans or need in moved or entry.is_gap
    ]
    return Calendar(axis, lanes)


def _span(offer: Offer) -> Span | None:
    return (offer.start, offer.end) if offer.start and offer.end else None


def _clashes(scene: Scene, spans: dict[str, Span]) -> dict[str, list[Span]]:
    """For each need, the time that it shares with another, or the gap between them that is at fault."""
    found = defaultdict(list)
    for rule in scene.problem.rules:
        if isinstance(rule, NoOverlap | Order):
            for breach in islice(rule.breaches(scene.problem, scene.choices), MOST_CLASHES_PER_RULE):
                starts, ends = zip(*(spans[need] for need in breach.needs), strict=True)
                early, late = sorted((max(starts), min(ends)))
                for need in breach.needs:
                    found[need].append((early, late))
    return found
