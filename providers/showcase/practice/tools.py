"""The twelve tools. Each sets, so a repeat is harmless. None makes a sound: only the person's click does."""

from pydantic import Field

from providers.showcase.practice.domain.guitar import Tuning
from providers.showcase.practice.domain.harmonica import Bends
from providers.showcase.practice.domain.lesson import Style
from providers.showcase.practice.domain.room import (
    Bar,
    Bars,
    Fret,
    Position,
    Room,
    Seed,
    Settings,
    SettingsChanged,
    Tab,
    Tempo,
    differences,
    in_words,
)
from providers.showcase.practice.domain.theory import Key, Shape
from providers.showcase.practice.report import report
from shared.journal.events import Event
from shared.models import Json
from shared.refusal import Refusal
from shared.tools.dispatch import Call, Write
from shared.tools.envelope import Reply
from shared.tools.registry import Toolset

RoomCall = Call[Room, None]
TOOLS = Toolset[RoomCall]()


def _set(call: RoomCall, wanted: Json) -> Reply:
    changed: Json = {}
    by_person: Json = {}

    def decide(state: Room) -> list[Event]:
        nonlocal changed, by_person
        changed = differences(state.settings, wanted)
        by_person = state.persons_changes if call.caller.actor == "agent" else {}
        return [SettingsChanged(values=changed)] if changed or by_person else []

    data = report(call.change(decide).settings)
    summary = f"Set {in_words(changed)}." if changed else "Nothing needed changing."
    if "practice.loop" in changed.keys() - wanted.keys():
        summary += " The loop went past the lesson's new end."
    if stands := {path: value for path, value in by_person.items() if path not in changed}:
        summary += f" Since your last call, the person had set {in_words(stands)}, which stays."
    if replaced := {path: value for path, value in by_person.items() if path in changed}:
        summary += f" This replaced the person's own change ({in_words(replaced)}): tell them."
    if by_person:
        data["changed_by_person"] = by_person
    if data["tab"] != "practice" and any(path.startswith("practice.") for path in wanted):
        summary += f" The {data['tab']} tab is in view; the lesson is on the practice tab."
    return Reply(summary, data)


def _set_given(call: RoomCall, part: str, arguments: Write) -> Reply:
    given = arguments.model_dump(exclude_none=True, exclude={"expected_version"})
    return _set(call, {f"{part}.{name}": value for name, value in given.items()})


class ShowTab(Write):
    tab: Tab | None = Field(default=None, description="Leave out to read the room and change nothing.")


@TOOLS.add("Show a tab")
def show_tab(call: RoomCall, arguments: ShowTab) -> Reply:
    """Bring the guitar, harmonica or practice tab into view; no other tool does. With {} it only reads.
    Like every tool here, it returns all that the page shows, and what the person changed since your
    last call. No tool starts sound: ask the person to press Play."""
    return _set(call, {"tab": arguments.tab} if arguments.tab else {})


class InKey(Write):
    key: Key = Field(description="C# is Db, D# is Eb, Gb is F#, G# is Ab and A# is Bb.")


class OfShape(Write):
    shape: Shape = Field(description="The scale or chord.")


class InTuning(Write):
    tuning: Tuning = Field(description="drop_d lowers only the sixth string.")


class AtFret(Write):
    position: Fret = Field(description="The lowest of the five frets that the hand covers; 0 is open.")


@TOOLS.add("Set the guitar's key")
def set_guitar_key(call: RoomCall, arguments: InKey) -> Reply:
    """Set the root of the scale or chord on the fretboard. The lesson's key is set_lesson's."""
    return _set_given(call, "guitar", arguments)


@TOOLS.add("Set the guitar's scale or chord")
def set_guitar_shape(call: RoomCall, arguments: OfShape) -> Reply:
    """Set which scale or chord the fretboard marks."""
    return _set_given(call, "guitar", arguments)


@TOOLS.add("Set the guitar's tuning")
def set_guitar_tuning(call: RoomCall, arguments: InTuning) -> Reply:
    """Set the tuning, for the fretboard and for the lesson's tablature."""
    return _set_given(call, "guitar", arguments)


@TOOLS.add("Set the guitar's position")
def set_guitar_position(call: RoomCall, arguments: AtFret) -> Reply:
    """Set where on the neck the hand is, for the fretboard and for the lesson's tablature."""
    return _set_given(call, "guitar", arguments)


class InPosition(Write):
    position: Position = Field(description="1 is straight harp, 2 is cross harp, 3 is slant harp.")


class WithBends(Write):
    bends: Bends = Field(description="What the player can do. `overblows` includes bends.")


@TOOLS.add("Set the harmonica's key")
def set_harmonica_key(call: RoomCall, arguments: InKey) -> Reply:
    """Set the key that is printed on the harmonica, for the chart and for the lesson's holes. That is not
    the key of the music: in position 2, a C harmonica plays in G."""
    return _set_given(call, "harmonica", arguments)


@TOOLS.add("Set the harmonica's position")
def set_harmonica_position(call: RoomCall, arguments: InPosition) -> Reply:
    """Set the playing position. The chart marks its usual scale; data.harmonica.plays_in gives its key."""
    return _set_given(call, "harmonica", arguments)


@TOOLS.add("Set the harmonica's bends")
def set_harmonica_bends(call: RoomCall, arguments: WithBends) -> Reply:
    """Set which techniques the chart shows. Notes of the lesson that need more are put in brackets."""
    return _set_given(call, "harmonica", arguments)


class SetLesson(Write):
    seed: Seed | None = Field(default=None, description="Another seed gives another tune.")
    key: Key | None = Field(default=None, description="The key of the music.")
    style: Style | None = Field(default=None, description="Chooses the chords and the scale.")
    bars: Bars | None = Field(default=None, description="The length. A loop beyond it is turned off.")


@TOOLS.add("Set the lesson")
def set_lesson(call: RoomCall, arguments: SetLesson) -> Reply:
    """Set the tune to practise. What you leave out stays. The same seed, key, style and bars always give
    the same tune."""
    return _set_given(call, "practice", arguments)


class SetPlayback(Write):
    tempo: Tempo | None = Field(default=None, description="Beats a minute.")
    loop_from: Bar | None = Field(
        default=None, description="The loop's first bar. Alone, it loops to the end."
    )
    loop_to: Bar | None = Field(default=None, description="The loop's last bar. Alone, it loops from bar 1.")
    loop: bool | None = Field(default=None, description="False plays through once. True alone loops it all.")


@TOOLS.add("Set tempo and loop")
def set_playback(call: RoomCall, arguments: SetPlayback) -> Reply:
    """Set the tempo, the bars to loop, or both. What you leave out stays. The person presses Play."""
    wanted: Json = {"practice.tempo": arguments.tempo} if arguments.tempo else {}
    has_bars = arguments.loop_from or arguments.loop_to
    if has_bars and arguments.loop is False:
        raise Refusal(
            "invalid_input", "Bars to loop were given, but loop is false.", "Send only one of them."
        )
    if has_bars or arguments.loop:
        wanted["practice.loop"] = [
            arguments.loop_from or 1,
            arguments.loop_to or call.state.settings.practice.bars,
        ]
    elif arguments.loop is False:
        wanted["practice.loop"] = None
    return _set(call, wanted)


class SetMix(Write):
    melody: bool | None = Field(default=None, description="False mutes the tune.")
    backing: bool | None = Field(default=None, description="False mutes the chords.")
    metronome: bool | None = Field(default=None, description="True clicks on every beat.")


@TOOLS.add("Set what is heard")
def set_mix(call: RoomCall, arguments: SetMix) -> Reply:
    """Turn the melody, the backing chords and the metronome on or off. What you leave out stays."""
    return _set_given(call, "practice", arguments)


@TOOLS.add("Reset the practice")
def reset_practice(call: RoomCall, arguments: Write) -> Reply:
    """Put the lesson, tempo, loop and mix back as they first were, as the page's Clear does. The
    instruments and the tab stay."""
    return _set(
        call, {path: value for path, value in Settings().flat().items() if path.startswith("practice.")}
    )
