"""A real provider's key, clock and folder, with a real coordinator. The shop's own books are the judge."""

import shutil
from datetime import timedelta

import pytest

from coordinator.app.services import HomeCall
from coordinator.ui.tools.passkeys import tools
from providers.kit import SiteConfig, rotate_key
from shared.protocol.site_config import read_manifest
from shared.refusal import Refusal
from shared.tools.dispatch import Caller
from shared.tools.envelope import accepted, refused
from tests.support.receipts import problems, reissued


@pytest.fixture
def van(town):
    shop = town.shop("van", {"cancel_fee": 300})
    town.open("van")
    return shop


def commit(town, maker="create_proposal"):
    town.start(maker)
    return town.settled()


def lose_the_folder(town, shop):
    shutil.rmtree(town.folder / shop.name)
    shop.restart()
    return read_manifest(shop.origin).key


def accept(town, key, channel="terminal"):
    call = HomeCall(town.coordinator.services, Caller("human", channel))
    try:
        return accepted(tools.find("accept_key", "human").run(call, {"provider": "van", "key": key}))
    except Refusal as refusal:
        return refused(refusal)


def test_a_provider_rotates_its_key_and_receipts_from_before_and_after_verify(town, van):
    assert commit(town) == "committed"
    before, old = town.export(), town.state.providers["van"].key
    with pytest.raises(FileNotFoundError):
        rotate_key(SiteConfig("van", van.origin, town.folder / "typo"))
    new = rotate_key(SiteConfig("van", van.origin, town.folder / "van"))
    van.restart()
    assert new != old
    assert accept(town, new)["ok"]
    commit(town, "propose_undo")
    assert town.deeds == [("book", "van"), ("cancel", "van")]
    assert (problems(before, van=old), problems(town.export())) == ([], [])


def test_a_booking_is_undone_under_a_new_key_that_the_owner_accepted(town, van):
    assert commit(town) == "committed"
    old, new = town.state.providers["van"].key, lose_the_folder(town, van)
    with pytest.raises(Refusal, match=f"now shows another key: {new}"):
        town.coordinator.services.directory.connect(van.origin, None)
    for channel in ("page", "scripted"):
        error = accept(town, new, channel)["error"]
        assert (error["code"], "accept-key" in error["fix"]) == ("stronger_approval_required", True)
    assert accept(town, old)["error"]["code"] == "invalid_input"
    assert town.state.providers["van"].key == old

    assert "1 workspace followed" in accept(town, new)["summary"]
    assert "0 workspaces followed" in accept(town, new)["summary"]
    commit(town, "propose_undo")
    assert (van.booked, town.deeds) == ({}, [("book", "van"), ("cancel", "van")])
    assert town.receipt()["totals"]["fees"] == 300

    entries = town.export()["entries"]
    next(each for each in entries if each["kind"] == "KeyAccepted")["data"]["how"] = "page"
    assert "approved a real booking" in problems(reissued(entries, town.coordinator.services.key))[0]


def test_a_step_left_unknown_by_a_lost_folder_is_settled_from_find(town, van):
    van.silent_from = "confirm_hold"
    town.start()
    town.stalled()
    van.is_away = False
    assert accept(town, lose_the_folder(town, van))["ok"]
    assert (town.settled(), town.deeds) == ("committed", [("book", "van")])
    town.receipt()


@pytest.mark.parametrize("seconds", [-25, 25])
def test_a_clock_within_the_bound_books_and_cancels(town, van, seconds):
    van.skew = timedelta(seconds=seconds)
    assert commit(town) == "committed"
    commit(town, "propose_undo")
    assert town.deeds == [("book", "van"), ("cancel", "van")]
    town.receipt()


@pytest.mark.parametrize(("seconds", "words"), [(-95, "s behind"), (95, "s ahead of")])
def test_a_clock_beyond_the_bound_is_named_before_anything_is_booked(town, van, seconds, words):
    van.skew = timedelta(seconds=seconds)
    town.ok("create_proposal")
    summary = town.call("request_approval")["summary"]
    assert "The clock of Van is 9" in summary and words in summary
    assert van.booked == {}


def test_a_clock_that_has_drifted_since_the_booking_is_named_by_the_cancel(town, van):
    commit(town)
    van.skew = timedelta(seconds=95)
    commit(town, "propose_undo")
    assert "The clock of Van is 9" in str(town.call("get_workspace"))
    assert van.ids == ["van-1"]
