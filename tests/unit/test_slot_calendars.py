"""The slot sellers on any date, judged through the protocol as a customer meets it."""

from collections import Counter
from datetime import UTC, datetime, time, timedelta
from random import Random
from zoneinfo import ZoneInfo

import pytest

from providers.kit.tools import answer
from providers.simulated.site import open_simulation
from providers.simulated.slots import create_app
from providers.simulated.slots.seller import seller_of
from providers.simulated.slots.shop import DATA, load_shop
from shared.canonical import sha256
from shared.protocol.messages import OfferPage
from shared.protocol.summary import OfferSummary
from tests.support.providers import TODAY, Clock, Customer
from tests.support.signer import site_config

DATED = sorted({path.stem for path in DATA.glob("*.toml")} - {"contractors"})
# Digests of the terms and stock that 0.1.0 lists on TODAY.
RELEASED = {
    "electricity": "846d338eebd5",
    "movers": "1e879082383d",
    "mail": "0aeb5d5b6cfd",
    "internet": "767854942be8",
    "contractors": "7f51f608dddb",
    "flights": "90705e88b5c3",
    "hotels": "85fb6b967815",
    "transfers": "c98c199ed22d",
    "events": "411ff29e3f09",
}
# Contractors sell these too, so that two absences can be recovered from.
LARGER_BLOCKS = {f"{firm}-{days}-days" for firm in ("alder", "birch") for days in range(20, 37, 4)}


class Shop:
    def __init__(self, folder, name):
        self.simulation = open_simulation(site_config(folder, name), seller_of(load_shop(name), name))
        self.simulation.clock = Clock()
        self.simulation.seed("a", TODAY)

    def ask(self, offset=0, **query):
        arguments = {"query": query, "limit": 200, "offset": offset}
        return answer(self.simulation, "a", "search_offers", arguments)

    def search(self, offset=0, **query):
        page = OfferPage.model_validate(self.ask(offset, **query)["data"])
        return [*page.offers, *(self.search(page.next_offset, **query) if page.next_offset else ())]

    def summary(self):
        return OfferSummary.model_validate(answer(self.simulation, "a", "describe_offers", {})["data"])

    def customer(self, listing):
        return Customer(self.simulation, listing.terms, "a")

    def stay(self, first, last, line="room-bloomsbury", item="london-double", **query):
        found = self.search(item=item, **days(first, last), **query)
        return next((each for each in found if each.terms.id.split(".")[0] == line), None)


def days(first, last, zone="Europe/London"):
    start = datetime.combine(TODAY + timedelta(first), time(), ZoneInfo(zone))
    return {"earliest": start.isoformat(), "latest": (start + timedelta(last - first, 86399)).isoformat()}


@pytest.fixture
def hotels(tmp_path):
    return Shop(tmp_path, "hotels")


@pytest.mark.parametrize("name", RELEASED)
def test_a_query_with_no_dates_gets_what_the_first_release_sold(tmp_path, name):
    found = (each for each in Shop(tmp_path, name).search() if each.terms.id not in LARGER_BLOCKS)
    listed = [(each.terms.terms_hash(), each.available) for each in found]
    assert sha256(repr(listed).encode())[:12] == RELEASED[name]


@pytest.mark.parametrize("name", DATED)
def test_every_item_is_sold_all_year_as_its_summary_says(tmp_path, name):
    shop, dice = Shop(tmp_path, name), Random(name)
    summary = shop.summary()
    assert summary.last_day >= TODAY + timedelta(365)
    prices = summary.prices["INR"]
    for item in summary.items:
        day = dice.choice([1, 363, dice.randrange(363)])
        found = shop.search(item=item, quantity=2, **days(day, day + 2))
        assert len({each.terms.id for each in found}) == len(found) > 0, (item, day)
        units = 4 if name == "hotels" else 2  # Two rooms, for two nights.
        for terms in (each.terms for each in found):
            assert terms.place and terms.tags and terms.zone in summary.zones
            assert prices.min * units <= terms.price <= prices.max * units
            assert all(set(values) <= set(summary.tags[tag]) for tag, values in terms.tags.items())
        shop.customer(dice.choice(found)).booked()  # Only if the hold, by id alone, has the listed terms.


@pytest.mark.parametrize("name", ["electricity", "flights", "transfers", "events"])
def test_a_window_gets_exactly_the_offers_that_lie_inside_it(tmp_path, name):
    shop, dice = Shop(tmp_path, name), Random(1)
    item = shop.summary().items[0]
    everything = [each.terms for each in shop.search(item=item, **days(20, 34))]  # London's clocks change.
    for _ in range(15):
        start = datetime(2027, 3, 24, tzinfo=UTC) + timedelta(minutes=30 * dice.randrange(250))
        end = start + timedelta(minutes=30 * dice.randrange(150))
        found = shop.search(item=item, earliest=start.isoformat(), latest=end.isoformat())
        assert [each.terms for each in found] == [o for o in everything if start <= o.start and o.end <= end]


def test_an_item_with_no_dates_gets_the_coming_days(tmp_path):
    found = Shop(tmp_path, "flights").search(item="delhi-goa")
    assert {each.terms.start.date() for each in found} == {TODAY + timedelta(day) for day in range(14)}


def test_prices_vary_by_day_and_are_the_same_in_every_copy(tmp_path):
    one, other = (Shop(tmp_path / copy, "movers").search(**days(40, 60)) for copy in "ab")
    assert one == other
    assert len({each.terms.price for each in one if each.terms.title == "Shared van"}) > 10


def test_a_stay_runs_from_check_in_to_check_out_and_costs_its_nights(hotels):
    whole, parts = hotels.stay(100, 105).terms, [hotels.stay(100, 102).terms, hotels.stay(102, 105).terms]
    assert (whole.title, whole.end - whole.start) == ("Bloomsbury double, 5 nights", timedelta(5, hours=-4))
    assert whole.price == sum(each.price for each in parts)
    assert hotels.search(**days(100, 100)) == []
    assert "at most 90 nights" in hotels.ask(**days(10, 101))["summary"]


def test_rooms_left_are_those_free_on_every_night_of_a_stay(hotels):
    dice, guests, refusals = Random(4), [], 0
    featured = hotels.search(item="double")[0]
    guests.append((hotels.customer(featured).booked(), range(21, 24)))
    for _ in range(60):
        first = dice.randrange(17, 28)
        nights = range(first, first + dice.randint(1, 5))
        occupied = Counter(night for _, each in guests for night in each)
        free = 2 - max(occupied[night] for night in nights)
        listing = hotels.stay(first, nights.stop)
        assert (listing.available if listing else 0) == free
        if listing:
            guests.append((hotels.customer(listing).booked(), nights))
        else:
            offer = f"room-bloomsbury.{TODAY + timedelta(first)}.{len(nights)}n"
            assert hotels.customer(featured).hold(offer=offer).refusal == "sold_out"
            refusals += 1
        if dice.random() < 0.3:
            assert guests.pop(dice.randrange(len(guests)))[0].cancel().status == "cancelled"
    assert refusals > 5


def test_a_featured_offer_and_its_dated_self_share_price_and_stock(tmp_path):
    shop = Shop(tmp_path, "movers")
    [featured] = [each for each in shop.search() if each.terms.id == "van-shared"]
    [dated] = [each for each in shop.search(**days(7, 7, "Asia/Kolkata")) if each.terms.title == "Shared van"]
    assert (dated.terms.price, dated.terms.start) == (featured.terms.price, featured.terms.start)
    shop.customer(featured).booked()
    assert shop.customer(dated).hold().refusal == "sold_out"


def test_a_lost_stay_is_gone_for_the_nights_that_it_covers(hotels):
    guest = hotels.customer(hotels.stay(50, 53)).holding()
    hotels.simulation.arm("a", "slot-lost")
    assert guest.confirm().status == "expired"
    assert (hotels.stay(52, 55), hotels.stay(53, 55).available) == (None, 2)


def test_fees_rise_with_time_and_cover_the_whole_quantity(hotels):
    terms = hotels.stay(60, 62, "thames-double", quantity=3).terms
    fees = [terms.fee_at(terms.start - timedelta(before)) for before in (8, 3, 1)]
    assert fees == [0, terms.price // 5, terms.price // 2]


def test_a_wide_search_is_served_or_refused_with_advice(tmp_path):
    shop = Shop(tmp_path, "flights")
    assert "Name an item" in shop.ask(**days(0, 365))["summary"]
    assert 1000 < len(shop.search(item="delhi-goa", **days(-5000, 5000))) <= 2000
    assert shop.search(earliest="2999-01-01T00:00Z") == shop.search(latest="1970-01-02T00:00Z") == []


@pytest.mark.parametrize(
    "offer",
    [
        "room-bloomsbury.2027-02-28.1n",
        "room-bloomsbury.2028-06-01.1n",
        "room-bloomsbury.2027-02-30.1n",
        "room-bloomsbury.2027-05-01",
        "room-bloomsbury.2027-05-01.91n",
        "room-bloomsbury.2027-05-01.01n",
        "nowhere.2027-05-01.1n",
    ],
)
def test_an_id_that_no_search_lists_cannot_be_held(hotels, offer):
    assert hotels.customer(hotels.stay(5, 6)).hold(offer=offer).refusal == "unknown_offer"


def test_a_shops_page_shows_another_date(tmp_path):
    page = create_app(site_config(tmp_path, "hotels")).test_client()
    assert "three nights" in page.get("/").text
    day = datetime.now(UTC).date() + timedelta(200)
    shown = page.get(f"/?day={day}&nights=4&item=goa-double").text
    assert f"offer-panaji-double.{day}.4n" in shown
    assert "Bloomsbury" not in shown
    assert "Nothing is on sale on that date" in page.get("/?day=2001-01-01&item=").text
    assert page.get("/?day=soon").status_code == 400
