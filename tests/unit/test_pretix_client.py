"""What a pretix on loopback cannot be made to do, shown on a small fake."""

from types import SimpleNamespace

import pytest
from click.testing import CliRunner
from flask import Flask, request

from coordinator.ui.cli import main
from providers.connectors.pretix.api import Api, NoVerdict
from providers.connectors.pretix.orders import Orders
from providers.connectors.pretix.records import Item, TaxRule
from providers.connectors.pretix.settings import Settings
from providers.connectors.pretix.shop import Recent, Shop
from providers.kit import Booking, Declined
from shared.times import real_clock
from tests.support.providers import offer, serving

REF = "r" * 16
TOKEN = "the-secret-token"
TERMS = offer("product1")
ORDER = {
    "code": "ACDEF",
    "total": "10.00",
    "require_approval": False,
    "positions": [{"item": 1, "variation": None, "subevent": None, "checkins": []}],
    "payments": [],
    "refunds": [],
}


class Fake:
    """Gives the replies that it was handed, in turn."""

    def __init__(self):
        self.replies, self.asked = [], []
        self.app = Flask(__name__)
        self.app.add_url_rule("/<path:path>", view_func=self.answer, methods=["GET", "POST"])

    def answer(self, path):
        self.asked.append(request.full_path)
        return self.replies.pop(0)

    def shows(self, *statuses):
        self.replies += [{**ORDER, "status": status} for status in statuses]


@pytest.fixture
def fake():
    fake = Fake()
    with serving(lambda origin: fake.app) as url:
        settings = Settings(url=url, organizer="club", event="gigs", token=TOKEN)
        fake.api = Api(settings)
        fake.orders = Orders(fake.api, Shop(fake.api, "shop", settings), settings)
        yield fake


@pytest.mark.parametrize("status", [409, 429])
def test_nothing_is_sent_until_retry_after_has_passed(fake, status, monkeypatch):
    clock = SimpleNamespace(monotonic=lambda: 100.0)
    monkeypatch.setattr("providers.connectors.pretix.api.time", clock)
    fake.replies.append(({}, status, {"Retry-After": "1"}))
    fake.shows("p")
    for _ in range(3):
        with pytest.raises(NoVerdict):
            fake.orders.find(REF)
    assert len(fake.asked) == 1
    clock.monotonic = lambda: 101.0
    assert fake.orders.find(REF) == Booking("ACDEF")


@pytest.mark.parametrize("reply", [("<h1>Not found</h1>", 404), ("", 502), ({}, 401), ({"status": "?"}, 200)])
def test_an_unclear_answer_does_not_mean_that_there_is_no_order(fake, reply):
    fake.replies.append(reply)
    with pytest.raises(NoVerdict):
        fake.orders.find(REF)


def test_a_cancel_that_answers_200_but_leaves_the_order_paid_is_not_done(fake):
    fake.shows("p", "c", "p")
    with pytest.raises(NoVerdict, match="still shows the order"):
        fake.orders.cancel(REF, TERMS)


def test_a_payment_that_answers_200_but_leaves_the_order_unpaid_is_not_done(fake):
    fake.shows("n", "p", "n")
    with pytest.raises(NoVerdict, match="does not show the order as paid"):
        fake.orders.book(REF, TERMS, {})


def test_a_server_that_ignores_the_expected_total_is_still_held_to_it(fake):
    open_ended = dict.fromkeys(["location", "date_to", "presale_start", "presale_end"])
    event = {"name": "Jazz", "date_from": "2099-01-01T00:00Z", "currency": "INR", "timezone": "UTC"}
    event |= {"live": True, "testmode": False, "has_subevents": False, "seat_category_mapping": {}}
    event |= {"all_sales_channels": True, "limit_sales_channels": [], **open_ended}
    dearer = {**ORDER, "status": "n", "total": "10.01"}
    item = {"id": 1, "name": "Seat", "default_price": "10.00", "active": True, "all_sales_channels": True}
    item |= {name: [] for name in ("limit_sales_channels", "variations", "addons", "bundles")}
    item |= dict.fromkeys(["category", "tax_rule", "min_per_order", "max_per_order"])
    item = {name: False for name, field in Item.model_fields.items() if field.annotation is bool} | item
    fake.replies += [event, {"count": 1, "next": None, "results": [item]}, {}, (dearer, 201), dearer]
    with pytest.raises(Declined, match="listed terms"):
        fake.orders.hold(REF, TERMS, real_clock())


def test_pages_are_asked_for_by_number_and_not_where_the_server_points(fake):
    rule = {"id": 1, "rate": "5", "price_includes_tax": True}
    fake.replies += [{"count": 2, "next": link, "results": [rule]} for link in ("/elsewhere", None)]
    assert len(fake.api.every(TaxRule, "taxrules/")) == 2
    assert fake.asked[1].endswith("/events/gigs/taxrules/?page_size=50&page=2")


def test_a_list_past_the_limit_is_refused_at_its_first_page(fake):
    fake.replies.append({"count": 2001, "next": "more", "results": []})
    with pytest.raises(NoVerdict, match="more than 2,000 taxrules"):
        fake.api.every(TaxRule, "taxrules/")


def test_a_reading_that_a_write_overtook_is_not_served_again():
    readings = iter([lambda: recent.forget() or "stale", lambda: "fresh"])
    recent = Recent(lambda: next(readings)(), 60)
    assert [recent.get() for _ in range(3)] == ["stale", "fresh", "fresh"]


@pytest.mark.parametrize(
    ("options", "token", "cause"),
    [
        ([], "", "There is no pretix token"),
        ([], f"Token {TOKEN}", "the token alone"),
        (["--token-file", TOKEN], "", "cannot be read"),
        (["--url", "https://127.0.0.1:1/club/gigs/"], TOKEN, "only the server's address"),
        (["--event", "../gigs"], TOKEN, "event: "),
        (["--cancel-fee-percent", "101"], TOKEN, "cancel_fee_percent: "),
    ],
)
def test_bad_options_are_refused_without_showing_the_token(tmp_path, options, token, cause):
    usual = ["pretix", "--url", "http://127.0.0.1:1", "--organizer", "club", "--event", "gigs"]
    environment = {"PRETIX_TOKEN": token, "PLANPACT_DATA": str(tmp_path)}
    result = CliRunner().invoke(main, usual + options, env=environment)
    assert result.exit_code == 2
    assert cause in result.output
    assert TOKEN not in result.output


def test_the_token_is_not_sent_in_the_clear():
    with pytest.raises(ValueError, match="use https"):
        Settings(url="http://tickets.invalid", organizer="club", event="gigs", token=TOKEN)
