"""What the page shows, as every tool returns it."""

from collections.abc import Callable
from itertools import groupby

from providers.showcase.practice.domain import guitar, harmonica
from providers.showcase.practice.domain.lesson import Lesson, Note
from providers.showcase.practice.domain.room import Settings
from providers.showcase.practice.domain.theory import Key, Shape, pitch_classes, spell
from shared.models import Json
from shared.words import counted


def report(settings: Settings) -> Json:
    harp, lesson = settings.harmonica, settings.practice.lesson
    harp_plays_in = harmonica.plays_in(harp.key, harp.position)
    shown = settings.as_json()
    shown["guitar"]["notes"] = _names(settings.guitar.key, settings.guitar.shape)
    shown["harmonica"] |= {
        "plays_in": harp_plays_in,
        "notes": _names(harp_plays_in, harmonica.SCALES[harp.position - 1]),
    }
    shown["practice"] |= {
        "chords": " ".join(chord.name for chord in lesson.chords),
        "notes": _by_bar(lesson, lambda note: "{0.name}{0.octave}".format(spell(note.pitch, lesson.key))),
    }
    return shown | ({"advice": advice} if (advice := advice_on(settings)) else {})


def advice_on(settings: Settings) -> list[str]:
    """Where the lesson asks more than the instruments, as they are set, can give."""
    lesson, hand, harp = settings.practice.lesson, settings.guitar, settings.harmonica
    frets = (guitar.fingering(note.pitch, hand.tuning, hand.position).fret for note in lesson.melody)
    advice = []
    if far := sum(guitar.stretch(fret, hand.position) > 1 for fret in frets):
        advice.append(f"Guitar: the hand leaves fret {hand.position} for {counted(far, 'note')}.")
    if hard := sum(
        not harmonica.way_to(note.pitch, harp.key).is_within(harp.bends) for note in lesson.melody
    ):
        technique = "a bend or an overblow" if harp.bends == "none" else "an overblow"
        advice.append(
            f"Harmonica in {harp.key}: {counted(hard, 'note')} of the lesson would take {technique}."
        )
    if (fitting := harmonica.harmonica_for(lesson.key, harp.position)) != harp.key:
        advice.append(f"Position {harp.position} in {lesson.key} is played on a harmonica in {fitting}.")
    return advice


def _names(key: Key, shape: Shape) -> str:
    return " ".join(spell(pitch, key).name for pitch in pitch_classes(key, shape))


def _by_bar(lesson: Lesson, written: Callable[[Note], str]) -> str:
    return " | ".join(
        " ".join(map(written, notes)) for _, notes in groupby(lesson.melody, lambda note: note.bar)
    )
