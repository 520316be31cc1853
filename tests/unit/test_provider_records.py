"""The business's own records have the last word: lagging look-ups, restores, withdrawals and changes."""

import math
import shutil
from datetime import timedelta

import pytest

from providers.kit import Booking, Declined
from providers.kit.backend import LAG_SECONDS
from tests.support.providers import (
    Business,
    Clock,
    Crash,
    Customer,
    failing,
    gateway_for,
    offer,
    said,
    standing_terms,
)


class Site:
    """A business whose `find` is five seconds behind, with a kit folder that can be put back."""

    def __init__(self, folder):
        self.folder, self.clock, self.business = folder, Clock(), Business(offer(cancel_fee=100))
        self.history, self.options = [], {"lag_seconds": LAG_SECONDS}
        self.business.find = self.find
        self.customer = Customer(None, self.business.terms)
        self.start()

    def find(self, ref):
        seen = [booked for at, booked in self.history if at <= self.clock.now - timedelta(seconds=5)]
        return "confirmed" if seen and ref in seen[-1] else "none"

    def wait(self, seconds=LAG_SECONDS):
        self.history.append((self.clock.now, list(self.business.bookings)))
        self.clock.advance(seconds=seconds)

    def start(self, **options):
        self.options |= options
        backend = self.business.backend(**self.options)
        self.customer.provider = gateway_for(backend, self.folder / "kit", self.clock)

    def back_up(self):
        shutil.copytree(self.folder / "kit", self.folder / "copy")

    def restore(self):
        """With no copy, the folder is lost."""
        self.customer.provider.db.close()
        shutil.rmtree(self.folder / "kit")
        if (self.folder / "copy").exists():
            shutil.copytree(self.folder / "copy", self.folder / "kit")
        self.start()


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path)


@pytest.fixture
def customer(site):
    return site.customer


@pytest.fixture
def business(site):
    return site.business


@pytest.mark.parametrize("landed", [True, False])
def test_a_no_after_an_attempt_in_doubt_waits_for_find(site, business, customer, landed):
    business.book = failing(TimeoutError, business.book) if landed else failing(TimeoutError)
    assert customer.holding().confirm().status == "pending"
    business.book = failing(Declined("Taken."))
    site.wait(4)
    assert customer.confirm().status == customer.release().status == "pending"
    site.wait(LAG_SECONDS - 4)
    assert customer.release().status == ("confirmed" if landed else "released")
    assert business.bookings == [customer.ref] * landed


def test_a_crash_in_one_process_is_a_doubt_for_another(site, business, customer):
    business.book = failing(Crash, business.book)
    with pytest.raises(Crash):
        customer.holding().confirm()
    business.book = failing(Declined("Taken."))
    assert customer.release().status == "pending"
    site.wait()
    assert customer.release().status == "confirmed"


def test_a_first_no_is_believed_at_once(business, customer):
    business.book = failing(Declined("Taken."))
    assert said(customer.holding().confirm()) == ("rejected", "released")


@pytest.mark.parametrize(
    ("lag", "landed", "status"),
    [(15, True, "confirmed"), (15, False, "confirmed"), (math.inf, False, "pending")],
)
def test_a_book_that_is_not_idempotent_is_repeated_only_once_find_proves_it_safe(
    site, business, customer, lag, landed, status
):
    site.start(idempotent=False, lag_seconds=lag)
    business.book = failing(TimeoutError, business.book) if landed else failing(TimeoutError)
    customer.holding().confirm()
    del business.book
    assert (customer.status(), business.bookings) == ("pending", [customer.ref] * landed)
    site.wait()
    assert (customer.status(), business.bookings) == (status, [customer.ref] * (status == "confirmed"))


def test_a_no_after_a_cancel_in_doubt_waits_for_find(site, business, customer):
    customer.booked()
    site.wait()
    business.cancel = failing(TimeoutError, business.cancel)
    customer.cancel()
    business.cancel = failing(Declined("No such booking."))
    assert customer.status() == "pending"
    site.wait()
    answer = customer.call("get_status")
    assert (answer.status, answer.fee, business.bookings) == ("cancelled", 100, [])


@pytest.mark.parametrize("copied", ["never", "before the hold", "after the hold"])
@pytest.mark.parametrize("with_holds", [False, True])
def test_a_restored_folder_never_signs_a_booking_away(site, business, customer, copied, with_holds):
    site.start(with_holds=with_holds)
    if copied == "before the hold":
        site.back_up()
    customer.hold()
    if copied == "after the hold":
        site.back_up()
    customer.confirm()
    site.restore()
    business.book = failing(Declined("Taken."))
    assert customer.confirm().status != "released"
    assert customer.release().status == "pending"
    site.wait()
    assert customer.release().status == "confirmed"
    assert business.bookings == [customer.ref]
    answer = customer.cancel(send={"terms": customer.terms.as_json()})
    assert (answer.status, answer.fee, business.bookings) == ("cancelled", 100, [])


def test_a_booking_that_a_restored_folder_takes_for_a_lapsed_hold_is_not_released(site, business, customer):
    site.start(with_holds=True)
    customer.hold()
    site.back_up()
    customer.confirm()
    site.wait(3600)
    site.restore()
    business.release = business.bookings.remove
    customer.provider.sweep()
    assert (customer.status(), business.bookings) == ("confirmed", [customer.ref])


def test_without_a_row_a_cancel_takes_only_the_terms_that_were_approved(site, business, customer):
    customer.booked()
    site.wait()
    site.restore()
    assert said(customer.cancel(send={"terms": offer().as_json()})) == ("mandate_invalid", "confirmed")
    assert said(customer.cancel()) == ("terms_unknown", "confirmed")
    assert business.bookings == [customer.ref]


def test_a_cancel_of_what_both_sides_have_lost_ends(site, business, customer):
    customer.booked().cancel()
    site.restore()
    assert customer.cancel().status == "pending"
    site.wait()
    assert said(customer.cancel(ref="another-ref-entirely")) == ("mandate_invalid", "none")
    assert said(customer.cancel()) == (None, "cancelled")


def test_an_unseen_ref_is_fenced_only_on_finds_word(site, business, customer):
    site.wait()
    business.find = failing(TimeoutError)
    assert customer.release().status == "pending"
    business.find = site.find
    assert customer.release().status == "released"


def test_a_refused_hold_is_fenced_at_once(customer):
    assert customer.hold(offer="other").refusal == "unknown_offer"
    assert customer.release().status == "released"


def test_a_deleted_booking_is_withdrawn_at_no_fee_but_a_lagging_one_is_not(site, business, customer):
    assert customer.booked().status() == "confirmed"
    site.wait()
    assert customer.status() == "confirmed"
    business.bookings.clear()
    site.wait()
    for answer in (customer.cancel(), customer.call("get_status")):
        assert (answer.refusal, answer.status, answer.fee) == (None, "cancelled", 0)


@pytest.mark.parametrize("find", [failing(TimeoutError), lambda ref: None, lambda ref: "booked"])
def test_a_booking_that_could_not_be_checked_is_neither_vouched_for_nor_withdrawn(
    site, business, customer, find
):
    customer.booked()
    site.wait()
    business.find = find
    assert said(customer.call("get_status")) == ("internal_error", "confirmed")


def test_a_changed_booking_is_signed_anew_and_a_cancel_must_name_the_change(business, customer):
    dearer = offer(price=2000, cancel_fee=100)
    customer.booked()
    business.find = lambda ref: Booking("K7", dearer)
    assert standing_terms(customer) == dearer
    assert said(customer.confirm()) == (None, "confirmed")
    assert said(customer.cancel()) == ("mandate_invalid", "confirmed")
    customer.terms = dearer
    answer = customer.cancel()
    assert (answer.status, answer.confirmation, business.bookings) == ("cancelled", "K7", [])


def test_a_cancel_that_a_restore_lost_is_not_signed_as_free(site, business, customer):
    customer.booked()
    site.wait()
    site.back_up()
    assert customer.cancel().fee == 100
    site.restore()
    site.wait()
    answer = customer.call("get_status")
    assert (answer.status, answer.fee) == ("cancelled", None)


@pytest.mark.parametrize(("work", "stays"), [("book", "released"), ("cancel", "confirmed")])
def test_declined_work_that_a_restore_brings_back_is_not_done(site, business, customer, work, stays):
    act = customer.holding().confirm if work == "book" else customer.booked().cancel
    site.wait()
    working = getattr(business, work)
    setattr(business, work, failing(TimeoutError))
    assert act().status == "pending"
    site.back_up()
    site.wait(120)
    setattr(business, work, failing(Declined("No.")))
    assert customer.status() == stays
    setattr(business, work, working)
    site.restore()
    assert customer.status() == "pending"
    site.wait()
    assert (customer.status(), len(business.bookings)) == (stays, work == "cancel")


def test_a_late_hold_after_a_restore_does_not_sign_its_booking_away(site, business, customer):
    customer.booked()
    business.find = failing(TimeoutError)
    site.restore()
    customer.hold()
    assert customer.release().status == "pending"


def test_a_clock_that_is_put_forward_does_not_make_a_lagging_booking_a_withdrawn_one(
    site, business, customer
):
    customer.booked()
    site.clock.error = timedelta(seconds=LAG_SECONDS)
    assert (customer.status(), business.bookings) == ("confirmed", [customer.ref])
    assert (customer.cancel().status, business.bookings) == ("cancelled", [])


@pytest.mark.parametrize("doubt", ["an attempt", "a restore"])
def test_a_clock_that_is_put_forward_does_not_end_a_doubt(site, business, customer, doubt):
    site.start(idempotent=False)
    business.book = failing(TimeoutError, business.book)
    customer.holding().confirm()
    if doubt == "a restore":
        site.restore()
    site.clock.error = timedelta(seconds=LAG_SECONDS)
    assert (customer.release().status, business.bookings) == ("pending", [customer.ref])
    site.wait()
    assert (customer.release().status, business.bookings) == ("confirmed", [customer.ref])


def test_after_the_machine_restarts_a_lag_is_counted_from_the_new_start(site, business, customer):
    customer.booked()
    business.bookings.clear()
    site.clock.now -= timedelta(days=9)
    site.clock.error = timedelta(days=9)
    site.start()
    assert customer.status() == "confirmed"
    site.wait()
    assert customer.status() == "cancelled"


@pytest.mark.parametrize("copied", ["before the hold", "after the hold"])
def test_a_delayed_confirm_cannot_book_a_ref_whose_fence_a_restore_lost(site, business, customer, copied):
    if copied == "before the hold":
        site.back_up()
    delayed = customer.mandate("confirm", epoch=customer.hold().epoch)
    if copied == "after the hold":
        site.back_up()
    assert customer.release().status == "released"
    site.restore()
    customer.hold()
    assert said(customer.call("confirm_hold", mandate=delayed)) == ("restarted", "held")
    assert business.bookings == []


def test_a_restore_does_not_revive_a_declined_booking_while_its_mandate_is_good(site, business, customer):
    business.book = failing(TimeoutError)
    customer.confirm(epoch=customer.hold().epoch)
    site.back_up()
    site.wait()
    business.book = failing(Declined("No."))
    assert customer.release().status == "released"
    del business.book
    site.restore()
    site.wait()
    assert (customer.status(), business.bookings) == ("released", [])


@pytest.mark.parametrize("then", ["release", "confirm"])
def test_a_late_hold_does_not_pass_a_lost_booking_off_as_a_new_ref(site, business, customer, then):
    site.start(idempotent=False)
    site.back_up()
    epoch = customer.hold().epoch
    customer.confirm(epoch=epoch)
    site.restore()
    customer.hold()
    if then == "confirm":
        customer.confirm(epoch=customer.confirm(epoch=epoch).epoch)
    assert customer.call("release_hold", epoch=epoch).status == "pending"
    site.wait()
    assert (customer.release().status, business.bookings) == ("confirmed", [customer.ref])


@pytest.mark.parametrize("doubt", ["an attempt", "a restore"])
def test_a_booking_that_is_withdrawn_unseen_is_not_signed_as_never_made(site, business, customer, doubt):
    epoch = customer.hold().epoch
    site.back_up()
    business.book = failing(TimeoutError, business.book)
    customer.confirm(epoch=epoch)
    assert business.bookings.pop() == customer.ref
    business.find = lambda ref: "cancelled"
    if doubt == "a restore":
        site.restore()
    assert customer.call("release_hold", epoch=epoch).status == "cancelled"
