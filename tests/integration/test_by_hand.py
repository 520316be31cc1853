"""Steps that the person books themselves, beside real providers whose own books are the judge."""

import json

import pytest
import urllib3

from coordinator.app.needs import as_scenario_file
from coordinator.domain.news import news_of
from coordinator.domain.spending import Limit
from coordinator.scenario_file import read_scenario
from coordinator.ui.tools import dispatcher_of
from shared.tools.dispatch import Caller
from tests.support.receipts import problems, reissued
from tests.support.stack import Workspace, eventually

LUNCH = {
    "id": "lunch",
    "offers": [
        {"id": "soup", "title": "Soup", "price": 100, "cancel_fee": 20, "provider": "Rosa"},
        {"id": "curry", "title": "Curry", "price": 150},
    ],
}
CAKE = {"id": "cake", "offers": [{"id": "plum", "price": 30}]}


def record(town, outcome, need="lunch", channel="page", **more):
    return town.act("record_step", channel, need=need, outcome=outcome, **more)


def start(town, *arguments, **options):
    town.start(*arguments, **options)
    town.stalled()


def test_a_step_by_hand_waits_for_days_and_the_final_booking_waits_for_it(town):
    room, show = town.shop("room"), town.shop("show", {"final": True})
    town.open("room", LUNCH, "show")
    start(town)
    eventually(lambda: room.ids and town.statuses()["room"] == "booked")
    assert "lunch waits for the person to book “Soup” by hand" in town.summary
    assert (town.statuses()["lunch"], town.receipt()["totals"]["total"]) == ("awaited", 1000)
    for _ in range(6):
        town.wait(hours=12)
        town.coordinator.driver.drive(town.id)
    assert (show.ids, show.calls.count("hold_offer"), town.state.wake_at()) == ([], 1, None)

    decoded = map(town.coordinator.store.decode, town.coordinator.store.journal.read(town.id))
    assert [news_of(town.state, stamp.seq, event) for stamp, event in decoded].count("awaited") == 1
    assert not town.call("record_step", need="lunch", outcome="booked")["ok"]
    assert town.act("settle_step", need="lunch", booked=True, reason="x")["error"]["code"] == "not_unknown"
    assert record(town, "booked")["error"]["code"] == "stronger_approval_required"
    assert record(town, "booked", channel="terminal", confirmation="K-204")["ok"]
    assert (town.settled(), room.ids, show.ids) == ("committed", ["room-1"], ["show-1"])
    version = town.state.version
    assert record(town, "booked", confirmation="K-204")["ok"] and town.state.version == version
    receipt = town.receipt()
    [row] = [item for item in receipt["itinerary"] if item["by_hand"]]
    assert (row["need"], row["status"], row["confirmation"]) == ("lunch", "booked", "K-204")
    assert "1 booked by hand, on the person’s word" in receipt["headline"]


def test_one_that_falls_through_is_repaired_while_another_is_awaited(town):
    town.open(LUNCH, CAKE)
    start(town)
    said = record(town, "fell_through", note="Closed that week")
    assert "Closed that week" in said["summary"]
    assert town.call("get_workspace")["next"][0] == "propose_repair"
    start(town, "propose_repair")
    assert sorted(each.offer.id for each in town.state.awaited) == ["curry", "plum"]
    town.wait(days=3)
    assert record(town, "booked", "cake")["ok"] and record(town, "booked")["ok"]
    assert (town.phase, town.statuses()) == ("committed", {"lunch": "booked", "cake": "booked"})
    [setback] = town.receipt()["setbacks"]
    assert (setback["title"], setback["recovery"]["title"]) == ("Soup", "Curry")


def test_a_booking_is_cancelled_by_hand_only_once_its_replacement_is_booked(town):
    town.open(LUNCH)
    start(town)
    record(town, "booked", confirmation="S-1")
    name = town.ok("create_proposal", start_from="current")["proposal_id"]
    town.ok("modify_proposal", need="lunch", offer="curry")
    town.approve(name)
    town.commit(name)
    assert record(town, "cancelled")["error"]["code"] == "not_awaited"
    town.wait(days=2)
    record(town, "booked", confirmation="C-1")
    assert "to cancel “Soup” by hand" in town.summary
    town.wait(days=2)
    record(town, "not_cancelled", note="Nobody answers")
    assert (town.phase, town.receipt()["totals"]["total"]) == ("partial", 25000)
    start(town, "propose_repair")
    record(town, "cancelled")
    assert (town.phase, town.receipt()["totals"]["total"]) == ("committed", 17000)


def test_a_step_by_hand_that_a_failed_commit_never_reached_leaves_nothing_open(town):
    town.shop("room").declines = True
    town.open("room", LUNCH | {"after": ["room"]})
    town.start()
    assert town.settled() == "partial"
    eventually(lambda: town.state.is_at_rest)


def test_a_recorded_booking_can_be_corrected_and_can_still_fall_through(town):
    town.open(LUNCH)
    start(town)
    record(town, "booked", confirmation="typo")
    record(town, "booked", confirmation="S-1")
    assert town.receipt()["itinerary"][0]["confirmation"] == "S-1"
    assert "is no longer booked" in record(town, "fell_through")["summary"]
    start(town, "propose_repair")
    record(town, "booked")
    assert [each.offer.id for each in town.state.bookings.values()] == ["curry"]
    assert town.receipt()["totals"]["total"] == 15000


def test_all_or_nothing_takes_the_real_booking_back_days_later(town):
    room = town.shop("room")
    town.open("room", LUNCH)
    start(town, all_or_nothing=True)
    eventually(lambda: town.statuses()["room"] == "booked")
    town.wait(days=2)
    assert not record(town, "fell_through")["ok"]
    assert record(town, "fell_through", channel="terminal")["ok"]
    assert (town.settled(), room.ids, len(room.cancelled)) == ("partial", [], 1)
    town.receipt()


def start_above_a_limit(town, all_or_nothing=False):
    people = town.coordinator.services.accounts.people
    people.add("ben")
    people.set_limit("owner", Limit(amount=1, currency="INR", approver="ben"))
    proposal = town.ok("create_proposal")["proposal_id"]
    answer = {"fingerprint": town.ok("request_approval")["fingerprint"], "all_or_nothing": all_or_nothing}
    for person in ("owner", "ben"):
        caller = Caller("human", "terminal", person)
        assert dispatcher_of(town.coordinator).call(town.id, "approve", answer, caller)["ok"]
    town.commit(proposal)
    town.stalled()


@pytest.mark.parametrize(("days", "phase", "booked"), [(0, "committed", ["show-1"]), (1, "partial", [])])
def test_one_persons_word_gives_no_more_time_to_book_what_two_approved(town, days, phase, booked):
    show = town.shop("show", {"final": True})
    town.open(LUNCH, "show")
    start_above_a_limit(town)
    town.wait(days=days)
    assert record(town, "booked", channel="terminal")["ok"]
    assert (town.settled(), show.ids, town.statuses()["lunch"]) == (phase, booked, "booked")
    town.receipt()


def test_the_audit_catches_a_booking_after_the_second_approval_expired(town, monkeypatch):
    monkeypatch.setattr("coordinator.domain.recording._renews", lambda *_: True)
    town.shop("show", {"final": True})
    town.open(LUNCH, "show")
    start_above_a_limit(town)
    town.wait(days=1)
    record(town, "booked", channel="terminal")
    assert town.settled() == "committed"
    assert "second approval had expired" in " ".join(problems(town.export()))


@pytest.mark.parametrize(
    ("outcome", "phase", "left"), [("booked", "committed", 1), ("fell_through", "partial", 0)]
)
def test_one_persons_late_word_still_finishes_or_takes_back_what_two_approved(town, outcome, phase, left):
    room = town.shop("room")
    town.open("room", LUNCH)
    start_above_a_limit(town, all_or_nothing=True)
    eventually(lambda: town.statuses()["room"] == "booked")
    town.wait(days=2)
    assert record(town, outcome, channel="terminal")["ok"]
    assert (town.settled(), len(room.ids)) == (phase, left)
    town.receipt()


def test_a_word_after_a_revoke_is_kept_and_sets_nothing_off(town):
    show = town.shop("show", {"final": True})
    town.open(LUNCH, "show")
    start(town)
    town.act("revoke")
    assert record(town, "booked")["ok"]
    assert (town.settled(), show.ids, town.statuses()["lunch"]) == ("partial", [], "booked")
    town.receipt()


@pytest.mark.parametrize(
    ("forge", "flaw"),
    [
        (lambda entry: entry["data"].update(how="page"), "had expired"),
        (lambda entry: entry.update(actor="agent"), "Only the person"),
        (lambda entry: entry["data"].update(renewed_seconds=10**6), "may not"),
    ],
)
def test_the_audit_catches_a_word_that_could_not_renew_the_approval(town, forge, flaw):
    town.shop("show", {"final": True})
    town.open(LUNCH, "show")
    start(town)
    town.wait(days=1)
    record(town, "booked", channel="terminal")
    town.settled()
    town.receipt()
    entries = town.export()["entries"]
    forge(next(entry for entry in entries if "outcome" in entry["data"] and "how" in entry["data"]))
    assert flaw in " ".join(problems(reissued(entries, town.coordinator.services.key)))


def test_listed_offers_are_written_back_and_a_dropped_request_leaves_nothing(town):
    town.open(LUNCH)
    again = read_scenario(as_scenario_file(town.state).encode(), "test.toml")
    assert again.scenario.needs == town.state.scenario.needs
    name = town.ok("create_proposal")["proposal_id"]
    town.ok("request_approval", proposal_id=name)
    assert record(town, "booked")["error"]["code"] == "not_awaited"
    town.ok("discard_proposal", proposal_id=name)
    assert town.state.is_at_rest and not town.state.reservations


def test_the_page_lists_what_to_book_and_then_what_to_cancel(stack, tmp_path):
    plan = {"title": "Day", "currency": "EUR", "timezone": "UTC", "needs": [LUNCH]}
    (tmp_path / "day.json").write_text(json.dumps(plan))
    day = Workspace(stack, stack.cli("new", tmp_path / "day.json").stdout.strip())

    def carry_out(maker):
        day.ok(maker)
        stack.terminal.act("approve", {"fingerprint": day.ok("request_approval")["fingerprint"]}, day.id)
        day.ok("commit_proposal")
        return urllib3.request(
            "GET", f"{day.page}?edit=lunch", headers={"Cookie": stack.cookie()}
        ).data.decode()

    assert "lunch: book “Soup”" in carry_out("create_proposal")
    assert stack.cli("record", day.id, "lunch", "booked", "--code", "<S-1>", "--yes").returncode == 0
    assert "Confirmation &lt;S-1&gt;" in carry_out("propose_undo")
    assert stack.click(f"/w/{day.id}/actions/record_step", need="lunch", outcome="cancelled")["ok"]
    assert day.ok("get_receipt")["total"] == "€20"
