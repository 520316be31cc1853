import io
from datetime import UTC, date, datetime

import pytest
from openpyxl import Workbook, load_workbook

from shared.sheets import MAX_ROWS, Column, read_sheet, write_csv, write_xlsx
from shared.written.mistakes import Mistake

COLUMNS = [
    Column("title", ("summary", "name"), required=True),
    Column("price", ("cost",), required=True),
    Column("start"),
    Column("labels", repeats=True),
]
TODAY = date(2027, 1, 1)
LUNCH = [("Café, hot", 125050, datetime(2027, 3, 25, 11, tzinfo=UTC))]


def read(raw):
    rows = read_sheet(raw.encode() if isinstance(raw, str) else raw, COLUMNS).rows
    return [
        (r["title"].text, r["price"].money("EUR"), r["start"].moment("Europe/Berlin", TODAY)) for r in rows
    ]


def workbook(*rows, change=lambda tab: None):
    book, out = Workbook(), io.BytesIO()
    book.active.append(["Notes on another tab"])
    tab = book.create_sheet("Quotes")
    for row in rows:
        tab.append(row)
    change(tab)
    book.save(out)
    return out.getvalue()


HEAD, NOON = ["Title", "Price", "Start"], datetime(2027, 3, 25, 12)  # noqa: DTZ001


@pytest.mark.parametrize(
    "raw",
    [
        'title,price,start\n"Café, hot",1250.50,2027-03-25 12:00',
        "\ufeffsep=;\r\nQuotes, March;;\r\n;;\r\n"
        "NAME;Cost (EUR);Start:\r\n\r\nCafé, hot;1.250,50 €;25.03.2027 12:00\r\n",
        "Start\tSummary\tName\tPrice\r25/Mar/27 12:00 PM\tCafe\u0301, hot \tx\t1250,5\r"
        "Start\tSummary\tName\tPrice",
        workbook(["Quotes"], [], HEAD, ["Café, hot", 1250.5000000000002, NOON]),
    ],
    ids=["clean", "german", "tabs", "xlsx"],
)
def test_sheets_as_people_save_them_read_alike(raw):
    assert read(raw) == LUNCH


def in_dollars(tab):
    tab["B2"].number_format = '"$"#,##0.00'


@pytest.mark.parametrize(
    ("raw", "where", "cause"),
    [
        ("title;price;start\n\nA;1.250;2027-03-25 12:00", "cell B3 (price)", "ambiguous"),
        ("title;price;start\nA;5;03/04/2027 12:00", "cell C2 (start)", "ambiguous"),
        ("title;price;start\nA;;", "cell B2 (price)", "is empty"),
        ("title,start,price\nA,2027-03-25 12:00,12,50", "cell D2", "beyond the last heading"),
        ("title,price,Price\nA,1,2", "cell C1", "second column"),
        ("Quotes\ntitle,prize\nA,1", "row 2", 'no column "price"'),
        ('title,price\n"A,1\nB,2', "row 2", "not valid CSV"),
        ("title,price\nCafé,1".encode("cp1252"), "cell A2", "not UTF-8"),
        (workbook(HEAD, ["A", "=1+1", NOON]), "cell B2 (Price)", "no saved result"),
        (workbook(HEAD, ["A", "#N/A", NOON]), "cell B2 (Price)", "#N/A"),
        (workbook(HEAD, ["A", 5, NOON], change=in_dollars), "cell B2 (Price)", "not an amount in EUR"),
        (workbook(HEAD, ["A", 5, NOON.date()]), "cell C2 (Start)", "no time of day"),
        (workbook(HEAD)[:300], "", "not a readable xlsx"),
        ("title,price\n" + "a,1\n" * MAX_ROWS, "", "more than"),
    ],
    ids=lambda value: str(value)[:20] if isinstance(value, str) else "bytes",
)
def test_a_mistake_names_its_cell(raw, where, cause):
    with pytest.raises(Mistake) as caught:
        read(raw)
    assert caught.value.where == where
    assert cause in caught.value.cause


def test_a_repeated_heading_gives_all_of_its_cells():
    [row] = read_sheet(b"Summary,Labels,Cost,Labels,Labels,Owner\nA,x,1,,y,Ann", COLUMNS).rows
    assert [(cell.address, cell.text) for cell in row.all("labels")] == [("B2", "x"), ("E2", "y")]


def test_a_whole_number_may_have_a_thousands_separator_where_that_cannot_be_a_point():
    *sure, doubtful = read_sheet(b"title;price\nA;1,200\nB;1.200\nC;1 000\nD;1.000", COLUMNS).rows
    assert [row["price"].whole() for row in sure] == [1200, 1200, 1000]
    with pytest.raises(Mistake, match="ambiguous"):
        doubtful["price"].whole()


def test_a_merged_cell_speaks_for_each_of_its_rows():
    raw = workbook(HEAD, ["A", 1, NOON], ["B", 2], change=lambda tab: tab.merge_cells("C2:C3"))
    assert [start for _, _, start in read(raw)] == [LUNCH[0][2]] * 2


def test_written_text_is_never_a_formula_and_reads_back():
    rows = [["title", "price"], ["=1+1", -5], [" @SUM(A1)", 2]]
    assert write_csv(rows).decode("utf-8-sig").splitlines()[1:] == ['"\'=1+1","-5"', '"\'@SUM(A1)","2"']
    assert load_workbook(io.BytesIO(write_xlsx(rows))).active["A2"].data_type == "s"
    for raw in (write_csv(rows), write_xlsx(rows)):
        found = [(row["title"].text, row["price"].number()) for row in read_sheet(raw, COLUMNS).rows]
        assert found == [("=1+1", -5), ("@SUM(A1)", 2)]
