"""Each mapping at the guarantee that it claims, judged by the service's own records."""

import sys
from datetime import datetime, timedelta
from functools import partial
from zoneinfo import ZoneInfo

import pytest

from coordinator.wording.guarantees import weaker_guarantees
from shared.refusal import Refusal
from tests.support.connectors import FAULTS, books_exactly_once, lost_reply, lost_request, upload
from tests.support.courts import EXAMPLES, TOKEN, mapping, mcp_courts_on_a_wire, mcp_mapping, standing
from tests.support.stack import eventually

BOOK = {"look-up": "^POST", "key": "^POST", "hold": "^PATCH"}
ANN = {"name": "Ann"}


def opened(town, table):
    town.connect(table, COURTS_TOKEN=TOKEN)
    town.need("courts", details=ANN)


@pytest.mark.parametrize(
    ("style", "guarantee"),
    [("hold", "held"), ("look-up", "unheld"), ("key", "unheld"), ("neither", "at_most_once")],
)
@pytest.mark.slow
def test_each_style_passes_check_provider(town, courts, style, guarantee):
    app, wire = courts
    assert town.connect(mapping(wire.url, style), COURTS_TOKEN=TOKEN).data["guarantee"] == guarantee
    town.check_provider("courts")
    assert app.bookings and standing(app) == 0


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize(
    "style", ["look-up", *(pytest.param(s, marks=pytest.mark.slow) for s in ("key", "hold"))]
)
def test_http_books_exactly_once(town, courts, style, fault):
    app, wire = courts
    opened(town, mapping(wire.url, style))
    books_exactly_once(town, wire, fault, book=BOOK[style], cancel="^DELETE", standing=partial(standing, app))
    assert len(app.bookings) == 1


def test_the_faults_catch_out_a_mapping_that_claims_too_much(town, courts):
    app, wire = courts
    table = mapping(wire.url, "neither")
    table["book"]["headers"] = {"Idempotency-Key": "{ref}"}  # Which this service ignores.
    opened(town, table)
    lost_reply(town, wire, "^POST")
    assert (town.settled(), standing(app)) == ("committed", 2)


@pytest.mark.parametrize(("fault", "booked"), [(lost_reply, 1), (lost_request, 0)])
def test_at_most_once_is_never_tried_again_and_waits_for_the_person(town, courts, fault, booked):
    app, wire = courts
    opened(town, mapping(wire.url, "neither"))
    fault(town, wire, "^POST")
    eventually(lambda: not wire.armed)
    for _ in range(3):
        town.wait(minutes=10)
        town.coordinator.driver.drive(town.id)
        town.restart_connectors()
    town.stalled()
    assert (town.phase, wire.count("^POST"), standing(app)) == ("committing", 1, booked)
    assert town.act("settle_step", need="courts", booked=bool(booked), reason="I rang them")["ok"]
    assert (town.settled() == "committed") == bool(booked)
    assert wire.count("^POST") == 1
    town.receipt()


def test_a_booking_that_was_settled_by_hand_is_undone_by_hand_too(town, courts):
    app, wire = courts
    opened(town, mapping(wire.url, "neither"))
    lost_reply(town, wire, "^POST")
    town.stalled()
    assert town.act("settle_step", need="courts", booked=True, reason="I rang them")["ok"]
    assert town.settled() == "committed"
    town.start("propose_undo")
    town.coordinator.driver.drive(town.id)
    town.share_time_with(town.host.get("courts").gateway)
    town.wait(minutes=2)  # Past the end of the mandate.
    eventually(lambda: town.coordinator.driver.drive(town.id).doubts)
    assert (town.phase, wire.count("^DELETE"), standing(app)) == ("committing", 0, 1)
    assert town.act("settle_step", need="courts", booked=False, reason="They cancelled it")["ok"]
    town.settled()
    assert (town.state.bookings, wire.count("^POST")) == ({}, 1)
    town.receipt()


def test_without_a_look_up_nothing_claims_to_have_checked(town, courts):
    app, wire = courts
    table = mapping(wire.url, "key")
    blind = {key: value for key, value in table.items() if key != "find"}
    assert "goes unnoticed" in town.connect(blind, COURTS_TOKEN=TOKEN).summary
    town.need("courts", details=ANN)
    assert town.run() == "committed"
    assert "goes unnoticed" in weaker_guarantees(town.state, town.state.last_commit.plan)[0]
    (before,) = town.ok("get_workspace")["needs"]
    app.bookings[0]["status"] = "cancelled"
    town.wait(minutes=10)
    town.watcher.look_now(town.state, "courts")
    assert town.ok("get_workspace")["needs"][0]["checked"] == before["checked"]
    town.connect(table, COURTS_TOKEN=TOKEN)
    with pytest.raises(Refusal, match="promises less"):
        town.connect(blind, COURTS_TOKEN=TOKEN)


@pytest.mark.parametrize("told_by", ["offer", "start"])
def test_a_booking_that_the_service_moves_shows_as_changed_and_can_be_undone(town, courts, told_by):
    app, wire = courts
    table = mapping(wire.url)
    if told_by == "start":
        table["find"]["start"] = f"{table['find'].pop('offer')}.start"
    opened(town, table)
    assert town.run() == "committed"
    before = town.state.bookings["courts"].offer
    assert town.watcher.look_now(town.state, "courts").phase == "committed"
    sold, day = app.bookings[0]["sold"], timedelta(days=1)
    sold |= {name: (datetime.fromisoformat(sold[name]) + day).isoformat() for name in ("start", "end")}
    now = town.watcher.look_now(town.state, "courts").bookings["courts"].offer
    assert (town.phase, now.price, now.end - now.start) == (
        "partial",
        before.price,
        before.end - before.start,
    )
    assert now.start.astimezone(ZoneInfo(now.zone)).replace(tzinfo=None).isoformat() == sold["start"]
    assert (town.run("propose_undo"), standing(app)) == ("committed", 0)


def test_at_most_once_leaves_no_doubt_where_the_call_was_turned_away(town, courts):
    app, wire = courts
    opened(town, mapping(wire.url, "neither"))
    wire.answer("^POST", 429)
    assert town.run() != "committed"
    assert town.run("propose_repair") == "committed"
    assert standing(app) == 1


def test_a_lost_hold_is_not_taken_twice_and_a_rejection_frees_it(town, courts):
    app, wire = courts
    opened(town, mapping(wire.url, "hold"))
    wire.lose_reply("^POST")
    town.ok("create_proposal")
    fingerprint = town.ok("request_approval")["fingerprint"]
    eventually(lambda: town.coordinator.driver.drive(town.id) and standing(app))
    assert town.act("reject", fingerprint=fingerprint)["ok"]
    eventually(lambda: town.coordinator.driver.drive(town.id) and not standing(app))
    assert wire.count("^POST") == len(app.bookings)


@pytest.mark.parametrize("change", ["price", "taken"])
def test_what_changes_after_approval_is_not_booked_but_repaired(town, courts, change):
    app, wire = courts
    opened(town, mapping(wire.url))
    town.ok("create_proposal")
    fingerprint = town.ok("request_approval")["fingerprint"]
    shown = town.act("show_request", fingerprint=fingerprint)["data"]
    assert "nothing is held" in shown["guarantees"][0]
    assert town.ok("get_workspace", proposal_id="A")["needs"][0]["status"] == "proposed"
    (step,) = town.state.run.plan.steps
    assert step.as_json()["guarantee"] == "unheld"
    assert town.act("approve", fingerprint=fingerprint)["ok"]
    if change == "price":
        app.slots[int(step.offer.id)]["price"] = "99.00"
    else:
        app.bookings.append(
            {"slot": int(step.offer.id), "courts": 2, "status": "confirmed", "reference": None, "code": "X"}
        )
    town.commit("A")
    assert town.settled() != "committed"
    assert not [each for each in app.bookings if each["reference"]]
    assert town.run("propose_repair") == "committed"
    (ours,) = [each for each in app.bookings if each["reference"]]
    assert ours["slot"] != int(step.offer.id)


@pytest.fixture
def mcp_courts():
    with mcp_courts_on_a_wire() as served:
        yield served


@pytest.mark.slow
def test_mcp_passes_check_provider(town, mcp_courts):
    app, wire = mcp_courts
    table = mcp_mapping(url=f"{wire.url}/mcp")
    for wrong, token, key in [
        ({}, "wrong", "token_env"),
        ({"url": f"{wire.url}/other"}, TOKEN, "url"),
        ({"cancel": table["cancel"] | {"call": "cancel"}}, TOKEN, "cancel.call"),
        ({"cancel": table["cancel"] | {"arguments": {"id": "{confirmation}"}}}, TOKEN, "cancel.arguments"),
    ]:
        with pytest.raises(Refusal, match=f"toml: {key}: "):
            town.connect(table | wrong, COURTS_TOKEN=token)
    town.connect(table, COURTS_TOKEN=TOKEN)
    town.check_provider("courts")
    assert app.bookings and standing(app) == 0


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.slow
def test_mcp_books_exactly_once(town, mcp_courts, fault):
    app, wire = mcp_courts
    opened(town, mcp_mapping(url=f"{wire.url}/mcp"))
    books_exactly_once(
        town, wire, fault, book="book_slot", cancel="cancel_booking", standing=partial(standing, app)
    )


@pytest.mark.slow
def test_a_command_needs_the_terminal_and_gets_its_secret(town):
    start = f"import runpy, sys; sys.path[0] = {str(EXAMPLES.parents[1])!r}; "
    start += "runpy.run_module('tests.support.courts', run_name='__main__')"
    table = mcp_mapping(command=[sys.executable, "-c", start], token_variable="COURTS_KEY")
    with pytest.raises(Refusal, match="a click is not enough"):
        town.at_home("connect_file", upload(table, COURTS_TOKEN=TOKEN), "page")
    opened(town, table)
    assert town.run() == "committed"
