"""Queries, details, fees that rise, offers that start, and whom a mandate is for."""

from datetime import timedelta

import pytest
from flask import Flask, request

from providers.kit import Backend, DetailsSchema, SiteConfig, Stock, add_provider
from providers.kit.tools import answer
from shared.canonical import digest
from tests.support.providers import Business, Clock, Customer, failing, gateway_for, offer, said, serving
from tests.support.signer import site_config
from tests.support.stack import eventually

ASHA = {"name": "Asha Rao"}
NOW, HOUR = Clock()(), timedelta(hours=1)


@pytest.fixture
def front(tmp_path):
    def start(business, **options):
        return Customer(gateway_for(business.backend(**options), tmp_path, Clock()), business.terms)

    return start


def listed(provider, **query):
    found = answer(provider, None, "search_offers", {"query": query})["data"]["offers"]
    return [each["terms"]["id"] for each in found]


def test_a_backend_gets_the_query_and_a_hold_repeats_it_even_after_a_restart(front):
    business, asked = Business(), []

    def offers(query):
        asked.append(query.item)
        return [Stock(business.terms, item="van")] if query.item == "van" else []

    assert listed(front(business, offers=offers).provider, item="van") == ["slot"]
    front(business, offers=offers).booked()
    assert asked == ["van", "van"]


def test_a_hold_lists_nothing_where_offers_can_be_found_by_id(front):
    business = Business()
    customer = front(business, offers=failing(TimeoutError), offer={"slot": Stock(business.terms)}.get)
    assert customer.hold(offer="other").refusal == "unknown_offer"
    assert [customer.booked().ref] == business.bookings


def test_only_the_approved_details_reach_the_business_and_its_code_is_signed_from_then_on(front):
    business, names = Business(), []

    def book(ref, terms, details):
        names.append(details)
        business.book(ref, terms)
        return "WS-17"

    customer = front(business, book=book, details=DetailsSchema.of("name")).holding()
    for sent, approved, code in [
        ({"name": "Mallory"}, ASHA, "mandate_invalid"),
        ({}, ASHA, "mandate_invalid"),
        (ASHA, {}, "mandate_invalid"),
        ({}, {}, "details_invalid"),
        (ASHA | {"pin": "1234"}, ASHA | {"pin": "1234"}, "details_invalid"),
    ]:
        refused = customer.confirm(send={"details": sent}, details=digest(approved) if approved else None)
        assert said(refused) == (code, "held")
        assert not any(value in str(customer.envelope["error"]) for value in sent.values())
    booked = customer.confirm(send={"details": ASHA}, details=digest(ASHA))
    assert customer.provider.db.rows("SELECT details FROM reservations") == [(None,)]
    later = [customer.call("get_status"), customer.release(), customer.cancel()]
    assert ({each.confirmation for each in (booked, *later)}, names) == ({"WS-17"}, [ASHA])


def test_a_retry_after_a_restart_still_has_the_details(front):
    business, names, asked = Business(), [], DetailsSchema.of("name")
    customer = front(business, book=lambda ref, terms, details: 1 / 0, details=asked).holding()
    assert customer.confirm(send={"details": ASHA}, details=digest(ASHA)).status == "pending"
    customer.provider = front(
        business, book=lambda ref, terms, details: names.append(details), details=asked
    ).provider
    assert (customer.status(), names) == ("confirmed", [ASHA])


def test_asking_for_details_that_book_cannot_take_is_an_error():
    with pytest.raises(ValueError, match="parameter named `details`"):
        Business().backend(details=DetailsSchema.of("name"))


def test_a_cancel_costs_the_fee_that_applies_and_never_more_than_was_approved(front):
    rising = offer(cancel_fees=[{"from": NOW + HOUR, "fee": 300}], final_from=NOW + 2 * HOUR)
    business, charged = Business(rising, units=9), []
    early = front(business, cancel=lambda ref, terms: charged.append(terms.cancel_fee)).booked()
    late, too_late = (Customer(early.provider, Stock(rising).terms(2)).booked() for _ in range(2))
    assert early.cancel(fee=300).fee == 0
    early.provider.clock.advance(hours=1)
    assert said(late.cancel(fee=599)) == ("fee_not_approved", "confirmed")
    assert late.cancel(fee=600).fee == 600
    early.provider.clock.advance(hours=1)
    assert said(too_late.cancel(fee=600)) == ("final_booking", "confirmed")
    assert (early.call("get_status").fee, charged) == (0, [0, 600])


def test_an_offer_that_has_started_is_not_listed_held_or_booked(front):
    business = Business(offer(start=NOW + timedelta(minutes=5), end=NOW + HOUR))
    customer = front(business).holding()
    assert listed(customer.provider) == ["slot"]
    customer.provider.clock.advance(minutes=5)
    assert listed(customer.provider) == []
    assert said(Customer(customer.provider, business.terms).hold()) == ("offer_started", "none")
    assert (said(customer.confirm()), business.bookings) == (("offer_started", "held"), [])


def test_a_booking_in_doubt_is_not_tried_again_once_it_has_started(front):
    business = Business(offer(start=NOW + HOUR, end=NOW + 2 * HOUR))
    business.book = failing(TimeoutError)
    customer = front(business).holding()
    assert customer.confirm().status == "pending"
    del business.book
    customer.provider.clock.advance(hours=1)
    assert (customer.status(), business.bookings) == ("released", [])


def test_a_mandate_that_bears_only_the_name_is_refused(front):
    business = Business()
    assert said(front(business).holding().confirm(audience="shop")) == ("mandate_invalid", "held")
    assert business.bookings == []


def test_a_kit_that_cannot_read_its_coordinators_key_says_so(tmp_path):
    with serving(lambda origin: Flask("gone")) as gone:
        pass
    business, config = Business(), SiteConfig("shop", "http://127.0.0.1", tmp_path, coordinator_origin=gone)
    customer = Customer(add_provider(Flask("shop"), config, "Shop", business.backend()), business.terms)
    refused = customer.holding().confirm()
    assert said(refused) == ("coordinator_unreachable", "held")
    assert f"cannot read its coordinator's key: {gone}" in refused.reason


def test_a_nudge_names_the_provider_and_the_ref(tmp_path):
    heard, coordinator = [], Flask("coordinator")
    coordinator.post("/nudge")(lambda: heard.append(request.json) or "")
    with serving(lambda origin: coordinator) as origin:
        config = site_config(tmp_path, coordinator_origin=origin)
        add_provider(Flask("shop"), config, "Shop", Business().backend()).nudge("r" * 16)
        eventually(lambda: heard)
    assert heard == [{"provider": "shop", "ref": "r" * 16}]


def test_one_app_holds_several_providers_that_share_nothing(tmp_path):
    app, backend = Flask("hub"), Backend(list, print, print, lambda ref: "none")
    for name in ("rooms", "vans"):
        add_provider(app, site_config(tmp_path, name), name, backend, prefix=f"/{name}")
    with pytest.raises(ValueError, match="same name and data folder"):
        add_provider(app, site_config(tmp_path, "vans"), "Vans", backend, prefix="/more")
    rooms, vans = (
        app.test_client().get(f"/{name}/.well-known/planpact.json").json for name in ("rooms", "vans")
    )
    assert (rooms["name"], vans["name"], rooms["key"] != vans["key"]) == ("rooms", "vans", True)
    assert app.test_client().post("/vans/tools/search_offers", json={}).json["data"]["offers"] == []
