"""What pretix does that a naive client would not expect, shown on the real server."""

import pytest

from providers.connectors.pretix.shop import UNLIMITED
from tests.pretix.box_office import BoxOffice, evening, payments
from tests.support.providers import Customer, said

pytestmark = [pytest.mark.pretix, pytest.mark.timeout(400)]


@pytest.fixture
def office(pretix):
    return BoxOffice(pretix)


@pytest.fixture
def ticket(office):
    product = office.product()
    office.quota(2, [product])
    return product


@pytest.fixture
def site(front, office, ticket):
    return front(office)


def customer_of(site, quantity=2):
    (stock,) = site.gateway.on_sale(None)
    return Customer(site.gateway, stock.terms(quantity))


def on_sale(site):
    return {each.offer.title: (each.offer.price, each.units) for each in site.gateway.on_sale(None)}


def expire_and_resell(office, ticket):
    office.post(f"orders/{office.orders()[0]['code']}/mark_expired/")
    office.sell(ticket, 2)


def test_lost_replies_make_one_order_and_one_payment(site, office, wire):
    customer = customer_of(site)
    wire.lose_reply("^POST [^ ]*/orders/ ")
    assert customer.hold().status == "pending"
    wire.lose_reply("^POST [^ ]*/mark_paid/ ")
    assert customer.holding().confirm().status == "pending"
    assert customer.release().status == "confirmed"
    (order,) = office.orders()
    assert (order["status"], payments(order)) == ("p", [("confirmed", "2401.00")])


def test_an_order_that_lands_after_the_fence_is_cancelled_and_no_other(site, office, ticket, wire):
    late = customer_of(site, 1)
    customer_of(site, 1).holding()
    wire.delay("^POST [^ ]*/orders/ ")
    assert (late.hold().status, late.release().status) == ("pending", "released")
    assert wire.delayed.pop()().status == 201
    site.tidy()
    assert office.statuses() == ["n", "c"]


def test_a_late_payment_does_not_revive_a_cancelled_booking(site, office, wire):
    customer = customer_of(site).holding()
    wire.delay("^POST [^ ]*/mark_paid/ ")
    assert (customer.confirm().status, customer.status()) == ("pending", "confirmed")
    assert customer.cancel().status == "cancelled"
    assert wire.delayed.pop()().status == 400
    assert office.statuses() == ["c"]


def test_a_price_that_changed_since_the_search_is_not_overridden(site, office, ticket):
    customer = customer_of(site)
    office.patch(f"items/{ticket['id']}/", default_price="1300.00")
    assert said(customer.hold()) == ("rejected", "released")
    assert office.orders() == []
    assert customer_of(site).booked().terms.price == 260000


def test_an_order_that_staff_changed_is_not_paid(site, office):
    customer = customer_of(site).holding()
    office.patch(f"orderpositions/{office.orders()[0]['positions'][0]['id']}/", price="9999.00")
    assert said(customer.confirm()) == ("rejected", "released")
    assert [(order["status"], payments(order)) for order in office.orders()] == [("c", [])]


def test_seats_that_go_just_before_the_hold_are_sold_out(site, office, ticket, wire):
    wire.on_next("^POST [^ ]*/orders/ ", lambda deliver: office.sell(ticket, 1) and deliver())
    assert said(customer_of(site).hold()) == ("sold_out", "released")
    assert office.statuses() == ["p"]


def test_an_expired_order_is_booked_if_its_seats_remain(site, office):
    customer = customer_of(site).holding()
    office.post(f"orders/{office.orders()[0]['code']}/mark_expired/")
    assert customer.confirm().status == "confirmed"
    assert office.statuses() == ["p"]


def test_the_payment_that_a_refused_mark_paid_records_is_taken_back(site, office, ticket, wire):
    customer = customer_of(site).holding()
    wire.on_next("^POST [^ ]*/mark_paid/ ", lambda deliver: expire_and_resell(office, ticket) or deliver())
    assert said(customer.confirm()) == ("sold_out", "released")
    order = office.orders()[0]
    assert (order["status"], payments(order)) == ("c", [("confirmed", "2401.00")])
    assert [(refund["state"], refund["amount"]) for refund in order["refunds"]] == [("done", "2401.00")]


def test_a_cancellation_with_a_fee_counts_though_the_order_stays_paid(front, office, ticket, wire):
    site = front(office, cancel_fee_percent=10)
    customer = customer_of(site).booked()
    wire.lose_reply("^POST [^ ]*/mark_canceled/ ")
    assert customer.cancel().status == "pending"
    answer = customer.cancel()
    assert (answer.status, answer.fee) == ("cancelled", 24010)
    assert [(each["status"], each["total"], each["positions"]) for each in office.orders()] == [
        ("p", "240.10", [])
    ]


def test_a_hold_that_staff_cancelled_with_a_fee_is_not_paid(site, office):
    customer = customer_of(site).holding()
    office.post(f"orders/{office.orders()[0]['code']}/mark_canceled/", cancellation_fee="5.00")
    assert said(customer.confirm()) == ("rejected", "released")
    assert payments(office.orders()[0]) == []


def test_a_used_ticket_is_not_cancelled(site, office):
    customer = customer_of(site).booked()
    door = office.post("checkinlists/", name="Door", all_products=True)["id"]
    office.post(f"checkinlists/{door}/positions/{office.orders()[0]['positions'][0]['id']}/redeem/")
    assert said(customer.cancel()) == ("rejected", "confirmed")
    assert office.statuses() == ["p"]


def test_a_free_ticket_is_not_booked_by_holding_it(front, office):
    office.quota(2, [office.product(price="0.00")])
    site = front(office)
    customer = customer_of(site).holding()
    assert (office.statuses(), on_sale(site)) == (["n"], {"Jazz: Standing": (0, 0)})
    assert customer.confirm().status == "confirmed"
    assert office.statuses() == ["p"]


def test_a_limit_on_one_order_is_kept(front, office):
    office.quota(5, [office.product(max_per_order=1)])
    assert said(customer_of(front(office)).hold()) == ("rejected", "released")
    assert office.orders() == []


def test_only_what_the_shop_would_sell_is_offered(front, office):
    extras = office.post("categories/", name={"en": "Extras"}, is_addon=True)["id"]
    withheld = [
        {"active": False},
        {"require_voucher": True},
        {"require_approval": True},
        {"available_from": evening(1)},
        {"available_until": evening(-1)},
        {"all_sales_channels": False, "limit_sales_channels": []},
        {"category": extras},
    ]
    plain = office.product("<b>Plain</b>", allow_cancel=False)
    office.quota(None, [plain, *(office.product(str(each), **each) for each in withheld)])
    office.product("In no quota")
    site = front(office)
    assert on_sale(site) == {"Jazz: <b>Plain</b>": (120050, UNLIMITED), "Jazz: In no quota": (120050, 0)}
    assert site.gateway.on_sale(None)[0].offer.final
    assert "&lt;b&gt;Plain" in site.app.test_client().get("/").text
    office.patch("", live=False)
    assert on_sale(front(office)) == {}


def test_listed_prices_are_what_pretix_charges(pretix, front):
    office = BoxOffice(pretix, has_subevents=True, currency="JPY", testmode=True)
    tax = office.post("taxrules/", name={"en": "Tax"}, rate="10.00", price_includes_tax=False)["id"]
    sizes = [{"value": {"en": "Stalls", "de": "Parkett"}}, {"value": {"ja": "桟敷"}, "default_price": "2005"}]
    seat = office.product("Seat", "1000", tax_rule=tax, variations=sizes)
    box = seat["variations"][1]["id"]
    dates = [
        office.date(1, "Mon"),
        office.date(2, "Tue", item_price_overrides=[{"item": seat["id"], "price": "1500"}]),
        office.date(3, "Wed", variation_price_overrides=[{"variation": box, "disabled": True}]),
        office.date(4, "Thu", presale_start=evening(2)),
        office.date(-2, "Past"),
    ]
    for date in dates:
        office.quota(5, [seat], subevent=date)
    office.quota(3, [seat], subevent=dates[0])
    site = front(office, language="de")
    assert on_sale(site) == {
        "Mon: Seat, Parkett": (1100, 3),
        "Mon: Seat, 桟敷": (2206, 3),
        "Tue: Seat, Parkett": (1650, 5),
        "Tue: Seat, 桟敷": (2206, 5),
        "Wed: Seat, Parkett": (1100, 5),
    }
    for stock in site.gateway.on_sale(None):
        Customer(site.gateway, stock.offer).holding()
    assert [order["total"] for order in office.orders()] == [
        f"{n}.00" for n in (1100, 2206, 1650, 2206, 1100)
    ]
    assert all(order["testmode"] for order in office.orders())


def test_a_series_longer_than_a_page_is_offered_whole(pretix, front):
    office = BoxOffice(pretix, has_subevents=True)
    ticket = office.product()
    for day in range(1, 53):
        office.quota(day, [ticket], subevent=office.date(day))
    assert [each.units for each in front(office).gateway.on_sale(None)] == list(range(1, 53))
