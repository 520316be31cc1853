import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from providers.kit import Declined, attempts
from providers.kit.tools import answer
from tests.support.providers import Business, Clock, Crash, Customer, failing, gateway_for, said


@pytest.fixture
def business():
    return Business()


@pytest.fixture
def start(tmp_path, business):
    def process(with_holds=False):
        return gateway_for(business.backend(with_holds), tmp_path, Clock())

    return process


@pytest.fixture
def customer(start, business):
    return Customer(start(), business.terms)


@pytest.mark.parametrize("work_was_done", [False, True])
def test_a_crash_while_booking_is_finished_by_the_next_call(start, business, customer, work_was_done):
    business.book = failing(Crash, business.book) if work_was_done else failing(Crash)
    with pytest.raises(Crash):
        customer.holding().confirm()
    del business.book
    customer.provider = start()
    assert said(customer.release()) == (None, "confirmed")
    assert business.bookings == [customer.ref]


def test_even_the_fence_hears_pending_until_the_outcome_is_certain(business, customer):
    business.book = failing(TimeoutError)
    assert said(customer.holding().confirm()) == said(customer.release()) == (None, "pending")
    assert said(customer.cancel()) == ("not_booked", "pending")
    business.book = failing(Declined("No."))
    assert said(customer.release()) == (None, "released")
    del business.book
    assert said(customer.confirm()) == ("fenced", "released")
    assert business.bookings == []


def test_a_no_caused_by_our_own_earlier_attempt_counts_as_booked(business, customer):
    business.book = failing(Declined("Already paid."), business.book)
    assert said(customer.holding().confirm()) == (None, "confirmed")


def test_the_business_has_the_last_word_on_stock(business, customer):
    customer.hold()
    business.bookings += ["walk-in", "walk-in"]
    assert said(customer.confirm()) == ("sold_out", "released")


def test_a_reservation_that_the_business_withdrew_is_not_booked(business, customer):
    business.find = lambda ref: "cancelled"
    assert said(customer.holding().confirm()) == ("rejected", "released")
    assert business.bookings == []


def test_a_cancel_in_doubt_is_pending_and_a_declined_one_stays_booked(business, customer):
    business.cancel = failing(Declined("Too late."))
    assert said(customer.booked().cancel()) == ("rejected", "confirmed")
    business.cancel = failing(TimeoutError)
    assert customer.cancel().status == customer.status() == "pending"
    del business.cancel
    assert (customer.status(), business.bookings) == ("cancelled", [])


def test_a_second_process_waits_its_turn_for_a_ref(start, business, customer, monkeypatch):
    monkeypatch.setattr(attempts, "WAIT_FOR_TURN_SECONDS", 0.05)
    inside, go_on, book = threading.Event(), threading.Event(), business.book
    business.book = lambda *given: (inside.set(), go_on.wait(10), book(*given))
    twin = Customer(start(), business.terms)
    twin.ref = customer.holding().ref
    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(customer.confirm)
        assert inside.wait(10)
        assert twin.confirm().status == twin.release().status == "pending"
        go_on.set()
    assert first.result().status == twin.status() == "confirmed"
    assert business.bookings == [customer.ref]


@pytest.mark.parametrize("with_holds", [False, True])
def test_holds_count_once_against_the_stock(start, business, with_holds):
    provider = start(with_holds)
    refusals = [Customer(provider, business.terms).hold().refusal for _ in range(3)]
    assert refusals == [None, None, "sold_out"]
    assert len(business.holds) == (2 if with_holds else 0)


def test_released_and_lapsed_holds_go_back_to_the_business(start, business):
    provider = start(with_holds=True)
    released, lapsing = (Customer(provider, business.terms).holding() for _ in range(2))
    released.release()
    assert business.holds == {lapsing.ref: 1}
    provider.clock.advance(minutes=15)
    assert answer(provider, None, "search_offers", {})["data"]["offers"][0]["available"] == 2
    assert said(lapsing.confirm()) == ("hold_expired", "expired")


def test_a_hold_in_doubt_can_be_fenced_while_the_business_is_down(start, business):
    customer = Customer(start(with_holds=True), business.terms)
    business.hold, business.release = failing(TimeoutError, business.hold), failing(TimeoutError)
    assert said(customer.hold()) == ("internal_error", "pending")
    assert said(customer.confirm()) == ("no_hold", "pending")
    assert (customer.release().status, business.holds) == ("released", {customer.ref: 1})
    del business.release
    customer.provider.sweep()
    assert business.holds == {}


def test_a_fence_during_a_slow_hold_is_not_overwritten(start, business, monkeypatch):
    monkeypatch.setattr(attempts, "WAIT_FOR_TURN_SECONDS", 0.01)
    customer, hold = Customer(start(with_holds=True), business.terms), business.hold

    def overtaken(*given):
        with ThreadPoolExecutor(1) as pool:
            assert pool.submit(customer.release).result().status == "released"
        hold(*given)

    business.hold = overtaken
    assert said(customer.hold()) == ("fenced", "released")
    assert business.holds == {}


def test_a_failure_to_list_offers_reveals_nothing_of_its_cause(business, customer):
    business.offers = failing(RuntimeError("password=hunter2"))
    envelope = answer(customer.provider, None, "search_offers", {})
    assert envelope["error"]["code"] == "internal_error"
    assert "hunter2" not in str(envelope)
