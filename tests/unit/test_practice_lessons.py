"""Each way of writing a lesson is read back into pitches, by rules written out again here."""

import re
from typing import get_args

import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st

from providers.showcase.practice import create_app
from providers.showcase.practice.domain import harmonica
from providers.showcase.practice.domain.guitar import Tuning
from providers.showcase.practice.domain.lesson import Style, lesson_of
from providers.showcase.practice.domain.room import Guitar, Harmonica, Practice, Settings
from providers.showcase.practice.domain.theory import KEYS
from providers.showcase.practice.web.engraving import mei_of
from tests.support.signer import site_config

pytestmark = pytest.mark.filterwarnings("ignore::bs4.XMLParsedAsHTMLWarning")

NATURALS = {"c": 0, "d": 2, "e": 4, "f": 5, "g": 7, "a": 9, "b": 11}
ACCIDENTALS = {"f": -1, "n": 0, "s": 1}
C_HARMONICA = {"": (60, 64, 67, 72, 76, 79, 84, 88, 91, 96), "-": (62, 67, 71, 74, 77, 81, 83, 86, 89, 93)}
FROM_LOWEST = ["G", "Ab", "A", "Bb", "B", "C", "Db", "D", "Eb", "E", "F", "F#"]

keys = st.sampled_from(KEYS)
rooms = st.builds(
    Settings,
    guitar=st.builds(Guitar, tuning=st.sampled_from(get_args(Tuning)), position=st.integers(0, 15)),
    harmonica=st.builds(Harmonica, key=keys, bends=st.sampled_from(harmonica.LEVELS)),
    practice=st.builds(
        Practice,
        seed=st.integers(0, 999_999),
        key=keys,
        style=st.sampled_from(get_args(Style)),
        bars=st.integers(4, 32),
    ),
)


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    return create_app(site_config(tmp_path_factory.mktemp("room"), "practice"))


def pitch_of(element, sharps):
    return 12 * (int(element["oct"]) + 1) + NATURALS[element["pname"]] + sharps


def read_staff(score):
    """As a player would: by the key signature and the accidentals that are printed."""
    signature = score.find("staffdef")["keysig"]
    order, by = ("fcgdaeb", 1) if signature.endswith("s") else ("beadgcf", -1)
    in_key = dict.fromkeys(order[: int(signature[0])], by)
    for bar in score.find_all("staff", n="1"):
        printed = {}
        for note in bar.find_all("note"):
            line = note["pname"], note["oct"]
            if note.has_attr("accid"):
                printed[line] = ACCIDENTALS[note["accid"]]
            yield pitch_of(note, printed.get(line, in_key.get(note["pname"], 0)))


def read_tablature(score):
    strings = {each["n"]: pitch_of(each, ACCIDENTALS[each["accid"]]) for each in score.find_all("course")}
    return [strings[each["tab.course"]] + int(each["tab.fret"]) for each in score.select("tabgrp note")]


def read_hole(text, key):
    breath, hole, bends, over = re.fullmatch(r"\(?(-?)(\d+)('*)(o?)\)?", text).groups()
    other = "" if breath else "-"
    on_a_c = (
        C_HARMONICA[other][int(hole) - 1] + 1 if over else C_HARMONICA[breath][int(hole) - 1] - len(bends)
    )
    return on_a_c + FROM_LOWEST.index(key) - FROM_LOWEST.index("C")


@settings(max_examples=60)
@given(rooms)
def test_staff_tablature_and_holes_all_give_the_stored_pitches(app, room):
    with app.test_request_context():
        score = BeautifulSoup(mei_of(room), "html.parser")
    pitches = [note.pitch for note in room.practice.lesson.melody]
    assert list(read_staff(score)) == pitches
    assert read_tablature(score) == pitches
    assert [read_hole(each.text, room.harmonica.key) for each in score.find_all("syl")] == pitches
    for bar in score.find_all("staff", n="1"):
        assert sum(4 / int(note["dur"]) * (1 + int(note["dots"]) / 2) for note in bar.find_all("note")) == 4


@given(rooms)
def test_a_melody_fills_its_bars_and_ends_on_the_tonic(room):
    practice, melody = room.practice, room.practice.lesson.melody
    assert [note.beat for note in melody] == [0, *(note.beat + note.duration for note in melody[:-1])]
    assert melody[-1].beat + melody[-1].duration == 4 * practice.bars
    assert melody[-1].pitch % 12 == KEYS.index(practice.key)
    assert lesson_of.__wrapped__(practice.seed, practice.key, practice.style, practice.bars).melody == melody


def test_a_harmonica_has_the_bends_and_overblows_of_a_real_one():
    ways = harmonica.ways("C")
    assert (
        " ".join(way.tab for way in ways if way.bend > 0)
        == "-1' -2' -2'' -3' -3'' -3''' -4' -6' 8' 9' 10' 10''"
    )
    assert " ".join(way.tab for way in ways if way.bend < 0) == "1o 4o 5o 6o -7o -9o -10o"
