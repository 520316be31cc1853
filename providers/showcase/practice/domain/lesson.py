"""A lesson is a pure function of seed, key, style and number of bars."""

from collections.abc import Sequence
from functools import lru_cache
from random import Random
from typing import Literal, NamedTuple, TypeVar

from providers.showcase.practice.domain.theory import INTERVALS, Key, Shape, pitch_class, pitch_classes, spell

T = TypeVar("T")
Style = Literal["blues", "folk", "pop", "rock"]

BEATS = 4
# Every diatonic harmonica reaches these pitches, and so does a guitar in each tuning.
PITCHES = range(66, 82)
WIDEST_LEAP = 5

_SCALES: dict[Style, Shape] = {
    "blues": "blues_scale",
    "folk": "major_pentatonic",
    "pop": "major_scale",
    "rock": "minor_pentatonic",
}
_SUFFIXES: dict[Shape, str] = {"major_chord": "", "minor_chord": "m", "dominant_7_chord": "7"}
# Each chord is its root, in semitones above the tonic, and its shape.
_PROGRESSIONS: dict[Style, Sequence[tuple[int, Shape]]] = {
    "blues": [(root, "dominant_7_chord") for root in (0, 0, 0, 0, 5, 5, 0, 0, 7, 5, 0, 7)],
    "folk": [(root, "major_chord") for root in (0, 0, 5, 0, 0, 5, 7, 0)],
    "pop": [(0, "major_chord"), (7, "major_chord"), (9, "minor_chord"), (5, "major_chord")],
    "rock": [(0, "minor_chord"), (10, "major_chord"), (3, "major_chord"), (10, "major_chord")],
}
_EIGHT_BAR_BLUES: Sequence[tuple[int, Shape]] = [
    (root, "dominant_7_chord") for root in (0, 7, 5, 5, 0, 7, 0, 0)
]
_RHYTHMS = (
    (1, 1, 1, 1),
    (1, 0.5, 0.5, 1, 1),
    (0.5, 0.5, 1, 2),
    (1.5, 0.5, 1, 1),
    (1, 1, 0.5, 0.5, 1),
    (0.5, 0.5, 0.5, 0.5, 1, 1),
)
_PHRASE_ENDINGS = ((1, 1, 2), (1, 3), (2, 2))


class Note(NamedTuple):
    """All that is stored of the melody. Fret, hole, staff and tablature are derived from it."""

    id: str
    beat: float
    """Quarter notes from the start."""
    duration: float
    pitch: int

    @property
    def bar(self) -> int:
        return int(self.beat // BEATS) + 1


class Chord(NamedTuple):
    name: str
    pitches: tuple[int, ...]


class Lesson(NamedTuple):
    key: Key
    melody: tuple[Note, ...]
    chords: tuple[Chord, ...]
    """One for each bar."""


@lru_cache(maxsize=64)
def lesson_of(seed: int, key: Key, style: Style, bars: int) -> Lesson:
    dice = Random(f"{seed}:{style}")
    chords = _chords(key, style, bars)
    scale = [pitch for pitch in PITCHES if pitch % 12 in pitch_classes(key, _SCALES[style])]
    motif = _pick(dice, _RHYTHMS)
    melody: list[Note] = []
    for bar, chord in enumerate(chords):
        ends_a_phrase = bar % 4 == 3 or bar == bars - 1
        rhythm = (
            _pick(dice, _PHRASE_ENDINGS) if ends_a_phrase else _pick(dice, _RHYTHMS) if bar % 2 else motif
        )
        beat = float(bar * BEATS)
        for duration in rhythm:
            pitch = _next_pitch(
                dice, scale, chord if beat % 2 == 0 else None, melody[-1].pitch if melody else None
            )
            melody.append(Note(f"n{len(melody) + 1}", beat, duration, pitch))
            beat += duration
    tonics = (pitch for pitch in scale if pitch % 12 == pitch_class(key))
    melody[-1] = melody[-1]._replace(pitch=min(tonics, key=lambda pitch: abs(pitch - melody[-2].pitch)))
    return Lesson(key, tuple(melody), chords)


def _chords(key: Key, style: Style, bars: int) -> tuple[Chord, ...]:
    form = _EIGHT_BAR_BLUES if (style, bars) == ("blues", 8) else _PROGRESSIONS[style]
    chords = []
    for bar in range(bars):
        interval, shape = form[0 if bar == bars - 1 else bar % len(form)]
        root = 48 + (pitch_class(key) + interval) % 12
        name = spell(root, key).name + _SUFFIXES[shape]
        chords.append(Chord(name, tuple(root + above for above in INTERVALS[shape])))
    return tuple(chords)


def _next_pitch(dice: Random, scale: list[int], chord: Chord | None, last: int | None) -> int:
    """Near the last note, and on a strong beat one of the chord's if any is near."""
    near = [pitch for pitch in scale if last is None or 0 < abs(pitch - last) <= WIDEST_LEAP]
    in_chord = {pitch % 12 for pitch in chord.pitches} if chord else set()
    return _pick(dice, [pitch for pitch in near if pitch % 12 in in_chord] or near)


def _pick(dice: Random, among: Sequence[T]) -> T:
    # Python promises the same numbers in every version only of `random()` itself.
    return among[int(dice.random() * len(among))]
