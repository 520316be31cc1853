import json
from datetime import date, timedelta
from pathlib import Path
from types import SimpleNamespace

import jsonschema
import pytest
from flask import Flask

from providers.bundled import PROVIDERS
from providers.kit import add_provider, openapi
from providers.kit.tools import answer
from providers.simulated import controls, transit
from providers.simulated.faults import IN_TRANSIT, ON_THE_MERITS
from providers.simulated.site import open_simulation, simulated_site
from providers.simulated.slots import create_app
from providers.simulated.slots.seller import seller_of
from providers.simulated.slots.shop import load_shop
from shared.canonical import digest
from shared.protocol.messages import AT_ONCE, FAULTS
from shared.protocol.offers import Offer
from shared.protocol.signing import SigningKey, new_private_key
from shared.tools.paging import OUTPUT_BUDGET
from tests.support.budgets import assert_within_budgets
from tests.support.providers import Business, Clock, Customer, standing_terms
from tests.support.signer import control_header, site_config

SLOT_SELLERS = [name for name, module in PROVIDERS.items() if module == "providers.simulated.slots"]
DOCS = Path(__file__).parents[2] / "docs"


class Site:
    def __init__(self, folder):
        config, shop = site_config(folder, "internet"), load_shop("internet")
        self.simulation = open_simulation(config, seller_of(shop, "internet"))
        self.simulation.clock = Clock()
        self.app = simulated_site(config, self.simulation, shop.look)
        self.app.add_url_rule("/s/<sandbox>/control/extra", "extra", lambda sandbox: "done")
        self.client = self.app.test_client()
        self.control("seed", today="2027-03-01")
        self.customer = Customer(self.simulation, self.simulation.on_sale("a")[0].offer, "a").holding()

    def control(self, name, **body):
        return self.client.post(f"/s/a/control/{name}", json=body, headers=control_header("internet"))

    def read(self, path):
        return self.client.get(path, headers=control_header("internet")).json["data"]

    def send(self, step):
        tool = {"confirm": "confirm_hold", "cancel": "cancel_booking"}[step]
        body = {"ref": self.customer.ref, "mandate": self.customer.mandate(step)}
        return self.client.post(f"/s/a/tools/{tool}", json=body)


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path)


def test_the_page_moves_and_withdraws_a_booking_and_nudges_each_time(site):
    def press(fault):
        return site.client.post("/s/a/change", json={"fault": fault, "confirmation": code}).json["ok"]

    nudged, customer = [], site.customer
    site.simulation.nudge = nudged.append
    assert site.control("fault", fault="provider-cancels").json["error"]["code"] == "not_booked"
    code = customer.confirm().confirmation
    assert code in site.client.get("/s/a/").text
    assert press("provider-moves")
    assert (standing_terms(customer).start - customer.terms.start).days == 1
    assert press("provider-cancels") and not press("provider-cancels")
    assert [(row["status"], row["fee"]) for row in site.read("/control/ledger")["reservations"]] == [
        ("cancelled", 0)
    ]
    assert nudged == [customer.ref] * 2


def test_every_fault_is_implemented():
    assert IN_TRANSIT.union(AT_ONCE, *ON_THE_MERITS.values()) == set(FAULTS)


@pytest.mark.parametrize(("fault", "status"), [("error", 500), ("rate-limited", 429)])
def test_a_passing_fault_strikes_once_before_the_work(site, fault, status):
    site.control("fault", fault=fault)
    assert site.read("/s/a/control/fault") == {"fault": fault}
    response = site.send("confirm")
    assert (response.status_code, site.customer.status()) == (status, "held")
    assert response.headers.get("Retry-After") == ("1" if status == 429 else None)
    assert site.send("confirm").json["data"]["status"] == "confirmed"
    assert site.read("/s/a/control/fault") == {"fault": None}


@pytest.mark.parametrize("fault", ["reply-lost", "garbled"])
def test_a_lost_answer_stays_lost_and_only_a_look_up_finds_the_work(site, fault):
    for step, status in (("confirm", "confirmed"), ("cancel", "cancelled")):
        site.control("fault", fault=fault)
        assert [site.send(step).get_json(silent=True) for _ in range(3)] == [None] * 3
        found = site.client.post("/s/a/tools/get_status", json={"ref": site.customer.ref})
        assert found.json["data"]["status"] == status


@pytest.mark.parametrize(("fenced", "status"), [(True, "released"), (False, "confirmed")])
def test_a_late_confirm_lands_unless_it_was_fenced(site, monkeypatch, fenced, status):
    timers = []
    monkeypatch.setattr(transit.threading.Timer, "start", lambda timer: timers.append(timer))
    site.control("fault", fault="late")
    assert (site.send("confirm").status_code, site.customer.status()) == (504, "held")
    if fenced:
        site.customer.release()
    timers[0].function()
    assert site.customer.status() == status


def test_a_slow_confirm_still_succeeds(site, monkeypatch):
    pauses = []
    monkeypatch.setattr(transit, "time", SimpleNamespace(sleep=pauses.append))
    site.control("fault", fault="slow")
    assert site.send("confirm").json["ok"]
    assert pauses == [transit.SLOW_SECONDS]


@pytest.mark.parametrize("ending", ["time", "clear"])
def test_down_takes_one_sandbox_away_for_a_while(site, ending):
    site.simulation.seed("b", date(2027, 3, 1))
    site.control("fault", fault="down")
    assert site.send("confirm").status_code == 503
    assert [site.client.post(f"/s/{each}/tools/search_offers").status_code for each in "ab"] == [503, 200]
    assert site.read("/s/a/control/fault") == {"fault": "down"}
    if ending == "time":
        site.simulation.clock.advance(seconds=8)
    else:
        site.control("fault", fault=None)
    assert site.send("confirm").json["ok"]


@pytest.mark.parametrize("path", ["/control/ledger", "/s/a/control/fault", "/s/a/control/extra"])
def test_controls_need_this_sites_control_ticket(site, path):
    stranger = control_header("internet", SigningKey(new_private_key()))
    wrong = [{}, stranger, control_header("mail"), control_header("internet", purpose="list")]
    assert [site.client.get(path, headers=each).status_code for each in wrong] == [401] * 4
    assert site.client.get(path, headers=control_header("internet")).status_code == 200


def test_bad_controls_are_refused_and_seeding_again_resets_nothing(site):
    assert "slot-lost" in site.control("fault", fault="gremlins").json["error"]["fix"]
    assert site.control("seed", today="9999-12-31").status_code == 400
    before = site.simulation.on_sale("a")
    assert site.control("seed", today="2030-01-01").json["ok"]
    assert site.simulation.on_sale("a") == before


def test_the_ledger_pages_through_protocol_reservations_only(site, monkeypatch):
    monkeypatch.setattr(controls, "LEDGER_PAGE", 1)
    site.send("confirm")
    stock = site.simulation.on_sale("a")
    assert site.client.post("/s/a/take", json={"offer": stock[1].offer.id}).json["ok"]
    Customer(site.simulation, stock[2].offer, "a").release()
    second = Customer(site.simulation, stock[2].offer, "a").holding()
    rows, after = [], 0
    while after is not None:
        page = site.read(f"/control/ledger?after={after}")
        rows, after = rows + page["reservations"], page["next_after"]
    assert [(row["ref"], row["status"]) for row in rows] == [
        (site.customer.ref, "confirmed"),
        (second.ref, "held"),
    ]
    assert rows[0]["mandate"] == site.customer.mandate("confirm")
    assert site.read("/control/ledger?sandbox=b")["reservations"] == []


def test_the_page_shows_no_refs_and_its_version_follows_every_change(site):
    def version():
        return site.client.get("/s/a/version").json["version"]

    seen = [version()]
    site.simulation.clock.advance(minutes=15)
    seen.append(version())
    site.client.post("/s/a/take", json={"offer": site.customer.terms.id})
    assert len({*seen, version(), version()}) == 3
    page = site.client.get("/s/a/")
    assert "Taken by another customer" in page.text and site.customer.ref not in page.text
    assert "frame-ancestors http://localhost:8400" in page.headers["Content-Security-Policy"]
    assert "/s/a/" not in site.client.get("/").text, "a sandbox's name is its only secret"


@pytest.mark.parametrize("name", SLOT_SELLERS)
def test_a_slot_sellers_tools_keep_to_the_webmcp_budgets(tmp_path, name):
    client = create_app(site_config(tmp_path, name)).test_client()
    client.post("/s/a/control/seed", json={"today": "2027-03-01"}, headers=control_header(name))
    found = client.post("/s/a/tools/search_offers", json={})
    assert found.json["data"]["offers"] and len(found.text) <= OUTPUT_BUDGET
    for tool in client.get("/s/a/tools").json["tools"]:
        assert_within_budgets(tool)
        assert all(each["description"] for each in tool["inputSchema"]["properties"].values())


def test_a_slot_keeps_its_local_time_on_the_day_the_clocks_change():
    shop = load_shop("transfers")
    slot = shop.offers[0].model_copy(update={"zone": "America/New_York"})
    today = date(2026, 3, 8) - timedelta(days=slot.day)
    assert f"{slot.start:%H:%M}" == "13:30"
    assert shop.offer("transfers", slot, today).start.isoformat() == "2026-03-08T17:30:00+00:00"


def test_the_kit_leaves_the_host_apps_routes_headers_and_errors_alone(tmp_path):
    app = Flask("host")
    app.add_url_rule("/tools", "own_tools", lambda: "spanners", methods=["GET", "POST"])
    for code in (404, 413):
        app.register_error_handler(code, lambda error: ("the host's page", error.code))
    client = app.test_client()
    add_provider(app, site_config(tmp_path), "Shop", Business().backend(), prefix="/pact")
    own = client.post("/tools", data=b"x" * 10**6, headers={"Origin": "http://elsewhere.test"})
    assert (own.text, set(own.headers.keys())) == ("spanners", {"Content-Type", "Content-Length"})
    assert client.get("/missing").text == "the host's page"
    search = "/pact/tools/search_offers"
    assert client.post(search, json={}).json["ok"]
    assert client.post(search, data="{").json["error"]["code"] == "invalid_input"
    assert client.post(search, data=b"x" * 10**6).json["error"]["code"] == "too_large"
    assert client.post(search, headers={"Origin": "http://elsewhere.test"}).status_code == 403


def test_the_published_openapi_is_current_and_describes_real_answers(site):
    published = json.loads((DOCS / "openapi.json").read_text())
    assert published == openapi.document(), "Run: python -m providers.kit.openapi > docs/openapi.json"
    hold = {"ref": site.customer.ref, "offer": site.customer.terms.id}
    for tool, arguments in (
        ("search_offers", {}),
        ("hold_offer", hold),
        ("hold_offer", hold | {"quantity": 2}),
    ):
        response = published["paths"][f"/tools/{tool}"]["post"]["responses"]["200"]
        schema = {**response["content"]["application/json"]["schema"], "components": published["components"]}
        jsonschema.validate(answer(site.simulation, "a", tool, {"nonce": "n", **arguments}), schema)


def test_the_documented_terms_hash_is_right():
    section = (DOCS / "protocol.md").read_text().partition("### Terms hash")[2]
    terms = json.loads(section.partition("```json")[2].partition("```")[0])
    assert digest(terms) == Offer(**terms).terms_hash()
    assert f"`{digest(terms)}`" in section
