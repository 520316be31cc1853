"""Keys, scales, chords and the names of notes. A pitch is a MIDI number: 60 is middle C."""

from typing import Literal, NamedTuple, get_args

Key = Literal["C", "Db", "D", "Eb", "E", "F", "F#", "G", "Ab", "A", "Bb", "B"]
KEYS: tuple[Key, ...] = get_args(Key)
Shape = Literal[
    "major_scale",
    "minor_scale",
    "major_pentatonic",
    "minor_pentatonic",
    "blues_scale",
    "dorian",
    "mixolydian",
    "major_chord",
    "minor_chord",
    "dominant_7_chord",
    "major_7_chord",
    "minor_7_chord",
]
INTERVALS: dict[Shape, tuple[int, ...]] = {
    "major_scale": (0, 2, 4, 5, 7, 9, 11),
    "minor_scale": (0, 2, 3, 5, 7, 8, 10),
    "major_pentatonic": (0, 2, 4, 7, 9),
    "minor_pentatonic": (0, 3, 5, 7, 10),
    "blues_scale": (0, 3, 5, 6, 7, 10),
    "dorian": (0, 2, 3, 5, 7, 9, 10),
    "mixolydian": (0, 2, 4, 5, 7, 9, 10),
    "major_chord": (0, 4, 7),
    "minor_chord": (0, 3, 7),
    "dominant_7_chord": (0, 4, 7, 10),
    "major_7_chord": (0, 4, 7, 11),
    "minor_7_chord": (0, 3, 7, 10),
}
LETTERS = "CDEFGAB"
# How many letters above the tonic each semitone is written. The blue notes are flats.
_LETTERS_UP = (0, 1, 1, 2, 2, 3, 4, 4, 5, 5, 6, 6)


class Spelt(NamedTuple):
    letter: str
    sharps: int
    """-1 for a flat."""
    octave: int

    @property
    def name(self) -> str:
        return self.letter + ("b", "", "#")[self.sharps + 1]


def pitch_class(key: Key) -> int:
    return KEYS.index(key)


def pitch_classes(key: Key, shape: Shape) -> list[int]:
    return [(pitch_class(key) + interval) % 12 for interval in INTERVALS[shape]]


def spell(pitch: int, key: Key) -> Spelt:
    """As that degree of the key is written, but never with a double flat."""
    index = (LETTERS.index(key[0]) + _LETTERS_UP[(pitch - pitch_class(key)) % 12]) % 7
    if _sharps(pitch, index) < -1:
        index -= 1
    sharps = _sharps(pitch, index)
    return Spelt(LETTERS[index], sharps, (pitch - sharps) // 12 - 1)


def _sharps(pitch: int, letter: int) -> int:
    return (pitch - INTERVALS["major_scale"][letter] + 6) % 12 - 6


def signature(key: Key) -> dict[str, int]:
    """The sharps or flats on each letter in the major key."""
    return {
        note.letter: note.sharps
        for note in (spell(pitch, key) for pitch in pitch_classes(key, "major_scale"))
    }
