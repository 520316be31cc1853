"""The lesson as a staff with tablature, written as MEI and engraved by Verovio."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from importlib.resources import files
from itertools import groupby
from typing import NamedTuple

from flask import render_template
from markupsafe import Markup

from providers.showcase.practice.domain import guitar, harmonica
from providers.showcase.practice.domain.lesson import Lesson, Note
from providers.showcase.practice.domain.room import Settings
from providers.showcase.practice.domain.theory import Spelt, signature, spell

BARS_A_LINE = 4
# A duration in beats, as MEI's note value and its dots.
_VALUES = {0.5: (8, 0), 1: (4, 0), 1.5: (4, 1), 2: (2, 0), 3: (2, 1)}
_OPTIONS = {
    "breaks": "encoded",
    "pageWidth": 2300,
    "adjustPageHeight": True,
    "pageHeight": 60_000,
    "svgViewBox": True,
    "header": "none",
    "footer": "none",
    "minLastJustification": 0,
    "smuflTextFont": "none",
    "xmlIdChecksum": True,
}


class Engraved(NamedTuple):
    id: str
    value: int
    dots: int
    spelt: Spelt
    shows_accidental: bool
    fingering: guitar.Fingering
    hole: str


def mei_of(settings: Settings) -> str:
    lesson = settings.practice.lesson
    bars = [
        list(_bar(lesson, list(notes), settings))
        for _, notes in groupby(lesson.melody, lambda note: note.bar)
    ]
    return render_template(
        "practice/score.xml",
        bars=bars,
        chords=lesson.chords,
        sharps=sum(signature(lesson.key).values()),
        strings=[spell(pitch, "C") for pitch in guitar.OPEN_STRINGS[settings.guitar.tuning]],
        BARS_A_LINE=BARS_A_LINE,
    )


def _bar(lesson: Lesson, notes: Sequence[Note], settings: Settings) -> Iterator[Engraved]:
    """An accidental lasts to the end of its bar, on its own line or space."""
    in_key, altered = signature(lesson.key), dict[tuple[str, int], int]()
    for note in notes:
        spelt, way = spell(note.pitch, lesson.key), harmonica.way_to(note.pitch, settings.harmonica.key)
        differs = altered.get((spelt.letter, spelt.octave), in_key[spelt.letter]) != spelt.sharps
        altered[spelt.letter, spelt.octave] = spelt.sharps
        fingering = guitar.fingering(note.pitch, settings.guitar.tuning, settings.guitar.position)
        hole = way.tab if way.is_within(settings.harmonica.bends) else f"({way.tab})"
        yield Engraved(note.id, *_VALUES[note.duration], spelt, differs, fingering, hole)


@lru_cache(maxsize=16)
def engraved(mei: str) -> Markup:
    import verovio  # Only a visitor to the room should pay for loading it.

    toolkit = verovio.toolkit(False)
    toolkit.setResourcePath(
        str(files("verovio") / "data")
    )  # Its default is set only on the importing thread.
    toolkit.setOptions(_OPTIONS)
    toolkit.loadData(mei)
    # The page's policy allows no inline style sheet, so room.css has those rules.
    return Markup(re.sub(r"<style.*?</style>", "", toolkit.renderToSVG(), flags=re.DOTALL))
