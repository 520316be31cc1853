from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from providers.kit.ledger import MIGRATIONS, all_reservations
from providers.kit.stock import Stock
from providers.kit.tools import answer
from providers.simulated.sandbox import Seller
from providers.simulated.simulation import Simulation
from shared.canonical import digest
from shared.protocol.messages import Answer
from shared.protocol.offers import Resource
from shared.protocol.signing import SigningKey, new_private_key
from shared.sqlite import Sqlite
from tests.support.providers import TODAY, Clock, Customer, offer, said
from tests.support.signer import KEY

SLOT = offer(start="2027-03-02T10:00Z", end="2027-03-02T11:00Z", cancel_fee=100)
STOCK = [
    Stock(SLOT, item="visit"),
    Stock(offer("final", final=True)),
    Stock(offer("seats", cancel_fee=50, loads={"ana": 2}), units=5, shares="hall"),
    Stock(offer("boxes"), units=5, shares="hall"),
    Stock(offer("as-is", price=0, standing=True), units=0),
]


def simulation(path=None, seller=None):
    seller = seller or Seller(lambda sandbox: STOCK)
    made = Simulation(seller, "shop", Sqlite(path, MIGRATIONS), lambda: KEY.public, clock=Clock())
    made.seed("a", TODAY)
    return made


@pytest.fixture
def shop():
    return simulation()


@pytest.fixture
def customer(shop):
    return Customer(shop, SLOT, "a")


def listed(shop, sandbox="a", **query):
    found = answer(shop, sandbox, "search_offers", {"query": query, "limit": 50})["data"]["offers"]
    return {each["terms"]["id"]: each for each in found}


def statuses(shop):
    return [found.status for _, _, found in all_reservations(shop.db, shop.clock())]


def test_repeats_of_every_step_change_nothing(shop, customer):
    assert customer.hold() == customer.hold()
    assert [said(customer.confirm()) for _ in range(2)] == [(None, "confirmed")] * 2
    assert said(customer.hold()) == said(customer.release()) == (None, "confirmed")
    assert [customer.cancel().fee for _ in range(2)] == [100, 100]
    assert statuses(shop) == ["cancelled"]
    assert listed(shop)["slot"]["available"] == 1


@pytest.mark.parametrize("change", [{"offer": "final"}, {"quantity": 2}])
def test_a_ref_that_comes_back_with_another_body_is_refused(customer, change):
    first = customer.hold()
    again = customer.hold(**change)
    assert said(again) == ("ref_mismatch", "held")
    assert (again.terms_hash, again.held_until) == (SLOT.terms_hash(), first.held_until)


def test_a_confirm_after_the_hold_lapsed_cannot_overbook(shop, customer):
    customer.hold()
    shop.clock.advance(minutes=15)
    assert said(customer.hold()) == ("hold_expired", "expired")
    Customer(shop, SLOT, "a").booked()
    shop.clock.advance(minutes=-10)
    assert said(customer.confirm()) == ("hold_expired", "expired")
    assert statuses(shop) == ["expired", "confirmed"]


@pytest.mark.parametrize("held_first", [False, True])
def test_a_release_that_overtakes_the_hold_or_confirm_wins(shop, customer, held_first):
    if held_first:
        customer.hold()
    assert said(customer.release()) == (None, "released")
    assert said(customer.hold()) == said(customer.confirm()) == ("fenced", "released")
    assert "slot" in listed(shop)


def test_a_slow_undo_of_the_first_attempt_leaves_the_second_alone(shop, customer):
    customer.booked().cancel()
    Customer(shop, SLOT, "a").booked()
    assert customer.cancel().status == customer.release().status == "cancelled"
    assert said(customer.confirm()) == ("fenced", "cancelled")
    assert statuses(shop) == ["cancelled", "confirmed"]


def test_ten_customers_on_two_connections_race_for_the_last_slot_and_one_wins(tmp_path):
    shops = [simulation(tmp_path / "shop.db") for _ in range(2)]
    customers = [Customer(shops[n % 2], SLOT, "a") for n in range(10)]
    with ThreadPoolExecutor(10) as pool:
        refusals = list(pool.map(lambda each: each.hold().refusal or each.confirm().refusal, customers))
    assert (refusals.count(None), refusals.count("sold_out")) == (1, 9)
    assert statuses(shops[0]) == ["confirmed"]


@pytest.mark.parametrize("step", ["confirm", "cancel"])
@pytest.mark.parametrize(
    "altered",
    [
        {"key": SigningKey(new_private_key())},
        {"audience": "elsewhere"},
        {"sandbox": "b"},
        {"sandbox": None},
        {"ref": "another-ref-entirely"},
        {"terms_hash": offer(price=1).terms_hash()},
        {"audience": f"shop#{KEY.public.text}"},
    ],
    ids=lambda altered: next(iter(altered)),
)
def test_a_mandate_that_differs_in_any_field_does_nothing(customer, step, altered):
    before = (customer.holding() if step == "confirm" else customer.booked()).status()
    assert said(getattr(customer, step)(**altered)) == ("mandate_invalid", before)
    assert "request_approval" in customer.envelope["error"]["fix"]


def test_a_mandate_to_confirm_has_no_fee(customer):
    assert said(customer.holding().confirm(fee=1)) == ("mandate_invalid", "held")


def test_a_mandate_to_confirm_cannot_cancel(customer):
    assert said(customer.booked().cancel(action="confirm")) == ("mandate_invalid", "confirmed")


def test_a_mandate_is_dead_at_its_expiry_but_a_late_repeat_gets_its_answer(shop, customer):
    now = shop.clock()
    assert said(customer.holding().confirm(expires_at=now)) == ("mandate_expired", "held")
    assert said(customer.confirm(expires_at=now + timedelta(microseconds=1))) == (None, "confirmed")
    assert said(customer.confirm(expires_at=now)) == (None, "confirmed")
    assert said(customer.cancel(expires_at=now)) == ("mandate_expired", "confirmed")


def test_steps_out_of_order_are_refused_by_name(shop, customer):
    assert said(customer.confirm()) == ("no_hold", "none")
    assert said(customer.hold(offer="as-is")) == said(customer.hold(offer="x")) == ("unknown_offer", "none")
    assert said(customer.holding().cancel()) == ("not_booked", "held")
    assert said(Customer(shop, STOCK[1].offer, "a").booked().cancel()) == ("final_booking", "confirmed")


def test_a_search_prices_the_whole_quantity_and_keeps_standing_offers(shop):
    found = listed(shop, quantity=3)
    assert list(found) == ["seats", "boxes", "as-is"]
    terms = found["seats"]["terms"]
    assert (terms["price"], terms["cancel_fee"], terms["loads"]) == (3000, 150, {"ana": 6})


def test_a_search_filters_by_item_and_time(shop):
    assert list(listed(shop, item="visit", earliest="2027-03-02T10:00Z", latest="2027-03-02T11:00Z")) == [
        "slot"
    ]
    assert not listed(shop, item="visit", earliest="2027-03-02T10:01Z")
    assert not listed(shop, item="visit", latest="2027-03-02T10:59Z")


def test_offers_share_a_pool_within_one_sandbox_only(shop):
    shop.seed("b", TODAY)
    Customer(shop, STOCK[2].terms(4), "a").booked()
    assert (listed(shop)["boxes"]["available"], listed(shop, "b")["boxes"]["available"]) == (1, 5)


def test_an_answer_signs_the_request_and_the_data(shop):
    arguments = {"nonce": "once", "limit": 1}
    envelope = answer(shop, "a", "search_offers", arguments)
    signed = shop.key.public.verify(envelope["signature"], Answer)
    assert (signed.nonce, signed.request, signed.data) == (
        "once",
        digest(arguments),
        digest(envelope["data"]),
    )
    assert "signature" not in answer(shop, "a", "search_offers", {})


def test_a_missing_sandbox_never_vouches_for_a_fence(shop):
    assert said(Customer(shop, SLOT, "lost").release()) == ("not_found", None)


@pytest.mark.parametrize("arguments", [[], None, {"nonce": 3}, {"nonce": "n", "limit": 2**60}, {"limit": 0}])
def test_malformed_arguments_are_refused(shop, arguments):
    assert answer(shop, "a", "search_offers", arguments)["error"]["code"] == "invalid_input"


def test_facts_are_served_only_where_there_are_resources_and_follow_the_bookings(shop):
    def funds(sandbox):
        return [Resource(id="funds", label="Funds", capacity=sum(each.price for each in sandbox.bookings()))]

    bank = simulation(seller=Seller(lambda sandbox: STOCK, funds))
    Customer(bank, SLOT, "a").booked()
    assert answer(bank, "a", "get_facts", {})["data"]["resources"][0]["capacity"] == 1000
    assert answer(shop, "a", "get_facts", {})["error"]["code"] == "unknown_tool"


@pytest.mark.parametrize(
    ("fault", "price"), [("slot-lost", None), ("hold-expired", 1000), ("price-changed", 1100)]
)
def test_a_fault_lapses_the_hold_and_leaves_the_market_as_it_says(shop, customer, fault, price):
    shop.arm("a", fault)
    assert said(customer.holding().confirm()) == ("hold_expired", "expired")
    assert listed(shop).get("slot", {}).get("terms", {}).get("price") == price
    Customer(shop, STOCK[1].offer, "a").booked()


def test_a_rejection_sticks_to_its_ref_and_a_forged_call_does_not_use_it_up(shop, customer):
    shop.arm("a", "rejected")
    customer.holding().confirm(key=SigningKey(new_private_key()))
    assert said(customer.confirm()) == said(customer.confirm()) == ("rejected", "held")
    customer.release()
    Customer(shop, SLOT, "a").booked()


def test_a_failing_cancel_fails_until_there_is_a_new_approval(shop, customer):
    shop.arm("a", "cancel-fails")
    assert said(customer.booked().cancel()) == said(customer.cancel()) == ("rejected", "confirmed")
    assert said(customer.cancel(approval="second")) == (None, "cancelled")


def test_key_bookings_and_armed_fault_survive_a_restart(tmp_path):
    before = simulation(tmp_path / "shop.db")
    customer = Customer(before, SLOT, "a").booked()
    before.arm("a", "cancel-fails")
    before.db.close()
    customer.provider = simulation(tmp_path / "shop.db")
    assert customer.provider.key.public.text == before.key.public.text
    assert said(customer.cancel()) == ("rejected", "confirmed")


def test_a_confirm_is_one_transaction_with_one_write(shop, customer):
    statements = []
    with customer.holding().provider.db.transaction() as connection:
        connection.set_trace_callback(lambda sql: statements.append(sql.split()[0]))
    statements.clear()
    customer.confirm()
    assert [each for each in statements if each != "SELECT"] == ["BEGIN", "INSERT", "COMMIT"]
