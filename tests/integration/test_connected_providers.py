"""Workspaces on providers that the owner connected."""

import json
import secrets
from base64 import b64encode
from contextlib import ExitStack

import pytest
from flask import Flask

from providers.kit import Backend, SiteConfig, Stock, add_provider
from tests.support.providers import offer, serving
from tests.support.stack import Workspace


@pytest.fixture
def shop(stack, tmp_path):
    """Starts a provider with one unit, which all its offers share, and connects it."""

    def start(*terms, name=None):
        name, booked = name or f"shop-{secrets.token_hex(3)}", []

        def book(ref, terms):
            booked.append(ref)

        def offers():
            return [Stock(offer(provider=name, **each), 1 - len(booked), shares="room") for each in terms]

        def make_app(origin):
            app, config = Flask(name), SiteConfig(name, origin, tmp_path / secrets.token_hex(4), stack.origin)
            backend = Backend(
                offers, book, lambda *_: None, lambda ref: "confirmed" if ref in booked else "none"
            )
            add_provider(app, config, name, backend)
            return app

        origin = servers.enter_context(serving(make_app))
        stack.terminal.try_act("connect_provider", {"url": origin})
        return name, origin

    with ExitStack() as servers:
        yield start


def open_with(stack, *needs, rules=()):
    file = {"title": "Test", "currency": "INR", "timezone": "UTC", "needs": needs, "rules": rules}
    upload = {"filename": "test.json", "content": b64encode(json.dumps(file).encode()).decode()}
    return Workspace(stack, stack.terminal.act("open_file", upload)["workspace_id"])


def test_a_site_under_a_connected_name_gets_no_test_mandates(stack, shop):
    name, _ = shop({})
    _, impostor = shop({}, name=name)
    refused = stack.cli("check-provider", impostor, "--yes")
    assert refused.returncode == 1
    assert "connected at another address" in refused.stderr


def test_a_providers_attributes_cannot_pass_for_our_figures(stack, shop):
    name, _ = shop({"attributes": {"total": 1, "refund": 5}})
    workspace = open_with(stack, {"id": "room", "provider": name})
    assert "attributes" not in workspace.ok("create_proposal")
    proposal = workspace.ok("create_proposal", optimise=["most:refund", "least:total"])
    assert (proposal["total"], proposal["attributes"]) == ("₹10", {"refund": 5, "total": 1})
    assert "refund" not in proposal


def test_the_terminal_shows_the_small_print_and_what_is_not_kept(stack, shop):
    name, _ = shop({"detail": "A no-show costs ₹5,000."})
    wish = {"id": "cheap", "kind": "budget", "max": "1", "soft": True}
    workspace = open_with(stack, {"id": "room", "provider": name}, rules=[wish])
    workspace.ok("create_proposal")
    shown = stack.cli(
        "approve", workspace.id, workspace.ok("request_approval")["fingerprint"], input="n\n"
    ).stderr
    assert "A no-show costs ₹5,000." in shown
    assert "NOT KEPT: Total ₹10 is over" in shown


def test_a_plan_made_without_a_competitor_says_so(stack, shop):
    (cheap, _), (dear, _) = shop({"price": 100}), shop({"price": 900})
    workspace = open_with(stack, {"id": "room", "provider": [cheap, dear]})
    stack.terminal.act("disconnect_provider", {"provider": cheap})
    envelope = workspace.call("create_proposal")
    assert f"without {cheap}" in envelope["summary"]
    assert envelope["data"]["planner"] == "feasible"


def test_our_own_hold_does_not_hide_another_rate_for_the_same_room(stack, shop):
    name, _ = shop(
        {"name": "basic", "attributes": {"flexible": 0}},
        {"name": "flex", "price": 2000, "attributes": {"flexible": 1}},
    )
    workspace = open_with(stack, {"id": "room", "provider": name})
    workspace.ok("create_proposal")
    workspace.ok("request_approval")
    workspace.ok("add_rule", rule={"id": "flexible", "kind": "limit", "attribute": "flexible", "min": 1})
    assert workspace.ok("create_proposal")["steps"][0]["offer"] == "flex"
    assert workspace.ok("request_approval", proposal_id="B")["status"] == "requires_user_action"


def test_an_optional_need_that_is_gone_leaves_nothing_to_repair(stack):
    extra = {"id": "extra", "provider": "mail", "optional": True}
    workspace = open_with(stack, {"id": "power", "provider": "electricity"}, extra)
    workspace.ok("create_proposal")
    offers = [row["offer"] for row in workspace.ok("list_offers", need="extra")["offers"]]
    workspace.ok("modify_proposal", need="extra", offer=offers[0])
    workspace.approve("A")
    workspace.fault("mail", "slot-lost")
    assert workspace.call("commit_proposal")["phase"] == "partial"
    assert "what stands keeps every rule" in workspace.call("propose_repair")["summary"]
    assert "create_proposal" in workspace.tools()
