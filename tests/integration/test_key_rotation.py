"""The coordinator's key is rotated under real providers. Their own books are the judge."""

import shutil
import threading

import pytest
from flask import request

from coordinator.app.services import HomeCall
from coordinator.receipt.document import issue
from coordinator.ui.tools.rotation import tools
from shared.protocol.messages import Mandate
from shared.protocol.signing import SigningKey, new_private_key
from shared.protocol.succession import KEYS_PATH, KeyHistory, RetiredKey, Succession
from shared.refusal import Refusal
from shared.times import real_clock
from shared.tools.dispatch import Caller
from tests.support.receipts import problems, rechained
from tests.support.stack import eventually


def rotate(town, channel="terminal"):
    call = HomeCall(town.coordinator.services, Caller("human", channel))
    return tools.find("rotate_key", "human").run(call, {})


def commit(town, maker="create_proposal"):
    town.start(maker)
    return town.settled()


@pytest.fixture(params=["read from the coordinator", "pinned"])
def van(town, request):
    if request.param == "pinned":
        town.site_options = {"coordinator_key": town.coordinator.services.key.public.text}
    shop = town.shop("van")
    town.open("van")
    return shop


def test_an_old_booking_is_cancelled_under_a_later_key_and_the_receipt_spans_them(town, van):
    first = town.coordinator.services.key.public.text
    assert commit(town) == "committed"
    before = town.export()
    second, third = (rotate(town).data for _ in range(2))
    assert third["sites"] == {"van": "follows"}
    van.restart()
    commit(town, "propose_undo")
    assert (van.booked, town.deeds) == ({}, [("book", "van"), ("cancel", "van")])
    assert problems(before, coordinator=first) == []
    for pinned in (first, second["key"], third["key"]):
        assert problems(town.export(), coordinator=pinned) == []
    assert "not the expected one" in problems(town.export(), coordinator="A" * 43)[0]


def test_a_mandate_in_flight_is_carried_out_once(town, van):
    proposal = town.ok("create_proposal")["proposal_id"]
    fingerprint = town.ok("request_approval", proposal_id=proposal)["fingerprint"]
    assert town.act("approve", fingerprint=fingerprint)["ok"]
    rotated, arrive, turn = [], van._app, threading.Lock()

    def rotate_as_it_arrives(environ, respond):
        if environ["PATH_INFO"].endswith("confirm_hold"):
            with turn:  # Two drivers may send it.
                if not rotated:
                    rotated.append(rotate(town).data["sites"])
        return arrive(environ, respond)

    van._app = rotate_as_it_arrives
    town.commit(proposal)
    assert town.settled() == "committed"
    assert (rotated, town.deeds) == ([{"van": "follows"}], [("book", "van")])
    assert van.calls.count("confirm_hold") >= 2
    assert town.receipt()


def test_a_provider_that_missed_the_rotation_follows_when_it_is_next_used(town, van):
    van.is_away = True
    reply = rotate(town)
    assert (reply.data["sites"], "told once they do: van" in reply.summary) == ({"van": "unreachable"}, True)
    van.is_away = False
    assert commit(town) == "committed"
    shutil.rmtree(town.folder / "van" / "coordinator-keys", ignore_errors=True)
    van.restart()
    commit(town, "propose_undo")
    assert town.deeds == [("book", "van"), ("cancel", "van")]


def test_a_provider_that_missed_the_rotation_is_told_without_waiting_for_a_booking(town, van):
    services = town.coordinator.services
    services.handover.catch_up()
    van.is_away = True
    rotate(town)
    services.handover.catch_up()
    van.is_away = False
    van.calls.clear()
    for _ in range(2):
        services.handover.catch_up()
    assert van.calls == [KEYS_PATH.rpartition("/")[2]]
    assert services.lost.check() == {}


@pytest.mark.parametrize("has_landed", [True, False])
@pytest.mark.parametrize(("work", "maker"), [("book", "create_proposal"), ("cancel", "propose_undo")])
def test_work_under_way_across_a_restart_and_a_rotation_is_done_once(town, work, maker, has_landed):
    town.site_options = {"coordinator_key": town.coordinator.services.key.public.text}
    van = town.shop("van")
    town.open("van")
    if work == "cancel":
        assert commit(town) == "committed"
    before, do, had_fresh_mandate = list(town.deeds), getattr(van, work), []

    def crash(ref, terms):
        if has_landed:
            do(ref, terms)
        van.is_away = True
        raise ConnectionError

    def recovered(ref, terms):
        had_fresh_mandate.append(b'"mandate"' in request.data)  # A look-up would use the retired key's.
        do(ref, terms)

    setattr(van, work, crash)
    van.restart()
    town.start(maker)
    town.stalled()
    rotate(town)
    setattr(van, work, recovered)
    van.restart()
    van.is_away = False
    town.coordinator.services.handover.catch_up()
    assert (town.settled(), town.deeds) == ("committed", [*before, (work, "van")])
    assert had_fresh_mandate == ([] if has_landed else [True])
    assert town.receipt()


def test_a_retired_key_books_nothing_and_names_no_other_successor(town, van):
    stolen, _ = town.coordinator.services.key.current()
    town.ok("request_approval", proposal_id=town.ok("create_proposal")["proposal_id"])
    (held,) = eventually(lambda: [each for each in town.state.reservations.values() if each.status == "held"])
    mandate = Mandate(
        approval="a",
        fingerprint="f",
        action="confirm",
        audience=town.state.providers["van"].audience,
        sandbox=None,
        ref=held.ref,
        terms_hash=held.terms_hash,
        fee=0,
        expires_at=town.later(minutes=5),
    )
    rotate(town)
    van.restart()
    thief, site = SigningKey(new_private_key()), van._app.test_client()
    fork = RetiredKey(
        key=stolen.public.text,
        signature=stolen.sign(Succession(successor=thief.public.text, at=real_clock())),
    )
    told = site.post(KEYS_PATH, json=KeyHistory(retired=(fork,)).as_json())
    assert told.json == {"key": town.coordinator.services.key.public.text}

    def confirm(key):
        return site.post("/tools/confirm_hold", json={"ref": held.ref, "mandate": key.sign(mandate)}).json

    assert [confirm(key)["error"]["code"] for key in (stolen, thief)] == ["mandate_invalid"] * 2
    assert van.booked == {}
    assert confirm(town.coordinator.services.key)["ok"]


def test_a_provider_that_cannot_follow_is_named(town, van):
    van._app.before_request_funcs[None].append(lambda: ("", 404) if request.path == KEYS_PATH else None)
    assert "until their operators set the new key: van." in rotate(town).summary


def test_the_page_cannot_rotate(town):
    with pytest.raises(Refusal, match="owner's terminal"):
        rotate(town, "page")
    assert town.coordinator.services.key.history.retired == ()


def test_a_stranger_cannot_put_their_key_into_a_receipts_line_of_keys(town):
    town.shop("van")
    town.open("van")
    assert commit(town) == "committed"
    first, stranger = town.coordinator.services.key.public.text, SigningKey(new_private_key())
    rotate(town)
    genuine = town.export()
    claimed = stranger.sign(Succession(successor=stranger.public.text, at=real_clock()))
    ours = town.coordinator.services.key.history.retired
    for retired in ((RetiredKey(key=first, signature=claimed),), ours):
        forged = issue(rechained(genuine["entries"]), stranger, KeyHistory(retired=retired)).as_json()
        assert "do not lead to the one that signed" in problems(forged, coordinator=first)[0]
    shortened = genuine | {"retired_keys": []}
    assert "do not lead to the one that signed" in problems(shortened)[0]
