import tomllib
from pathlib import Path

import pytest

from providers.showcase.practice import create_app
from providers.showcase.practice.domain.room import Settings
from providers.showcase.practice.tools import TOOLS
from shared.tools.paging import OUTPUT_BUDGET, size
from tests.support.budgets import assert_within_budgets
from tests.support.signer import ORIGIN, sign_in_path, site_config

PROMPTS = tomllib.loads(Path(__file__).with_name("practice_prompts.toml").read_text("utf-8"))["prompts"]


class Room:
    def __init__(self, folder):
        self.client = create_app(site_config(folder, "practice")).test_client()
        self.client.get(sign_in_path("practice"))

    def agent(self, tool, route="tools", **arguments):
        return self.client.post(f"/r/room/{route}/{tool}", json=arguments, headers={"Origin": ORIGIN}).json

    def person(self, action, **arguments):
        return self.agent(action, "actions", **arguments)


@pytest.fixture
def room(tmp_path):
    return Room(tmp_path)


@pytest.mark.parametrize("prompt", PROMPTS, ids=lambda prompt: prompt["says"])
def test_the_expected_calls_reach_the_expected_end_and_a_repeat_changes_nothing(room, prompt):
    for tool, arguments in (pair for call in prompt["calls"] for pair in call.items()):
        first, again = (room.agent(tool, **arguments) for _ in range(2))
        assert (first["ok"], again["version"], again["data"]) == (True, first["version"], first["data"])
    expected = Settings().changed(prompt["ends"]).as_json()
    assert again["data"]["tab"] == expected.pop("tab")
    assert {
        part: {name: again["data"][part][name] for name in expected[part]} for part in expected
    } == expected


def test_there_are_twelve_tools_and_every_control_is_bounded():
    assert len(list(TOOLS)) == 12
    for tool in TOOLS:
        assert_within_budgets(tool.declaration())
        for name, field in tool.schema["properties"].items():
            is_bounded = (
                field["type"] == "boolean" or "enum" in field or {"minimum", "maximum"} <= field.keys()
            )
            assert is_bounded or name == "expected_version", (tool.name, name)


def test_the_agent_is_told_once_what_the_person_changed(room):
    room.agent("set_playback", tempo=60)
    room.person("set_playback", tempo=72)
    room.person("show_tab", tab="guitar")
    repeated = room.agent("set_playback", tempo=60)
    assert repeated["data"]["changed_by_person"] == {"tab": "guitar", "practice.tempo": 72}
    assert (repeated["data"]["practice"]["tempo"], repeated["data"]["tab"]) == (60, "guitar")
    assert (
        "tab: guitar, which stays. This replaced the person's own change (tempo: 72)" in repeated["summary"]
    )
    assert "the lesson is on the practice tab" in repeated["summary"]
    room.person("set_mix", backing=False)
    assert "the person had set backing: off" in room.agent("show_tab")["summary"]
    assert "changed_by_person" not in room.agent("show_tab")["data"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"loop_from": 9, "loop_to": 13}, "no bar 13"),
        ({"loop_from": 14}, "no bar 14"),
        ({"loop_from": 4, "loop_to": 2}, "back to bar 2"),
        ({"loop_to": 2, "loop": False}, "loop is false"),
    ],
)
def test_a_loop_that_makes_no_sense_changes_nothing(room, arguments, cause):
    error = room.agent("set_playback", tempo=60, **arguments)["error"]
    assert error["code"] == "invalid_input" and cause in error["message"]
    assert room.agent("show_tab")["version"] == 1


def test_the_longest_lesson_fits_an_answer_and_survives_a_restart(room, tmp_path):
    room.agent("set_harmonica_bends", bends="none")
    answer = room.agent("set_lesson", bars=32, key="Db")
    assert size(answer) <= OUTPUT_BUDGET + 200
    assert Room(tmp_path).agent("show_tab")["data"] == answer["data"]
