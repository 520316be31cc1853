"""The fretboard and the harmonica chart, as rows of cells."""

from typing import NamedTuple

from providers.showcase.practice.domain import guitar, harmonica
from providers.showcase.practice.domain.room import Guitar, Harmonica
from providers.showcase.practice.domain.theory import Key, Shape, pitch_classes, spell

HOLES = range(1, 11)


class Cell(NamedTuple):
    name: str
    role: str
    """`root`, `member` of the scale or chord, or `other`."""


def fretboard(setting: Guitar) -> list[list[Cell]]:
    return [
        [_cell(open_ + fret, setting.key, setting.shape) for fret in range(guitar.FRETS + 1)]
        for open_ in guitar.OPEN_STRINGS[setting.tuning]
    ]


def harmonica_chart(setting: Harmonica) -> dict[str, dict[int, Cell]]:
    """Blown notes above drawn ones, with each bend further from the middle than the last."""
    key, scale = harmonica.plays_in(setting.key, setting.position), harmonica.SCALES[setting.position - 1]

    def height(way: harmonica.Way) -> int:
        return (1 if way.breath == "draw" else -1) * (1 + way.bend % 5)

    rows: dict[str, dict[int, Cell]] = {}
    for way in sorted(
        (each for each in harmonica.ways(setting.key) if each.is_within(setting.bends)), key=height
    ):
        label = (
            f"Over{way.breath}"
            if way.bend < 0
            else way.breath.capitalize() + f", bent {way.bend}" * bool(way.bend)
        )
        rows.setdefault(label, {})[way.hole] = _cell(way.pitch, key, scale)
    return rows


def _cell(pitch: int, key: Key, shape: Shape) -> Cell:
    root, *others = pitch_classes(key, shape)
    return Cell(
        spell(pitch, key).name,
        "root" if pitch % 12 == root else "member" if pitch % 12 in others else "other",
    )
