"""The plan on a calendar: a lane for each need, with clashes and what a proposal moves."""

from collections import defaultdict
from itertools import islice
from typing import NamedTuple
from zoneinfo import ZoneInfo

from coordinator.domain.rules import NoOverlap, Order
from coordinator.ui.web.pages.axis import LONGEST_VISIT, Axis, Span
from coordinator.ui.web.pages.itinerary import Entry
from coordinator.ui.web.pages.scene import Scene
from shared.protocol.offers import Offer
from shared.times import format_day

MOST_CLASHES_PER_RULE = 100


class Stretch(NamedTuple):
    left: float
    width: float


class Lane(NamedTuple):
    entry: Entry
    when: str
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
        return Stretch(left, round(abs(right - left), 2))

    clashes = _clashes(scene, spans)
    lanes = [
        Lane(
            entry,
            _when(scene, entry.offer) if entry.offer else "",
            stretch(spans[need]) if need in spans else None,
            stretch(moved[need]) if need in moved else None,
            [stretch(span) for span in clashes[need]],
        )
        for entry in entries
        if (need := entry.need.id) in spans or need in moved or entry.is_gap
    ]
    return Calendar(axis, lanes)


def _when(scene: Scene, offer: Offer) -> str:
    """Days are enough for what is long; the itinerary has the hours."""
    span = _span(offer)
    if span is None or span[1] - span[0] <= LONGEST_VISIT:
        return scene.when(offer)
    zone = ZoneInfo(offer.zone or scene.state.scenario.timezone)
    return " – ".join(format_day(moment.astimezone(zone)) for moment in span)


def _span(offer: Offer) -> Span | None:
    return (offer.start, offer.end) if offer.start and offer.end else None


def _clashes(scene: Scene, spans: dict[str, Span]) -> dict[str, list[Span]]:
    """For each need, the time that it shares with another, or by which the two miss their order."""
    found = defaultdict(list)
    for rule in scene.problem.rules:
        if isinstance(rule, NoOverlap | Order):
            for breach in islice(rule.breaches(scene.problem, scene.choices), MOST_CLASHES_PER_RULE):
                (_, first_ends), (then_starts, then_ends) = (spans[need] for need in breach.needs)
                until = first_ends if isinstance(rule, Order) else min(first_ends, then_ends)
                early, late = sorted((then_starts, until))
                for need in breach.needs:
                    found[need].append((early, late))
    return found
