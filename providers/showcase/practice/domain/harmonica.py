"""Where a pitch lies on a ten-hole diatonic harmonica in Richter tuning."""

from functools import cache
from typing import Literal, NamedTuple

from providers.showcase.practice.domain.theory import KEYS, Key, Shape, pitch_class

Bends = Literal["none", "bends", "overblows"]
"""What the player can do. Each level includes those before it."""
LEVELS: tuple[Bends, ...] = ("none", "bends", "overblows")

# Semitones above hole 1 blown.
_BLOW = (0, 4, 7, 12, 16, 19, 24, 28, 31, 36)
_DRAW = (2, 7, 11, 14, 17, 21, 23, 26, 29, 33)
# Harmonicas run from G, the lowest, up to F#.
_LOWEST = 55
# Each position is a fifth above the one before, and has its own usual scale.
SCALES: tuple[Shape, ...] = ("major_scale", "blues_scale", "dorian", "minor_scale", "minor_pentatonic")


class Way(NamedTuple):
    """One way to sound a pitch."""

    hole: int
    breath: Literal["blow", "draw"]
    bend: int
    """Semitones down; -1 for an overblow or overdraw."""
    pitch: int

    @property
    def level(self) -> Bends:
        return "overblows" if self.bend < 0 else "bends" if self.bend else "none"

    @property
    def tab(self) -> str:
        """`4` is blown and `-4` drawn; each `'` bends a semitone, and `o` marks an overblow or overdraw."""
        return f"{'-' if self.breath == 'draw' else ''}{self.hole}" + (
            "o" if self.bend < 0 else "'" * self.bend
        )

    def is_within(self, bends: Bends) -> bool:
        return LEVELS.index(self.level) <= LEVELS.index(bends)


@cache
def ways(key: Key) -> tuple[Way, ...]:
    """A hole's higher reed bends down to just above its lower one; the lower reed overblows just past it."""
    root = _LOWEST + (pitch_class(key) - _LOWEST) % 12
    found = []
    for hole, (blow, draw) in enumerate(zip(_BLOW, _DRAW, strict=True), 1):
        low, high = sorted(
            (Way(hole, "blow", 0, root + blow), Way(hole, "draw", 0, root + draw)), key=lambda way: way.pitch
        )
        found += [low, high]
        found += [
            high._replace(bend=down, pitch=high.pitch - down) for down in range(1, high.pitch - low.pitch)
        ]
        found.append(low._replace(bend=-1, pitch=high.pitch + 1))
    easier = {way.pitch for way in found if way.bend >= 0}
    return tuple(way for way in found if way.bend >= 0 or way.pitch not in easier)


def way_to(pitch: int, key: Key) -> Way:
    return next(way for way in ways(key) if way.pitch == pitch)


def plays_in(key: Key, position: int) -> Key:
    return KEYS[(pitch_class(key) + 7 * (position - 1)) % 12]


def harmonica_for(key: Key, position: int) -> Key:
    return KEYS[(pitch_class(key) - 7 * (position - 1)) % 12]
