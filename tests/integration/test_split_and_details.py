"""Quantities spread over offers, why nothing is on sale, details going in and codes coming out."""

import json
import re
import secrets

import pytest
import urllib3
from flask import Flask

from coordinator.dev.demo_request import TURNS
from providers.kit import Backend, SiteConfig, Stock, add_provider
from shared.canonical import digest
from shared.protocol.messages import DetailsSchema, Mandate
from tests.support.providers import offer, serving
from tests.support.receipts import export, problems, reissued
from tests.support.requests import assert_receipt_verifies, opened, page_of, shown, try_open
from tests.support.stack import Workspace, owner_key

ROOMS = {"id": "rooms", "provider": "hotels", "split": True}


def booked_units(workspace, provider):
    return sorted(row["quantity"] for row in workspace.ledger(provider, "confirmed"))


def test_rooms_that_no_one_hotel_has_are_split_and_a_failed_part_is_repaired(stack, tmp_path):
    query = {"item": "london-double", "earliest": "+21d", "latest": "+24d", "quantity": 15}
    envelope = try_open(stack, {**ROOMS, "split": False, "query": query}, timezone="UTC")
    assert "because of the quantity 15" in envelope["summary"]
    plan = opened(stack, {**ROOMS, "query": query})
    plan.approve(plan.ok("create_proposal")["proposal_id"])
    page_of(plan)
    plan.fault("hotels", "rejected")
    plan.ok("commit_proposal")
    assert plan.settled() == "partial"
    stood = {row["ref"] for row in plan.ledger("hotels", "confirmed")}
    assert plan.carry_out("propose_repair") == "committed"
    assert sum(booked_units(plan, "hotels")) == 15
    assert stood < {row["ref"] for row in plan.ledger("hotels", "confirmed")}
    assert {row["status"] for row in plan.rows("needs")} == {"booked"}
    assert_receipt_verifies(plan, tmp_path)

    plan.ok("set_need", need={**ROOMS, "query": query | {"quantity": 9}})
    assert plan.carry_out() == "committed"
    assert sum(booked_units(plan, "hotels")) == 9


def test_a_longer_stay_can_reuse_the_rooms_once_the_old_bookings_are_undone(stack):
    query = {"item": "paris-double", "earliest": "+30d", "latest": "+33d", "quantity": 22}
    plan = opened(
        stack, {**ROOMS, "query": query}, {"id": "van", "provider": "movers"}, timezone="Europe/Paris"
    )
    assert plan.ok("list_conflicts")["conflicts"] == []
    plan.carry_out()
    assert "keeps" not in plan.ok("set_need", need={**ROOMS, "query": query | {"latest": "+34d"}})
    plan.ok("set_need", need={"id": "mail", "provider": "mail"})
    refused = plan.call("create_proposal")
    assert "undoing the bookings that no longer fit" in refused["error"]["fix"]
    assert refused["next"][0] == "set_need"
    plan.carry_out("propose_undo", needs=["rooms"])
    assert plan.carry_out() == "committed"
    assert sum(booked_units(plan, "hotels")) == 22
    assert all(row["offer"].endswith("4n") for row in plan.ledger("hotels", "confirmed"))


def test_a_third_traveller_joins_two_whose_seats_are_final(stack):
    trip = stack.open("trip")
    trip.carry_out()
    trip.act("remove_rule", rule_id="budget")
    three = {"id": "flight", "provider": "flights", "query": {"quantity": 3}, "split": True}
    assert trip.ok("set_need", need=three)["keeps"]
    assert trip.carry_out() == "committed"
    assert booked_units(trip, "flights") == [1, 2]
    assert not any(trip.ledger(name, "cancelled") for name in ("flights", "hotels", "transfers", "events"))


@pytest.mark.parametrize(
    ("query", "cause"),
    [({"item": "yurt"}, "the item “yurt”"), ({"earliest": "+900d", "latest": "+903d"}, "its dates")],
)
def test_when_nothing_is_on_sale_the_cause_is_named(stack, query, cause):
    plan = opened(stack, {"id": "room", "provider": "hotels", "query": query}, timezone="UTC")
    for said in (plan.call("list_offers", need="room"), plan.call("create_proposal")):
        assert f"because of {cause}. Otherwise there is" in said["summary"]


def test_a_receipt_fails_if_a_mandate_covers_other_details_than_were_approved(stack):
    plan = opened(
        stack, {"id": "van", "provider": "movers"}, details={"name": "Asha", "pet": secrets.token_hex(4)}
    )
    plan.carry_out()
    assert [row["details"] for row in plan.ledger("movers")] == [{"name": "Asha"}]
    entries, key = export(plan)["entries"], owner_key(stack.data)
    assert problems(reissued(entries, key)) == []
    [step] = [each["data"] for each in entries if each["kind"] == "StepAuthorised"]
    mandate = key.public.verify(step["mandate"], Mandate)
    step["mandate"] = key.sign(mandate.model_copy(update={"details": digest({"name": "Ravi"})}))
    assert "details that were not approved" in problems(reissued(entries, key))[0]


@pytest.fixture
def florist(stack, tmp_path):
    """A real provider that needs a name and an email, and what it was told with each booking."""
    name, told = f"florist-{secrets.token_hex(3)}", {}

    def book(ref, terms, details):
        told[ref] = details
        return "<b>FL-7</b>"

    def make_app(origin):
        app = Flask(name)
        terms = offer(provider=name, start="2099-01-01T10:00Z", end="2099-01-01T11:00Z")
        backend = Backend(
            lambda: [Stock(terms, 5)],
            book,
            lambda *_: None,
            lambda ref: "confirmed" if ref in told else "none",
            details=DetailsSchema.of("name", "email"),
        )
        add_provider(app, SiteConfig(name, origin, tmp_path / "florist", stack.origin), "Florist", backend)
        return app

    with serving(make_app) as origin:
        stack.terminal.act("connect_provider", {"url": origin})
        yield name, told
        stack.terminal.act("disconnect_provider", {"provider": name})


def test_a_provider_gets_the_approved_details_that_it_asks_for_and_its_code_comes_back(
    stack, florist, tmp_path
):
    name, told = florist
    need = {"id": "flowers", "provider": name, "details": {"name": "<i>Asha</i>"}}
    request = {"timezone": "UTC", "details": {"name": "Ravi", "phone": "555-0100"}}
    plan = opened(stack, need, **request)
    assert plan.ok("get_workspace")["missing_details"] == ["email"]
    plan.ok("create_proposal")
    assert "Florist needs email" in plan.call("request_approval")["error"]["message"]
    plan.ok("set_details", details={"email": "asha-at-home"})
    refused = plan.call("request_approval")
    assert "no email address" in refused["summary"]
    plan.ok("set_details", details={"email": "old@example.org"})
    first = shown(plan)
    plan.ok("set_details", details={"email": "asha@example.org"})
    assert plan.phase != "awaiting_approval"
    second = shown(plan)
    assert second["fingerprint"] != first["fingerprint"]
    assert second["details"] == ["Florist is told, for flowers: name “<i>Asha</i>”; email “asha@example.org”"]
    assert "&lt;i&gt;Asha" in page_of(plan)
    assert "555-0100" not in json.dumps(second)

    stack.terminal.act("approve", {"fingerprint": second["fingerprint"]}, plan.id)
    committed = plan.ok("commit_proposal")
    assert list(told.values()) == [{"name": "<i>Asha</i>", "email": "asha@example.org"}]
    rows = [committed["steps"][0], plan.rows("needs")[0], plan.ok("get_receipt")["itinerary"][0]]
    assert [row["confirmation"] for row in rows] == ["<b>FL-7</b>"] * 3
    assert all("&lt;b&gt;FL-7" in page_of(plan, path) for path in ("", "/receipt"))
    assert "Confirmation: <b>FL-7</b>" in page_of(plan, "/receipt.ics").replace("\r\n ", "")
    assert_receipt_verifies(plan, tmp_path)
    for_the_agent = json.dumps([refused, plan.changes(), plan.rows("request"), rows]).lower()
    assert not any(secret in for_the_agent for secret in ("asha", "ravi", "555-0100"))
    assert opened(stack, need, **request).id == plan.id


def test_a_page_names_items_where_a_tool_gives_their_ids(stack):
    room = {"id": "room", "provider": "hotels", "query": {"item": "goa-doubel"}}
    stay = {"id": "stay", "provider": "hotels", "query": {"item": "goa-single", "quantity": 2}}
    plan = opened(stack, room, stay, timezone="UTC")
    assert "goa-double" in plan.call("create_proposal")["summary"]
    html = urllib3.request("GET", f"{plan.page}?edit=stay", headers={"Cookie": stack.cookie()}).data.decode()
    text = re.sub(r"<[^>]+>", " ", html)
    assert "Goa Single at Lamplighter Hotels, for 2" in text and "for example: Goa Double" in text
    assert "goa-" not in text


def test_offers_that_fit_come_first_so_that_an_agent_need_not_page(stack):
    plan = Workspace(stack, stack.agent.open(plan=TURNS[0].calls[1].arguments["plan"]).id)
    plan.ok("create_proposal")
    verdicts = [row["verdict"] for row in plan.ok("list_offers", need="dinner")["offers"]]
    assert verdicts[0] == "selected" and verdicts[1].startswith("fits")
    assert len(plan.ok("list_offers", need="room")["offers"]) == 3
