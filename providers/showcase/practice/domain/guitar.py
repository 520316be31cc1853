"""Where a pitch lies on a guitar."""

from typing import Literal, NamedTuple

Tuning = Literal["standard", "drop_d", "dadgad", "open_g", "open_d", "half_step_down"]
# From string 1, the thinnest, to string 6.
OPEN_STRINGS: dict[Tuning, tuple[int, ...]] = {
    "standard": (64, 59, 55, 50, 45, 40),
    "drop_d": (64, 59, 55, 50, 45, 38),
    "dadgad": (62, 57, 55, 50, 45, 38),
    "open_g": (62, 59, 55, 50, 43, 38),
    "open_d": (62, 57, 54, 50, 45, 38),
    "half_step_down": (63, 58, 54, 49, 44, 39),
}
FRETS = 19
REACH = 4
"""Frets that the hand covers above its position."""


class Fingering(NamedTuple):
    string: int
    fret: int


def stretch(fret: int, position: int) -> int:
    """How many frets the hand has to leave its position by."""
    return max(position - fret, fret - position - REACH, 0)


def fingering(pitch: int, tuning: Tuning, position: int) -> Fingering:
    places = (Fingering(string, pitch - open_) for string, open_ in enumerate(OPEN_STRINGS[tuning], 1))
    return min(
        (each for each in places if 0 <= each.fret <= FRETS), key=lambda each: stretch(each.fret, position)
    )
