"""Connecting a file: what is refused, who may call a connector, and where its secret goes."""

import json
import tomllib
from datetime import timedelta
from zipfile import ZipFile

import pytest
import urllib3

from providers.connectors.mapped.draft import draft
from shared.backup import back_up
from shared.refusal import Refusal
from shared.times import real_clock
from tests.support.connectors import upload
from tests.support.courts import EXAMPLES, TOKEN, mapping, standing
from tests.support.signer import control_header

MISTAKES = [
    ("kind", "htp", "kind"),
    ("name", "../up", "name"),
    ("token", "written-out", "token"),
    ("token_env", "UNSET", "token_env"),
    ("token_env", "WRONG", "token_env"),
    ("token_env", "a s3cret", "token_env"),
    ("timzone", "UTC", "timzone"),
    ("url", "{url}/v2", "search.call"),
    ("headers", {"Authorization": "x"}, "headers"),
    ("search.offers", "slot", "search.offers"),
    ("search.offer.price", "cost", "search.offer.price"),
    ("search.offer.start", "name", "search.offer.start"),
    ("search.offer.id", "sport", "search.offer.id"),
    ("search.offer.title", "name[", "search.offer.title"),
    ("book.call", "POST https://elsewhere/", "book.call"),
    ("book.body.slot", "{offer.__class__}", "book"),
    ("book.body.reference", "none", "book"),
    ("find.booking", "booking", "find.booking"),
    ("find.booking", "@", "find.ref"),
    ("find.call", "GET /booking", "find.call"),
    ("cancel.call", "DELETE /bookings", "cancel"),
]


def test_each_mistake_is_refused_by_its_key_and_changes_nothing(town, courts):
    app, wire = courts
    for path, value, key in MISTAKES:
        table = inner = mapping(wire.url)
        *parents, last = path.split(".")
        for parent in parents:
            inner = inner[parent]
        inner[last] = value.replace("{url}", wire.url) if isinstance(value, str) else value
        with pytest.raises(Refusal) as refused:
            town.connect(table, COURTS_TOKEN=TOKEN, WRONG="wrong-s3cret")
        assert refused.value.message.startswith(f"connector.toml: {key}: "), (path, refused.value.message)
        assert "s3cret" not in refused.value.message
    assert (town.coordinator.services.directory.connected(), town.host.names(), app.bookings) == ({}, [], [])


def test_a_find_that_does_not_filter_is_refused(town, courts):
    app, wire = courts
    app.bookings.append({"slot": 1, "courts": 1, "status": "confirmed", "reference": "theirs", "code": "X"})
    table = mapping(wire.url)
    table["find"]["query"] = {"refrence": "{ref}"}
    with pytest.raises(Refusal, match="does not filter"):
        town.connect(table, COURTS_TOKEN=TOKEN)


def test_only_the_coordinator_may_call_and_the_secret_stays_in_one_file(
    town, courts, tmp_path_factory, caplog
):
    app, wire = courts
    town.connect(mapping(wire.url), COURTS_TOKEN=TOKEN)
    wire.seen.clear()
    for path in ("/c/courts/tools/search_offers", "/c/courts/tools/hold_offer", "/control/remove/courts"):
        for headers in ({}, control_header("connectors")):
            assert urllib3.request("POST", town.site + path, json={}, headers=headers).status == 401
    assert not wire.seen

    town.need("courts", details={"name": "Ann"})
    town.restart_connectors()
    wire.lose_reply("^POST")
    assert town.run() == "committed"
    assert TOKEN not in json.dumps(town.export()) + caplog.text
    (kept,) = [
        each for each in town.folder.rglob("*") if each.is_file() and TOKEN.encode() in each.read_bytes()
    ]
    assert (kept.name, kept.stat().st_mode & 0o077) == ("connector.json", 0)
    back_up(town.folder, archive := tmp_path_factory.mktemp("backup") / "all.zip", first=kept, without=())
    assert TOKEN.encode() in ZipFile(archive).read("connectors/courts/connector.json")

    town.at_home("disconnect_provider", {"provider": "courts"})
    assert not kept.exists()
    town.connect(mapping(wire.url), COURTS_TOKEN=TOKEN)
    town.run("propose_undo")
    assert (len(app.bookings), standing(app)) == (1, 0)


def test_a_name_keeps_its_service_and_its_guarantee(town, courts):
    _, wire = courts
    key = town.connect(mapping(wire.url), COURTS_TOKEN=TOKEN).data["key"]
    with pytest.raises(Refusal, match="another service"):
        town.connect(mapping(wire.service), COURTS_TOKEN=TOKEN)
    with pytest.raises(Refusal, match="promises less"):
        town.connect(mapping(wire.url, "neither"), COURTS_TOKEN=TOKEN)
    assert (
        town.connect(mapping(wire.service) | {"moved_from": wire.url}, COURTS_TOKEN=TOKEN).data["key"] == key
    )


def test_a_day_takes_one_call_and_a_month_every_page(town, courts):
    app, wire = courts
    table = mapping(wire.url)
    table["search"]["days_ahead"] = 30
    assert f"on sale: {len(app.slots)}," in town.connect(table, COURTS_TOKEN=TOKEN).summary
    day = real_clock().date() + timedelta(days=3)
    wire.seen.clear()
    town.need("courts", query={"item": "padel", "earliest": f"{day} 00:00", "latest": f"{day} 23:59"})
    assert wire.seen == [f"GET /slots?from={day}&to={day} "]


@pytest.mark.parametrize(
    "search",
    [
        {"next": "next_page != null", "first_page": 1},
        {"next": "next_page && join('', ['/elsewhere?page=', to_string(next_page)])", "query": {}},
        {"query": {"from": "{day}", "to": "{day}"}},
    ],
)
def test_pages_by_number_by_link_and_by_day(town, courts, search):
    app, wire = courts
    table = mapping(wire.url)
    table["search"] |= {"days_ahead": 23, **search}
    assert f"on sale: {len(app.slots)}," in town.connect(table, COURTS_TOKEN=TOKEN).summary
    assert not wire.count("elsewhere")


def test_text_stays_text_in_paths_queries_headers_and_json(town, courts):
    app, wire = courts
    name, odd_id = 'Zoë "x", {ref} &a=b /../#', "a/../b ?c"
    app.slots.update({odd_id: app.slots[1] | {"price": "1"}})
    table = mapping(wire.url)
    table["book"] |= {"query": {"for": "{details.name}"}, "headers": {"X-For": "{details.name}"}}
    town.connect(table, COURTS_TOKEN=TOKEN)
    town.need("courts", details={"name": name})
    assert town.run() == "committed"
    assert [(each["slot"], each["name"]) for each in app.bookings] == [(odd_id, name)]
    assert wire.count(r"^POST /bookings\?for=[\w%.]+ ") == 1
    app.bookings[0]["code"] = "C1?x#y"
    town.run("propose_undo")
    assert wire.count("^DELETE /bookings/C1%3Fx%23y ") == 1


@pytest.mark.parametrize(
    ("keys", "header", "value"),
    [
        ({"token_env": "S", "token_header": "X-Api-Key"}, "X-Api-Key", "pw"),
        ({"token_env": "S", "token_prefix": "Token"}, "Authorization", "Token pw"),
        ({"username": "ann", "password_env": "S"}, "Authorization", "Basic YW5uOnB3"),
    ],
)
def test_credentials_of_each_form(town, courts, keys, header, value):
    from flask import request

    app, wire = courts
    app.before_request_funcs[None] = [lambda: None if request.headers.get(header) == value else ("", 401)]
    table = {key: each for key, each in mapping(wire.url).items() if key != "token_env"}
    assert "on sale" in town.connect(table | keys, S="pw").summary


def test_the_example_by_the_command_line_and_never_by_an_agent(stack, courts, tmp_path, monkeypatch):
    app, wire = courts
    text = (EXAMPLES / "courts.toml").read_text().replace("http://127.0.0.1:9100", wire.url)
    sent = upload(text, COURTS_TOKEN=TOKEN)
    assert not stack.agent.call(None, "connect_file", sent)["ok"]
    assert stack.agent.try_act("connect_file", sent)["error"]["code"] == "human_only"
    (tmp_path / "courts.toml").write_text(f"lag_seconds = 0\n{text}")
    monkeypatch.setitem(stack.env, "COURTS_TOKEN", TOKEN)
    assert "Connected Riverside Courts" in stack.cli("connect", tmp_path / "courts.toml").stdout
    try:
        first = stack.click("/actions/check_provider", provider="courts")["data"]
        assert "failed" not in [each["outcome"] for each in first["results"]]
        clicked = stack.click("/actions/check_provider", provider="courts", agreed=first["warning"])
        assert clicked["error"]["code"] == "stronger_approval_required"
        assert not stack.terminal.act("check_provider", {"provider": "courts", "agreed": "Other terms"})["ok"]
        assert not wire.count("^POST")
        assert stack.terminal.act("check_provider", {"provider": "courts", "agreed": first["warning"]})["ok"]
        assert app.bookings and standing(app) == 0
        (listed,) = stack.agent.call(None, "list_providers", {"provider": ["courts"]})["data"]["providers"]
        assert listed["details"] == {"required": ["name"]}
    finally:
        stack.terminal.act("disconnect_provider", {"provider": "courts"})


def test_a_draft_connects_once_its_gaps_are_filled(town, courts):
    app, wire = courts

    def has(*names):
        return {"properties": {name: {} for name in names}}

    def as_json(schema):
        return {"content": {"application/json": {"schema": schema}}}

    def listing(key, entry, *parameters):
        reply = as_json({"properties": {key: {"type": "array", "items": entry}}})
        return {
            "parameters": [{"name": each, "in": "query"} for each in parameters],
            "responses": {"200": reply},
        }

    booking = {"$ref": "#/components/schemas/Booking"}
    book = {"requestBody": as_json(has("slot", "reference", "name")), "responses": {"201": as_json(booking)}}
    paths = {
        "/slots": {"get": listing("slots", has("id", "name", "start", "end", "price", "free"), "from", "to")},
        "/bookings": {
            "post": book | {"summary": "Book\nkind = 1"},
            "get": listing("bookings", booking, "reference"),
        },
        "/bookings/{code}": {"delete": {}},
    }
    components = {
        "schemas": {"Booking": has("code", "reference")},
        "securitySchemes": {"a": {"scheme": "bearer"}},
    }
    api = {"openapi": "3.1.0", "info": {"title": "Courts"}, "servers": [{"url": wire.url}]}
    table = tomllib.loads(draft(json.dumps(api | {"paths": paths, "components": components}).encode()))
    with pytest.raises(Refusal, match=r"timezone, currency, find\.cancelled: fill in"):
        town.connect(table, COURTS_TOKEN=TOKEN)
    table["find"]["cancelled"] = "status == 'cancelled'"
    town.connect(table | {"timezone": "UTC", "currency": "EUR"}, COURTS_TOKEN=TOKEN)
    town.need("courts", details={"name": "Ann"})
    assert (town.run(), standing(app)) == ("committed", 1)
