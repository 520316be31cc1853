"""Money, the shop's own rules, details and later changes, judged by a real pretix's orders."""

import shutil
from datetime import datetime

import pytest

from shared.canonical import digest
from tests.pretix.box_office import BoxOffice, evening, payments
from tests.pretix.test_traps import customer_of, on_sale
from tests.support.providers import said, standing_terms

pytestmark = [pytest.mark.pretix, pytest.mark.timeout(400)]
ROUNDING_MODES = [
    "line",
    "sum_by_net",
    "sum_by_net_only_business",
    "sum_by_net_keep_gross",
    "sum_by_gross",
    "sum_by_net_business_else_gross",
]


def selling(pretix, price="1200.50", tax=None, **event):
    office = BoxOffice(pretix, **event)
    rule = tax and office.post("taxrules/", name={"en": "Tax"}, rate=tax[0], price_includes_tax=tax[1])["id"]
    office.quota(20, [office.product(price=price, tax_rule=rule)])
    return office


def test_forints_with_decimals_are_rounded_up_for_approval(pretix, front):
    office = selling(pretix, "4990", ("27.00", False), currency="HUF")
    site = front(office)
    assert [customer_of(site, count).booked().terms.price for count in (1, 3)] == [6338, 19012]
    assert [(each["status"], each["total"]) for each in office.orders()] == [
        ("p", "6337.30"),
        ("p", "19011.90"),
    ]


def test_a_fee_in_dinars_is_one_that_pretix_can_state(pretix, front):
    office = selling(pretix, "12.35", currency="KWD")
    answer = customer_of(front(office, cancel_fee_percent=10), 1).booked().cancel()
    assert (answer.status, answer.fee) == ("cancelled", 1230)
    assert [(each["total"], each["positions"]) for each in office.orders()] == [("1.23", [])]


@pytest.mark.parametrize("includes_tax", [False, True])
def test_every_rounding_mode_gives_the_total_that_was_listed(pretix, front, includes_tax):
    office, listed = selling(pretix, "99.99", ("19.00", includes_tax), currency="EUR"), []
    for mode in ROUNDING_MODES:
        office.patch("settings/", tax_rounding=mode)
        site = front(office)
        for count in (1, 7):
            customer = customer_of(site, count).holding()
            listed.append(customer.terms.price)
            customer.release()
    assert [int(order["total"].replace(".", "")) for order in office.orders()] == listed
    assert len(set(listed)) > 2, "no mode made a difference"


def test_a_hold_gets_no_invoice_and_a_booking_gets_one(pretix, front):
    office = selling(pretix)
    office.patch("settings/", invoice_generate="True")
    site = front(office)
    customer_of(site).holding().release()
    customer = customer_of(site).holding()
    assert office.get("invoices/")["results"] == []
    code = customer.confirm().confirmation
    assert [invoice["order"] for invoice in office.get("invoices/")["results"]] == [code]
    assert (office.statuses(), payments(office.orders()[1])) == (["c", "p"], [("confirmed", "2401.00")])


def test_a_date_that_can_no_longer_be_paid_for_is_not_offered(pretix, front):
    office = BoxOffice(pretix, has_subevents=True)
    ticket = office.product()
    for days, name in ((3, "Soon"), (9, "Later")):
        office.quota(5, [ticket], subevent=office.date(days, name))
    office.patch("settings/", payment_term_last="RELDATE/6/-/date_from/")
    assert list(on_sale(front(office))) == ["Later: Standing"]
    office.patch("settings/", payment_term_last=evening(-2)[:10])
    assert on_sale(front(office)) == {}


def test_a_later_tier_is_offered_once_the_earlier_is_sold_out(pretix, front):
    office = BoxOffice(pretix)
    early = office.product("Early")
    quota = office.quota(1, [early])
    later = [
        office.product("A", hidden_if_item_available=early["id"]),
        office.product("B", hidden_if_available=quota),
    ]
    office.quota(5, later)
    assert list(on_sale(front(office))) == ["Jazz: Early"]
    office.sell(early, 1)
    assert {title: units for title, (_, units) in on_sale(front(office)).items()} == {
        "Jazz: Early": 0,
        "Jazz: A": 5,
        "Jazz: B": 5,
    }


def test_the_order_gets_the_details_and_its_code_is_the_confirmation(pretix, front):
    office, details = selling(pretix), {"name": "Asha <Rao>", "email": "asha@example.org"}
    customer = customer_of(front(office)).holding()
    answer = customer.confirm(send={"details": details}, details=digest(details))
    (order,) = office.orders()
    assert (order["status"], order["invoice_address"]["name"], order["email"]) == ("p", *details.values())
    assert answer.confirmation == customer.call("get_status").confirmation == order["code"]
    assert standing_terms(customer) == customer.terms


def test_an_email_that_pretix_refuses_books_nothing(pretix, front):
    office, details = selling(pretix), {"email": "nobody at all"}
    customer = customer_of(front(office)).holding()
    answer = customer.confirm(send={"details": details}, details=digest(details))
    assert (said(answer), office.statuses()) == (("rejected", "released"), ["c"])
    assert "nobody" not in answer.reason


def test_an_order_that_staff_cancel_is_withdrawn_at_no_fee(pretix, front):
    office = selling(pretix)
    customer = customer_of(front(office, cancel_fee_percent=10)).booked()
    office.post(f"orders/{office.orders()[0]['code']}/mark_canceled/")
    answer = customer.call("get_status")
    assert (answer.status, answer.fee) == ("cancelled", 0)


def test_a_moved_date_and_a_dearer_order_are_changes_that_a_cancel_must_name(pretix, front):
    office = BoxOffice(pretix, has_subevents=True)
    date = office.date(5)
    office.quota(5, [office.product()], subevent=date)
    customer = customer_of(front(office)).booked()
    office.patch(f"subevents/{date}/", date_from=evening(6), date_to=evening(6, 21), is_public=False)
    office.patch(f"orderpositions/{office.orders()[0]['positions'][0]['id']}/", price="1300.50")
    customer.provider = front(office).gateway
    moved = standing_terms(customer)
    assert (moved.start, moved.price) == (datetime.fromisoformat(evening(6)), 250100)
    assert said(customer.cancel()) == ("mandate_invalid", "confirmed")
    customer.terms = moved
    assert (customer.cancel().status, office.statuses()) == ("cancelled", ["c"])


def test_a_hold_that_staff_mark_as_paid_is_no_booking(pretix, front):
    office = selling(pretix)
    customer = customer_of(front(office)).holding()
    office.post(f"orders/{office.orders()[0]['code']}/mark_paid/")
    assert (customer.release().status, office.statuses()) == ("released", ["c"])


def test_a_late_hold_after_the_folder_was_lost_leaves_the_order_paid(pretix, front, tmp_path):
    office = selling(pretix)
    customer = customer_of(front(office)).booked()
    shutil.rmtree(tmp_path / "pretix")
    customer.provider = front(office).gateway
    assert (customer.hold().status, office.statuses()) == ("confirmed", ["p"])
