"""The canvas's geometry: a box for each step, and a line for each edge that keeps clear of the boxes."""

import textwrap
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from providers.showcase.process.domain.graph import Edge, Step

CARD = (102, 38)  # Half the width and half the height.
SMALLER = {"start": (80, 20), "end": (80, 20), "decision": (90, 24)}
LETTERS_A_LINE = 24
SHORT_NAME = 17
HALF_LINE = 7
CLEARANCE = 18
MARGIN = 24
TOP = -72  # Room for the upper half of a step at y = 0.

Point = tuple[float, float]


class Box(NamedTuple):
    x: int
    y: int
    half_width: int
    half_height: int

    @classmethod
    def of(cls, step: Step) -> "Box":
        """A long name gets a full card, and more height for each further line."""
        lines = len(textwrap.wrap(step.name, LETTERS_A_LINE))
        is_card = step.capacity or step.owner or step.max_minutes or step.cost or len(step.name) > SHORT_NAME
        width, height = CARD if is_card else SMALLER.get(step.kind, CARD)
        return cls(step.x, step.y, width, height + HALF_LINE * max(0, lines - (1 if step.capacity else 2)))

    @property
    def top(self) -> int:
        return self.y - self.half_height

    @property
    def bottom(self) -> int:
        return self.y + self.half_height

    def side(self, direction: int) -> int:
        return self.x + direction * self.half_width

    def port(self, towards: float) -> float:
        """Lines that share the top or the bottom fan out along it."""
        return self.x + max(-self.half_width / 2, min((towards - self.x) / 4, self.half_width / 2))


class Line(NamedTuple):
    path: str
    middle: Point


class Drawing(NamedTuple):
    boxes: dict[str, Box]
    lines: dict[str, Line]
    half_width: int
    """The frame is centred on x = 0, so it grows to both sides and nothing jumps."""
    height: int
    top: int = TOP


def draw(steps: Iterable[Step], edges: Iterable[Edge]) -> Drawing:
    boxes = {step.id: Box.of(step) for step in steps}
    every = list(boxes.values())
    lines = {edge.id: _line(boxes[edge.source], boxes[edge.target], every) for edge in edges}
    reach = [abs(box.x) + box.half_width for box in every] + [abs(line.middle[0]) for line in lines.values()]
    bottom = max((box.bottom for box in every), default=0)
    return Drawing(boxes, lines, round(max([160, *reach])) + MARGIN, bottom + MARGIN - TOP)


def _line(source: Box, target: Box, boxes: Sequence[Box]) -> Line:
    if target.top - source.bottom >= CLEARANCE:
        return _downward(source, target, boxes)
    if abs(target.x - source.x) > source.half_width + target.half_width + CLEARANCE:
        return _sideways(source, target)
    return _looping(source, target, boxes)


def _downward(source: Box, target: Box, boxes: Sequence[Box]) -> Line:
    between = [box for box in boxes if box.top > source.bottom and box.bottom < target.top]
    left, right = sorted((source.x, target.x))
    if all(box.side(1) < left or box.side(-1) > right for box in between):
        start, end = (source.port(target.x), source.bottom), (target.port(source.x), target.top)
        return Line(f"M{_at(start)}{_swerve(start, end)}", _halfway(start, end))
    lanes = [left, right, *(box.side(way) + way * 2 * CLEARANCE for box in between for way in (-1, 1))]
    lanes.sort(key=lambda x: abs(x - left) + abs(x - right))
    lane = next(x for x in lanes if all(abs(x - box.x) >= box.half_width + CLEARANCE for box in between))
    start, end = (source.port(lane), source.bottom), (target.port(lane), target.top)
    enter, leave = (lane, min(box.top for box in between)), (lane, max(box.bottom for box in between))
    path = f"M{_at(start)}{_swerve(start, enter)}L{_at(leave)}{_swerve(leave, end)}"
    return Line(path, _halfway(enter, leave))


def _sideways(source: Box, target: Box) -> Line:
    way = 1 if target.x > source.x else -1
    # Offset by direction, so that an edge and its reverse do not lie on each other.
    start, end = (source.side(way), source.y - 6 * way), (target.side(-way), target.y - 6 * way)
    middle = _halfway(start, end)
    return Line(f"M{_at(start)}C{_at((middle[0], start[1]), (middle[0], end[1]), end)}", middle)


def _looping(source: Box, target: Box, boxes: Sequence[Box]) -> Line:
    """Out of one side, past everything in between, and in at the same side. Longer loops swing wider."""
    low, high = sorted((source.y, target.y))
    passed = [box for box in boxes if low <= box.y <= high]
    outermost = {way: way * max(way * box.side(way) for box in passed) for way in (1, -1)}
    way = min(outermost, key=lambda way: abs(outermost[way] - source.x))
    lane = outermost[way] + way * (30 + min(high - low, 1000) / 20)
    bend = min(20, (high - low) / 2) * (1 if target.y > source.y else -1)
    corner = lane - way * abs(bend)
    path = (
        f"M{_at((source.side(way), source.y))}H{corner:g}Q{_at((lane, source.y), (lane, source.y + bend))}"
        f"V{target.y - bend:g}Q{_at((lane, target.y), (corner, target.y))}H{target.side(way)}"
    )
    return Line(path, (lane, (low + high) / 2))


def _swerve(start: Point, end: Point) -> str:
    pull = (end[1] - start[1]) * 0.7
    return f"C{_at((start[0], start[1] + pull), (end[0], end[1] - pull), end)}"


def _halfway(start: Point, end: Point) -> Point:
    return (start[0] + end[0]) / 2, (start[1] + end[1]) / 2


def _at(*points: Point) -> str:
    return " ".join(f"{x:g},{y:g}" for x, y in points)
