"""Older copies of a folder, put back in front of a mapped service and judged by its own records."""

import re
import shutil

import pytest
import urllib3
from bs4 import BeautifulSoup

from coordinator.domain.effects import Effect
from coordinator.domain.evaluation import plan_of
from coordinator.domain.spending import Limit
from shared.protocol.messages import RELEASE_MANDATED
from tests.support.courts import TOKEN, mapping, standing
from tests.support.page import words
from tests.support.stack import eventually, sign_in


def lose_reply(deliver):
    deliver()


def opened(town, wire, style):
    town.connect(mapping(wire.url, style), COURTS_TOKEN=TOKEN)
    town.need("courts", details={"name": "Ann"})


def held(town):
    town.ok("create_proposal")
    return town.ok("request_approval")["fingerprint"]


def book(town, fingerprint):
    assert town.act("approve", fingerprint=fingerprint)["ok"]
    town.commit("A")
    # A second driver's copy of the confirm could land after the restore, and so undo it.
    eventually(lambda: town.phase == "committed")


def copy_connectors(town):
    """Returns what puts the copy back."""
    folder, copy = town.folder / "connectors", town.folder / "copy"
    shutil.copytree(folder, copy)

    def put_back():
        shutil.rmtree(folder)
        copy.rename(folder)
        town.restart_connectors()

    return put_back


@pytest.mark.parametrize(("style", "copied"), [("neither", "before the hold"), ("key", "after the hold")])
def test_a_booking_that_the_connector_has_lost_stays_unknown(town, courts, style, copied):
    app, wire = courts
    opened(town, wire, style)
    if copied == "before the hold":
        put_back = copy_connectors(town)
    fingerprint = held(town)
    if copied == "after the hold":
        put_back = copy_connectors(town)
    book(town, fingerprint)
    put_back()
    town.watcher.look_now(town.state, "courts")
    (doubt,) = town.coordinator.driver.drive(town.id).doubts
    assert not town.call("propose_repair")["ok"]
    assert town.act("settle_step", need="courts", booked=True, reason="I rang them")["ok"]
    town.watcher.look_now(town.state, "courts")
    assert town.state.bookings["courts"].ref == doubt.ref
    assert (standing(app), wire.count("^POST")) == (1, 1)
    town.receipt()


def test_an_undo_of_a_booking_that_the_connector_has_lost_is_not_signed_as_done(town, courts):
    app, wire = courts
    opened(town, wire, "neither")
    put_back = copy_connectors(town)
    book(town, held(town))
    put_back()
    town.start("propose_undo")
    town.coordinator.driver.drive(town.id)
    town.share_time_with(town.host.get("courts").gateway)
    town.wait(minutes=2)  # Past the end of the mandate.
    eventually(lambda: town.coordinator.driver.drive(town.id).doubts)
    assert town.coordinator.driver.drive(town.id).doubts
    assert standing(app) == 1


def test_a_hold_from_before_a_restart_is_closed_or_booked_as_usual(town, courts):
    app, wire = courts
    opened(town, wire, "neither")
    fingerprint = held(town)
    (ref,) = town.state.reservations
    town.restart_connectors()
    assert town.act("reject", fingerprint=fingerprint)["ok"]
    eventually(lambda: town.coordinator.driver.drive(town.id).reservation(ref).is_closed)
    proposal = town.ok("create_proposal")["proposal_id"]
    fingerprint = town.ok("request_approval", proposal_id=proposal)["fingerprint"]
    town.restart_connectors()
    assert town.act("approve", fingerprint=fingerprint)["ok"]
    town.ok("commit_proposal", proposal_id=proposal)
    assert (town.settled(), standing(app)) == ("committed", 1)


def test_a_confirm_that_is_sent_again_after_a_crash_and_a_restore_books_once(town, courts):
    app, wire = courts
    opened(town, wire, "neither")
    assert town.act("approve", fingerprint=held(town))["ok"]
    put_back, answers = copy_connectors(town), []

    def crash_and_restore(deliver):
        """The journal has heard nothing of the booking, so a new process would send what it owes."""
        confirm = Effect("confirm_hold", *town.state.reservations.values(), ())
        deliver()
        put_back()
        answers.append(town.coordinator.driver.perform(town.state, confirm).finding.status)

    wire.on_next("^POST", crash_and_restore)
    town.commit("A")
    eventually(lambda: answers)
    assert (answers, standing(app)) == (["pending"], 1)


def lose_a_booking(town, table):
    """Books, and then puts the whole data folder back as it was before."""
    town.connect(table, COURTS_TOKEN=TOKEN)
    town.need("courts", details={"name": "Ann"}, query={"quantity": 2})
    copy = town.folder.with_name(f"{town.folder.name}-copy")
    shutil.copytree(town.folder, copy)
    assert town.run() == "committed"
    booked = town.state.bookings["courts"].offer
    town.start_from(copy)
    town.share_time_with(town.host.get("courts").gateway)
    town.wait(seconds=2)  # The look-up's lag.
    eventually(lambda: town.ok("get_workspace") and town.state.bookings)
    return booked


def test_an_adopted_booking_has_the_terms_that_it_was_sold_on(town, courts):
    app, wire = courts
    booked = lose_a_booking(town, mapping(wire.url))
    assert town.state.bookings["courts"].offer == booked
    assert booked.price == 2 * 100 * float(app.bookings[0]["sold"]["price"])
    assert town.run("propose_undo") == "committed"
    assert (standing(app), len(app.bookings)) == (0, 1)
    town.receipt()


def test_neither_a_budget_nor_a_spending_limit_takes_an_unknown_price_for_nothing(town, courts):
    table = mapping(courts[1].url)
    del table["find"]["offer"]
    lose_a_booking(town, table)
    assert town.act("add_need", need={"id": "more", "provider": "courts", "details": {"name": "Ann"}})["ok"]
    proposal = town.ok("create_proposal")["proposal_id"]
    plan = plan_of(town.state, town.state.proposal(proposal).choices)
    assert Limit(amount=plan.total, currency="EUR", approver="ben").is_exceeded_by(plan)
    town.ok("add_rule", rule={"id": "cap", "kind": "budget", "max": 1000})
    assert "is not known" in town.call("request_approval", proposal_id=proposal)["summary"]
    assert standing(courts[0]) == 1


def test_a_restart_between_hold_and_confirm_keeps_the_hold(town, courts):
    app, wire = courts
    town.connect(mapping(wire.url), COURTS_TOKEN=TOKEN)
    town.need("courts", details={"name": "Ann"})
    fingerprint = held(town)
    (ref,) = town.state.reservations
    town.restart_connectors()
    assert town.act("approve", fingerprint=fingerprint)["ok"]
    town.commit("A")
    eventually(lambda: town.coordinator.driver.drive(town.id).bookings)
    assert (town.settled(), town.state.bookings["courts"].ref, standing(app)) == ("committed", ref, 1)
    town.receipt()


def test_terms_that_the_service_does_not_tell_are_not_made_up(town, courts):
    app, wire = courts
    table = mapping(wire.url)
    del table["find"]["offer"]
    lose_a_booking(town, table)
    told = [str(town.call(tool)) for tool in ("get_workspace", "get_receipt", "propose_undo")]
    cookie = sign_in(town.at_home("make_link", {}).data["link"])
    for path in ("view", "receipt"):
        page = urllib3.request("GET", f"{town.origin}/w/{town.id}/{path}", headers={"Cookie": cookie})
        told.append(words(BeautifulSoup(page.data, "html.parser")))
        assert "Price not known" in told[-1]
    for text in told:
        assert not re.findall(r"(?i).{0,60}(?:\bfinal\b|(?<!at least )€0).{0,30}", text)
    assert "Price not known" in told[0] and "at least" in told[1] and "Ask the provider" in told[2]
    assert (standing(app), len(app.bookings)) == (1, 1)
    town.receipt()


def test_a_restore_does_not_revive_a_booking_that_a_keyed_service_declined(town, courts):
    app, wire = courts
    opened(town, wire, "key")
    copies = []

    def copy_and_decline(deliver):
        copies.append(copy_connectors(town))
        return urllib3.HTTPResponse(b'{"error": "Not today."}', status=409)

    wire.on_next("^POST", copy_and_decline)
    assert town.run() == "partial"
    (declined,) = town.state.past_reservations.values()
    copies[0]()
    for late in ("confirm_hold", "get_status", "release_hold"):
        town.coordinator.driver.perform(town.state, Effect(late, declined, (RELEASE_MANDATED,)))
    (notice,) = town.at_home("find_lost", {}).data["notices"]
    assert (notice["booking"]["ref"], standing(app), wire.count("^POST")) == (declined.ref, 0, 1)
    assert "courts may have a booking" in str(notice)


@pytest.mark.parametrize("waiting", ["the commit", "the person's word", "a restored journal"])
def test_a_keyed_booking_that_a_restart_cut_off_is_settled_for_whoever_waits(town, courts, waiting):
    app, wire = courts
    opened(town, wire, "key")
    copy = shutil.copytree(town.folder, town.folder.with_name(f"{town.folder.name}-copy"))
    mishap_for, wire.mishap_for = wire.mishap_for, lambda sent: lose_reply if "POST" in sent else None
    town.start()
    eventually(lambda: town.coordinator.driver.drive(town.id).doubts)
    if waiting == "the person's word":
        assert town.act("settle_step", need="courts", booked=True, reason="I rang them")["ok"]
    if waiting == "a restored journal":
        shutil.copytree(town.folder / "connectors", copy / "connectors", dirs_exist_ok=True)
        town.start_from(copy)
    else:
        town.restart_connectors()
    wire.mishap_for = mishap_for

    def is_signed():
        town.ok("get_workspace")
        state = town.watcher.look_now(town.coordinator.driver.drive(town.id), "courts")
        return state.bookings and state.bookings["courts"].confirmation

    eventually(is_signed)
    assert standing(app) == 1
