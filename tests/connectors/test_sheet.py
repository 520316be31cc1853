"""A sheet of quotes as a provider."""

from base64 import b64encode
from datetime import date, time

import pytest

from providers.connectors.sheet.quotes import read_quotes
from shared.sheets import write_xlsx
from shared.written.mistakes import Mistake

CLEAN = """supplier,title,price,currency,date,start,end,timezone,phone,diet,rating
Rosa,Soup,1250.50,EUR,2097-03-25,12:00,13:30,Europe/Berlin,030 1234,"vegan, halal",4
Bombay,Curry,1400,EUR,2097-03-25,12:00,13:00,Europe/Berlin,,,5
"""
SAVED = """\ufeffQuotes for March;;;;;;;\r\n;;;;;;;\r
Caterer;MENU;Cost;Day;Time;Time zone;phone;Diet;Rating\r
Rosa ;Soup;1.250,50 €;25.03.2097;12:00–13:30;europe/berlin;030 1234;vegan,halal;4\r\n\r
Bombay;Curry;1400,- €;25 March 2097;12:00 - 13:00;Europe/Berlin;;;5\r
Total;;2650,50 €\r
"""
TYPED = [
    ["Vendor", "Name", "Price (EUR)", "Date", "From", "To", "Zone", "phone", "diet", "rating"],
    [
        "Rosa",
        "Soup",
        1250.5,
        date(2097, 3, 25),
        time(12),
        time(13, 30),
        "Europe/Berlin",
        "030 1234",
        "vegan;halal",
        4,
    ],
    ["Bombay", "Curry", 1400, date(2097, 3, 25), time(12), time(13), "Europe/Berlin", None, None, 5],
]


def read(text, currency=None, zone=None):
    return read_quotes(text.encode() if isinstance(text, str) else text, "food", currency, zone)


def test_sheets_as_people_save_them_give_the_same_offers():
    soup, _ = clean = read(CLEAN)
    assert read(SAVED) == read(write_xlsx(TYPED)) == clean
    assert (soup.offer.title, soup.offer.price, soup.offer.detail) == (
        "Rosa: Soup",
        125050,
        "phone: 030 1234",
    )
    assert (soup.offer.tags, soup.offer.attributes) == ({"diet": ("vegan", "halal")}, {"rating": 4})
    assert soup.offer.start.isoformat() == "2097-03-25T11:00:00+00:00"


@pytest.mark.parametrize(
    ("heading", "total"), [("Price", 1000), ("Price per person", 12000), ("Cost (each)", 12000)]
)
def test_the_heading_says_whether_a_price_is_for_one_or_for_all(heading, total):
    assert read(f"Name,{heading}\nSoup,10", "EUR")[0].terms(12).price == total


@pytest.mark.parametrize(
    ("cells", "hours"),
    [
        ("2097-03-25,,", 24),
        ("2097-03-25,22:00,1 AM", 3),
        (",2097-03-25,2097-03-26", 48),
        (",2097-03-25 09:00,11:00", 2),
    ],
)
def test_times(cells, hours):
    offer = read(f"name,price,date,start,end\nA,1,{cells}", "EUR", "UTC")[0].offer
    assert (offer.end - offer.start).total_seconds() == hours * 3600


@pytest.mark.parametrize(
    ("old", "new", "where", "cause"),
    [
        ("1400,EUR", "1400,USD", "cell D3 (currency)", "not EUR"),
        ("1400,", "on request,", "cell C3 (price)", "not an amount"),
        ("EUR", "", "cell C2 (price)", "does not say its currency"),
        ("Europe/Berlin", "", "cell E2 (date)", "does not say its time zone"),
        ("Europe/Berlin", "Berlin", "cell H2 (timezone)", "not a time zone"),
        ("2097-03-25", "04/03/2097", "cell E2 (date)", "ambiguous"),
        ("2097-03-25", "", "cell E2 (date)", "has no date"),
        ("13:30", "lunch", "cell G2 (end)", "not a date"),
        ("Rosa,Soup", ",", "cell B2 (title)", "is empty"),
    ],
)
def test_a_mistake_names_its_cell(old, new, where, cause):
    with pytest.raises(Mistake) as caught:
        read(CLEAN.replace(old, new))
    assert caught.value.where == where
    assert cause in caught.value.cause


def test_a_quote_that_fell_through_is_not_proposed_again_though_the_sheet_lists_it(town):
    added = town.at_home(
        "connect_file", {"filename": "Food.csv", "content": b64encode(SAVED.encode()).decode()}
    )
    assert added.data["guarantee"] == "by_hand"
    town.check_provider("food")
    town.need("food", query={"quantity": 12})
    town.start()
    assert town.act("record_step", need="food", outcome="fell_through")["ok"]
    town.restart_connectors()
    town.start("propose_repair")
    assert town.act("record_step", "page", need="food", outcome="booked", confirmation="B-7")["ok"]
    [row] = town.receipt()["itinerary"]
    assert (row["title"], row["price"], row["confirmation"]) == ("Bombay: Curry", 140000, "B-7")
