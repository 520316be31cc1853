"""The plan on a calendar: where each offer lies, and where two clash."""

from collections import defaultdict
from itertools import islice
from typing import NamedTuple
from zoneinfo import ZoneInfo

from coordinator.domain.rules import NoOverlap, Order
from coordinator.ui.web.pages.axis import Axis, Span
from coordinator.ui.web.pages.itinerary import Entry
from coordinator.ui.web.pages.scene import Scene
from shared.protocol.offers import Offer

MOST_CLASHES_PER_RULE = 100


class Stretch(NamedTuple):
    left: float
    width: float


class Calendar(NamedTuple):
    axis: Axis
    clashes: dict[str, list[Span]]
    caption: str

    def stretch(self, span: Span) -> Stretch:
        left, right = map(self.axis.place, span)
        return Stretch(left, round(abs(right - left), 2))

    def block(self, offer: Offer | None) -> Stretch | None:
        span = _span(offer) if offer else None
        return self.stretch(span) if span else None


def calendar(scene: Scene, entries: list[Entry]) -> Calendar | None:
    offers = (offer for entry in entries for line in entry.lines for offer in (line.offer, line.was))
    drawn = [span for offer in offers if offer and (span := _span(offer))]
    if not drawn:
        return None
    zone = ZoneInfo(scene.state.scenario.timezone)
    years = sorted({moment.astimezone(zone).year for span in drawn for moment in span})
    period = f"{years[0]}–{years[-1]}" if years[1:] else str(years[0])
    chosen = {need: span for need, offer in scene.choices.items() if (span := _span(offer))}
    caption = f"{period} · times in {zone.key.replace('_', ' ')}"
    return Calendar(Axis(drawn, zone), _clashes(scene, chosen), caption)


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
