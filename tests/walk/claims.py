"""Holds everything that the product says about a workspace against the truth."""

import re
from decimal import Decimal

from tests.support.receipts import export, problems

STANDING = ("booked", "surplus", "changed")
SAFE_TO_CALL = ("list_conflicts", "get_receipt", "get_changes_since")


def minor(text):
    """The first amount of money in the text. Every bundled currency has two decimals."""
    return int(100 * Decimal(re.search(r"[₹$]([\d,]+(?:\.\d\d)?)", text)[1].replace(",", "")))


def says_nothing_is_wrong(page):
    return "Nothing" in [
        each.text.strip(" \n").partition(":")[0].rstrip(".") for each in page.select("#wrong dd")
    ]


def check_claims(workspace, truth, pages):
    ledgers, page = truth.ledgers(), pages.read(f"/w/{workspace.id}")
    read = workspace.call("get_workspace")
    _check_tools(workspace, truth, ledgers, read)
    _check_page(workspace, truth, ledgers, page)
    _check_home(workspace, truth, ledgers, pages.read("/"))
    _check_receipt(workspace, truth, ledgers)
    for proposal in read["data"].get("open_proposals", [])[-2:]:
        _check_proposal(workspace, ledgers, proposal)
    return page


def _check_tools(workspace, truth, ledgers, read):
    booked = [row["offer"] for row in workspace.rows("needs") if row["status"] in STANDING]
    assert sorted(booked) == sorted(each.offer for each in ledgers.bookings), "get_workspace: bookings"
    assert minor(read["data"]["total"]) == ledgers.total, "get_workspace: total"
    assert minor(read["data"].get("refunded", "$0")) == ledgers.refunds, "get_workspace: refunds"
    assert bool(read["data"].get("troubled_needs")) != truth.is_as_wanted(), "get_workspace: troubles"
    assert set(read["next"]) <= set(workspace.tools()), "next: a tool that does not exist"
    for tool in set(read["next"]) & set(SAFE_TO_CALL):
        workspace.ok(tool)


def _check_page(workspace, truth, ledgers, page):
    booked = page.select_one("#booked").text
    if ledgers.bookings:
        assert minor(booked) == sum(each.price for each in ledgers.bookings), "page: cost of what is booked"
    else:
        assert not re.search("[₹$]", booked), "page: bookings"
    assert minor(page.select_one("#total").text) == ledgers.total, "page: total"
    assert len(page.select(".primary")) <= 1, "page: several main buttons"
    assert not re.search(r"\b(?:create|modify|commit)_proposal|propose_\w+", page.select_one("#wrong").text)
    if says_nothing_is_wrong(page):
        assert truth.is_as_wanted(), "page: nothing is wrong, but the bookings are not those approved"
        shown = page.select_one("#heading").get("data-proposal") or None
        conflicts = workspace.ok("list_conflicts", proposal_id=shown)["conflicts"]
        assert conflicts == [], "page: nothing is wrong, but a check fails"
        for row in workspace.rows("rules") if ledgers.bookings else ():
            if row["rule"].startswith("Spend at most"):
                assert ledgers.total <= minor(row["rule"]), "page: nothing is wrong, but it is over budget"


def _check_home(workspace, truth, ledgers, home):
    row = next(
        each
        for each in workspace.stack.terminal.act("list_workspaces")["workspaces"]
        if each["id"] == workspace.id
    )
    assert (row["booked"], minor(row["total"])) == (len(ledgers.bookings), ledgers.total), "list: figures"
    if row["overview"] not in ("awaiting_approval", "approved", "needs_attention"):
        assert truth.is_as_wanted(), "list: hides a failure"
        assert row["overview"].startswith("booked") == bool(ledgers.bookings), "list: state"
    shown = home.find(id=workspace.id).text
    assert not ledgers.bookings or (f"{row['booked']} book" in shown and row["total"] in shown), (
        "home: figures"
    )


def _check_receipt(workspace, truth, ledgers):
    receipt = export(workspace)
    assert problems(receipt) == [], "receipt: does not verify"
    summary = receipt["summary"]
    stands = [(i["provider"], i["offer"]) for i in summary["itinerary"] if i["status"] in STANDING]
    assert sorted(stands) == [each[:2] for each in ledgers.bookings], "receipt: bookings"
    totals = summary["totals"]
    assert (totals["total"], totals["refunds"]) == (ledgers.total, ledgers.refunds), "receipt: totals"
    unmet = truth.wanted.keys() - truth.booked_needs().keys()
    assert not unmet & {gap["need"] for gap in summary["gaps"] if gap["by_choice"]}, (
        "receipt: a gap nobody chose"
    )


def _check_proposal(workspace, ledgers, proposal):
    steps = workspace.rows("steps", proposal_id=proposal)
    change = sum(minor(step["price"]) if step["do"] == "book" else -minor(step["refund"]) for step in steps)
    total = workspace.ok("get_workspace", proposal_id=proposal)["total"]
    assert minor(total) == ledgers.total + change, "proposal: its steps do not add up to its total"
