import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from providers.showcase.practice import create_app
from tests.support.axe import serious_faults
from tests.support.providers import serving
from tests.support.signer import sign_in_path, site_config
from tests.support.stack import eventually
from tests.support.tab import signed_in

DOCS = Path(__file__).parents[2] / "docs"
LESSON = {"seed": 1234, "key": "G", "style": "blues", "bars": 8}
LISTEN = """window.heard = [];
const start = OscillatorNode.prototype.start;
OscillatorNode.prototype.start = function (at) {
  heard.push([this.type, Math.round(69 + 12 * Math.log2(this.frequency.value / 440))]);
  return start.call(this, at);
};"""


@pytest.fixture
def room(browser, tmp_path):
    with serving(lambda origin: create_app(site_config(tmp_path, "practice", origin))) as origin:
        site = SimpleNamespace(link=lambda: origin + sign_in_path("practice"))
        with signed_in(browser, site) as tab:
            yield tab


def melody(tab):
    return tab.page.evaluate("JSON.parse(document.getElementById('player').dataset.lesson).notes")


def test_the_page_webmcp_and_http_give_the_same_lesson(room):
    page, fresh = room.page, melody(room)
    for label, value in (("Bars", "8"), ("Seed", "1234")):
        page.get_by_label(label, exact=True).fill(value)
        page.keyboard.press("Enter")
        room.sees("#activity", f"{label}: {value}")
    by_hand = melody(room), page.locator("#score").get_attribute("aria-label")
    room.press("Clear")
    assert melody(room) == fresh != by_hand[0]

    by_webmcp = room.call("set_lesson", **LESSON)["data"]["practice"]
    eventually(lambda: melody(room) == by_hand[0])
    room.call("reset_practice")
    eventually(lambda: melody(room) == fresh)

    origin = page.url.removesuffix("/r/room")
    headers = {"Origin": origin, "Planpact-Session": page.evaluate("localStorage.session")}
    by_http = page.request.post(f"{page.url}/tools/set_lesson", data=LESSON, headers=headers).json()
    assert by_http["data"]["practice"] == by_webmcp
    assert by_hand[1].endswith(by_webmcp["notes"])
    expect(page.locator("#score .note")).to_have_count(2 * len(by_hand[0]))


def test_only_a_click_starts_sound_and_it_plays_the_loop(room):
    page = room.page
    page.evaluate(f"() => {{ {LISTEN} }}")
    room.call("set_playback", tempo=240, loop_from=2, loop_to=2)
    room.call("set_mix", backing=False)
    expect(page.get_by_label("Backing chords")).not_to_be_checked()
    page.evaluate("document.getElementById('play').click()")
    assert page.evaluate("heard") == []

    page.get_by_role("button", name="Play").press("Enter")
    bar = [["triangle", note["pitch"]] for note in melody(room) if 4 <= note["beat"] < 8]
    expect(page.locator("#score .sounding")).to_have_count(2)
    eventually(lambda: page.evaluate("heard.length") > len(bar))
    assert page.evaluate("heard")[: len(bar) + 1] == [*bar, bar[0]]
    room.call("set_mix", metronome=True)
    eventually(lambda: page.evaluate("heard.some(([type]) => type === 'square')"))
    room.press("Stop")
    room.lacks(".sounding")


def test_each_tab_works_by_keyboard_and_has_no_serious_fault(room):
    for tab, label, heading in (
        ("Guitar", "Key", "Bb minor pentatonic"),
        ("Harmonica", "Harmonica’s key", "Db harmonica, playing in Ab"),
        ("Practice", "Key", "12 bars of blues in Ab"),
    ):
        room.page.get_by_role("button", name=tab).press("Enter")
        expect(room.page.locator(f"#{tab.lower()}")).to_be_visible()
        room.page.get_by_role("combobox", name=label).press("ArrowDown")
        room.sees("h1", heading)
        assert serious_faults(room.page) == []


def test_the_documented_site_is_shared_by_person_and_agent(browser, tmp_path):
    example = DOCS / "examples" / "timer_site.py"
    assert example.read_text("utf-8") in (DOCS / "shared-sites.md").read_text("utf-8")
    make = runpy.run_path(str(example))["create_app"]
    with serving(lambda origin: make(site_config(tmp_path, "timer", origin))) as origin:
        site = SimpleNamespace(link=lambda: origin + sign_in_path("timer"))
        with signed_in(browser, site) as tab:
            assert tab.call("set_timer", minutes=25)["data"] == {"minutes": 25}
            tab.sees("h1", "25 minutes")
            tab.press("Tea")
            tab.sees("h1", "4 minutes")
