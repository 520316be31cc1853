import json

import pytest
import urllib3
from icalendar import Calendar

from coordinator.ui.server_file import ServerFile
from shared.tools.paging import OUTPUT_BUDGET, size
from tests.support.receipts import export, problems

ROUTES = ["/receipt", "/receipt.json", "/receipt.ics"]


def calendar(workspace):
    written = workspace.stack.terminal.download(workspace.id, "/receipt.ics")
    return {str(event["uid"]): event for event in Calendar.from_ical(written).events}


def test_it_shows_the_gap_and_then_the_recovery(move):
    assert move.call("get_receipt")["error"]["code"] == "no_receipt"
    move.fault("internet", "slot-lost")
    move.carry_out()
    partial = export(move)
    assert problems(partial) == []
    assert [gap["need"] for gap in partial["summary"]["gaps"]] == ["internet"]
    assert [each["recovery"] for each in partial["summary"]["setbacks"]] == [None]

    move.carry_out("propose_repair")
    receipt = export(move)
    summary = receipt["summary"]
    assert problems(receipt) == []
    (setback,) = summary["setbacks"]
    assert (setback["need"], setback["approval"], setback["recovery"]["approval"]) == ("internet", 1, 2)
    assert [(each["how"], each["outcome"]) for each in summary["approvals"]] == [
        ("scripted", "partial"),
        ("scripted", "committed"),
    ]
    assert summary["totals"]["total"] == summary["approvals"][-1]["total"]
    for item in summary["itinerary"]:
        assert [row["offer"] for row in move.ledger(item["provider"], "confirmed")] == [item["offer"]]
    printed = move.stack.cli("receipt", move.id).stdout
    assert "1 setback, 1 recovered" in printed


@pytest.mark.parametrize("fault", ["hold-expired", "price-changed", "rejected", "garbled"])
def test_it_verifies_after_a_fault(move, fault):
    move.fault("movers", fault)
    move.carry_out()
    assert problems(export(move)) == []


def test_an_undo_shows_its_fees_and_withdraws_the_same_calendar_events(move):
    move.carry_out()
    booked = calendar(move)
    assert move.carry_out("propose_undo") == "committed"
    receipt, cancelled = export(move), calendar(move)
    assert problems(receipt) == []
    summary = receipt["summary"]
    assert summary["totals"]["total"] == sum(item["cancel_fee"] for item in summary["itinerary"]) > 0
    assert (summary["setbacks"], summary["private_until"]) == ([], None)
    assert len(booked) == 4
    assert cancelled.keys() == booked.keys()
    assert {(str(each["status"]), each["sequence"]) for each in booked.values()} == {("CONFIRMED", 0)}
    assert {(str(each["status"]), each["sequence"]) for each in cancelled.values()} == {("CANCELLED", 1)}


def test_an_agent_reads_the_summary_but_no_ref_and_no_mandate(move):
    move.fault("internet", "slot-lost")
    move.carry_out()
    move.carry_out("propose_repair")
    pages = []
    for section in ("itinerary", "setbacks", "approvals"):
        offset = 0
        while offset is not None:
            pages.append(move.call("get_receipt", section=section, offset=offset))
            offset = pages[-1]["data"]["next_offset"]
    assert max(map(size, pages)) <= OUTPUT_BUDGET
    assert sum(len(each["data"].get("itinerary", ())) for each in pages) == 4
    assert pages[0]["data"]["links"]["json"] == f"{move.page}/receipt.json"
    receipt = export(move)
    secrets = {each["data"].get(name) for each in receipt["entries"] for name in ("ref", "mandate")} - {None}
    shareable = [json.dumps([pages, receipt["summary"]])]
    shareable += [move.stack.terminal.download(move.id, route).decode() for route in ROUTES[::2]]
    assert secrets
    assert not any(secret in text for secret in secrets for text in shareable)


@pytest.mark.parametrize("route", ROUTES)
def test_only_the_owner_downloads_it(move, route):
    agent = {"Authorization": f"Bearer {ServerFile.read(move.stack.data).agent_token}"}
    assert urllib3.request("GET", move.page + route, headers=agent).status == 403
    assert urllib3.request("GET", move.page + route).status == 401


def test_an_export_warns_while_it_names_live_holds(move):
    move.ok("request_approval", proposal_id=move.ok("create_proposal")["proposal_id"])
    exported = move.stack.cli("receipt", move.id, "--json")
    assert "Keep this file private" in exported.stderr
    assert problems(json.loads(exported.stdout)) == []


def test_what_the_person_undid_is_not_shown_as_a_gap(move):
    move.carry_out()
    move.carry_out("propose_undo", needs=["movers"])
    statuses = {(row["need"], row["status"]) for row in move.ok("get_receipt")["itinerary"]}
    assert {status for need, status in statuses if need == "Movers"} == {"Cancelled"}
