"""The list of workspaces, on the page and in the terminal, and the pages that refuse."""

import pytest
import urllib3

from tests.support.page import Page, fetch, words

CHROMIUM = (
    "text/html,application/xhtml+xml,application/xml;q=0.9,image/avif,image/webp,image/apng,*/*;q=0.8,"
    "application/signed-exchange;v=b3;q=0.7"
)


def rows(stack, search):
    return fetch(stack, f"{stack.origin}/?search={search}").select("#workspaces li[id]")


def test_the_list_tells_the_true_state_and_names_what_stays_booked(stack, move):
    move.fault("internet", "slot-lost")
    move.carry_out()
    move.ok("propose_repair")
    (row,) = rows(stack, move.id)
    assert "Needs attention Simulated 3 booked · ₹3,550" in words(row)
    listed = stack.cli("list", "--search", move.id).stdout
    assert "Needs attention" in listed and "simulated" in listed

    declined = stack.cli("delete", move.id, input="n\n")
    assert (declined.returncode, move.phase) == (1, "draft")
    questions = [row.select_one(".danger")["data-confirm"], Page(move).all("#again")[0]["data-confirm"]]
    for question in (*questions, declined.stderr):
        assert "Movers (“Shared van”" in question and "Internet" not in question


def test_a_renamed_workspace_is_found_by_its_new_title_and_keeps_its_approval(stack, move):
    move.approve(move.ok("create_proposal")["proposal_id"])
    assert move.act("rename_workspace", title="  ")["error"]["code"] == "invalid_input"
    assert move.act("rename_workspace", title="Zoë’s <b>flat</b>")["ok"]
    assert [row["id"] for row in rows(stack, "FLAT+zo%C3%8B")] == [move.id]
    assert rows(stack, "flat+castle") == []
    assert (Page(move).text("h1"), move.phase) == ("Zoë’s <b>flat</b>", "approved")


@pytest.mark.parametrize(
    ("path", "signed_in", "status"),
    [("/", False, 401), ("/w/w-none", True, 404), ("/nowhere", True, 404), ("/?offset=x", True, 400)],
)
def test_a_browser_is_refused_with_a_page_and_a_program_with_json(stack, path, signed_in, status):
    for accept, kind in ((CHROMIUM, "text/html"), ("*/*", "application/json")):
        headers = {"Accept": accept, "Cookie": stack.cookie() if signed_in else ""}
        answer = urllib3.request("GET", stack.origin + path, headers=headers)
        assert (answer.status, answer.headers["Content-Type"].split(";")[0]) == (status, kind)
