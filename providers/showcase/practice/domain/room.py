"""The room's settings, and the events that change them."""

from dataclasses import dataclass, field
from typing import Annotated, Literal

from pydantic import Field

from providers.showcase.practice.domain.guitar import FRETS, REACH, Tuning
from providers.showcase.practice.domain.harmonica import SCALES, Bends
from providers.showcase.practice.domain.lesson import Lesson, Style, lesson_of
from providers.showcase.practice.domain.theory import Key, Shape
from shared.journal.events import Change, Event, Stamp, State
from shared.models import Json, Model
from shared.refusal import Refusal
from shared.words import capitalised

MAX_BARS = 32

Tab = Literal["guitar", "harmonica", "practice"]
Fret = Annotated[int, Field(ge=0, le=FRETS - REACH)]
Position = Annotated[int, Field(ge=1, le=len(SCALES))]
Seed = Annotated[int, Field(ge=0, le=999_999)]
Bars = Annotated[int, Field(ge=4, le=MAX_BARS)]
Bar = Annotated[int, Field(ge=1, le=MAX_BARS)]
Tempo = Annotated[int, Field(ge=30, le=240)]


class Guitar(Model):
    key: Key = "A"
    shape: Shape = "minor_pentatonic"
    tuning: Tuning = "standard"
    position: Fret = 12


class Harmonica(Model):
    key: Key = "C"
    position: Position = 2
    bends: Bends = "bends"


class Practice(Model):
    seed: Seed = 1
    key: Key = "G"
    style: Style = "blues"
    bars: Bars = 12
    tempo: Tempo = 80
    loop: tuple[Bar, Bar] | None = None
    melody: bool = True
    backing: bool = True
    metronome: bool = False

    @property
    def lesson(self) -> Lesson:
        return lesson_of(self.seed, self.key, self.style, self.bars)


class Settings(Model):
    tab: Tab = "practice"
    guitar: Guitar = Guitar()
    harmonica: Harmonica = Harmonica()
    practice: Practice = Practice()

    def flat(self) -> Json:
        """Keyed as in `guitar.key`."""
        parts = self.model_dump(mode="json", exclude={"tab"})
        return {"tab": self.tab} | {
            f"{part}.{name}": parts[part][name] for part in parts for name in parts[part]
        }

    def changed(self, values: Json) -> "Settings":
        fields = self.as_json()
        for path, value in values.items():
            part, _, name = path.rpartition(".")
            (fields[part] if part else fields)[name] = value
        return Settings.model_validate(fields)


@dataclass
class Room(State):
    settings: Settings = field(default_factory=Settings)
    seen_by_agent: Settings = field(default_factory=Settings)
    """As they were at the agent's last call. Only the person can have changed them since."""

    @property
    def persons_changes(self) -> Json:
        seen = self.seen_by_agent.flat()
        return {path: value for path, value in self.settings.flat().items() if seen[path] != value}


class RoomOpened(Event):
    def apply(self, state: Room, stamp: Stamp) -> None:
        pass

    def describe(self) -> Change:
        return Change("Opened the room")


class SettingsChanged(Event):
    """With no values, it records that the agent has seen the person's changes."""

    values: Json

    def apply(self, state: Room, stamp: Stamp) -> None:
        state.settings = state.settings.changed(self.values)
        if stamp.actor == "agent":
            state.seen_by_agent = state.settings

    def describe(self) -> Change:
        return Change(capitalised(in_words(self.values)) or "Read the room", after=self.values)


EVENTS = (RoomOpened, SettingsChanged)


def differences(settings: Settings, wanted: Json) -> Json:
    """What setting these values would really change. A lesson that gets too short for its loop loses it."""
    before, after = settings.flat(), settings.changed(wanted)
    loop, bars = after.practice.loop, after.practice.bars
    if loop and max(loop) > bars:
        if "practice.loop" in wanted:
            message = f"The lesson has {bars} bars, so there is no bar {max(loop)}. Nothing was changed."
            raise Refusal("invalid_input", message, f"Loop within bars 1 to {bars}, or lengthen the lesson.")
        after = after.changed({"practice.loop": None})
    elif loop and loop[0] > loop[1]:
        message = f"A loop cannot run from bar {loop[0]} back to bar {loop[1]}. Nothing was changed."
        raise Refusal("invalid_input", message, "Give the earlier bar first.")
    return {path: value for path, value in after.flat().items() if before[path] != value}


def in_words(values: Json) -> str:
    def said(value: object) -> str:
        if isinstance(value, list):
            return f"bars {value[0]} to {value[1]}"
        return "on" if value is True else "off" if value is False or value is None else str(value)

    named = (
        f"{path.removeprefix('practice.').replace('.', ' ')}: {said(value)}" for path, value in values.items()
    )
    return ", ".join(named).replace("_", " ")
