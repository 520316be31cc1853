"""Each row of a sheet as an offer."""

import re
from collections import Counter
from functools import partial
from zoneinfo import available_timezones

from babel.numbers import is_currency

from providers.connectors.sheet.times import times_of
from providers.kit import Offer, Stock
from shared.models import Json
from shared.protocol.offers import MAX_QUANTITY
from shared.sheets import Cell, Column, Row, read_sheet
from shared.words import hyphenated
from shared.written.mistakes import Mistake, build, quoted, suggest

MAX_QUOTES = 2_000
_PER_UNIT = [
    f"{word} {unit}" for word in ("price", "cost") for unit in ("each", "per person", "per head", "pp")
]
COLUMNS = [
    Column(
        "price", ("cost", "total", "total price", "amount", *_PER_UNIT, "unit price", "preis"), required=True
    ),
    Column("title", ("name", "offer", "menu", "option", "service", "angebot")),
    Column("supplier", ("vendor", "provider", "company", "caterer", "anbieter")),
    Column("item", ("category", "kind", "type")),
    Column("date", ("day", "datum")),
    Column("start", ("from", "starts", "start time", "start date", "time", "von")),
    Column("end", ("to", "until", "ends", "end time", "end date", "bis")),
    Column("timezone", ("zone",)),
    Column("currency"),
    Column("available", ("capacity", "max", "units")),
    Column("cancel fee", ("cancellation fee",)),
    Column("final", ("non-refundable",)),
    Column("refundable", ("cancellable",)),
    Column("contact", ("phone", "telephone", "tel", "email", "website", "telefon"), repeats=True),
    Column("detail", ("details", "description", "notes", "note", "comments"), repeats=True),
]
_IS_PER_UNIT = re.compile(r"\b(per|pro|each|unit|pp|p\.p)\b|/", re.IGNORECASE)
_SUMS = {"total", "sum", "subtotal", "average", "summe", "gesamt"}
_SIGNS = {"€": "EUR", "£": "GBP", "₹": "INR"}  # Several currencies share $ and ¥.


def read_quotes(raw: bytes, provider: str, currency: str | None, zone: str | None) -> list[Stock]:
    sheet = read_sheet(raw, COLUMNS)
    if not (sheet.headings["title"] or sheet.headings["supplier"]):
        raise Mistake('there is no column "title" or "supplier"', "Add one, to say what each quote is.")
    rows = [row for row in sheet.rows if hyphenated(_title(row)).lower() not in _SUMS]
    if not 1 <= len(rows) <= MAX_QUOTES:
        raise Mistake(f"the sheet has {len(rows):,} quotes", f"Give it 1 to {MAX_QUOTES:,}.")
    currency = currency or _currency(rows)
    numeric = {each for each in sheet.others if all(_is_whole(row.under(each)) for row in rows)}
    zones = {name.casefold(): name for name in available_timezones()} if sheet.headings["timezone"] else {}
    ids: Counter[str] = Counter()
    quotes = []
    for row in rows:
        terms = _terms(row, currency) | times_of(row, _zone(row["timezone"], zones) or zone)
        terms |= _facts(row, sheet.others, numeric)
        name = hyphenated(terms["title"].lower())[:50] or "quote"
        name += f"@{terms['start']:%Y%m%dT%H%MZ}" if "start" in terms else ""
        ids[name] += 1
        try:
            offer = build(
                Offer, {"provider": provider, "id": name + f".{ids[name]}" * (ids[name] > 1), **terms}
            )
        except Mistake as mistake:
            raise Mistake(
                f"{mistake.where} {mistake.cause}".strip(), mistake.fix, f"row {row.number}"
            ) from None
        units = row["available"].whole() if row["available"] else MAX_QUANTITY
        whole = None if _IS_PER_UNIT.search(row["price"].heading) else partial(_for_all, offer)
        quotes.append(Stock(offer, units, hyphenated(row["item"].text.lower())[:80] or None, quote=whole))
    return quotes


def _for_all(offer: Offer, quantity: int) -> Offer:
    return offer.model_copy(update={"quantity": quantity})


def _title(row: Row) -> str:
    return " ".join(": ".join(filter(None, [row["supplier"].text, row["title"].text])).split())


def _terms(row: Row, currency: str) -> Json:
    if not _title(row):
        (row["title"] if row["title"].heading else row["supplier"]).required()
    if row["currency"] and _named_currency(row["currency"].text.upper()) != currency:
        cause = f"{quoted(row['currency'].text)} is not {currency}"
        raise row["currency"].mistake(cause, "Convert the price; currencies cannot be mixed.")
    if _named_currency(row["price"].heading) not in (None, currency):
        raise row["price"].mistake(f"is not in {currency}", "Currencies cannot be mixed.")
    contact = [f"{cell.heading.rstrip(':')}: {cell.text}" for cell in row.all("contact")]
    return {
        "title": _title(row),
        "price": row["price"].money(currency),
        "currency": currency,
        "cancel_fee": row["cancel fee"].money(currency) if row["cancel fee"] else 0,
        "final": row["final"].flag() or (bool(row["refundable"]) and not row["refundable"].flag()),
        "detail": " · ".join([*contact, *(cell.text for cell in row.all("detail"))]),
    }


def _facts(row: Row, headings: list[Cell], numeric: set[Cell]) -> Json:
    """Any other column is for rules to use: an attribute if it holds whole numbers, or else a tag."""
    attributes: dict[str, int] = {}
    tags: dict[str, list[str]] = {}
    for heading in headings:
        name, cell = hyphenated(heading.written.lower())[:80], row.under(heading)
        if name and cell and heading in numeric:
            attributes[name] = cell.whole()
        elif name and not cell.error and cell.words():
            tags.setdefault(name, []).extend(word[:200] for word in cell.words()[:50])
    return {"attributes": attributes, "tags": tags}


def _is_whole(cell: Cell) -> bool:
    return not cell or re.fullmatch(r"\d{1,12}", cell.written) is not None


def _currency(rows: list[Row]) -> str:
    price = rows[0]["price"]
    said = (text for row in rows for text in (row["currency"].text.upper(), price.heading, row["price"].text))
    if found := next(filter(None, map(_named_currency, said)), None):
        return found
    fix = 'Head the column as in "Price (EUR)", or connect it with --currency EUR.'
    raise price.mistake("does not say its currency", fix)


def _named_currency(text: str) -> str | None:
    marks = re.findall(r"[€£₹]|(?<![A-Za-z])[A-Z]{3}(?![A-Za-z])", text)
    return next((_SIGNS.get(mark, mark) for mark in marks if mark in _SIGNS or is_currency(mark)), None)


def _zone(cell: Cell, zones: dict[str, str]) -> str | None:
    if cell and cell.text.casefold() not in zones:
        raise cell.mistake(f"{quoted(cell.text)} is not a time zone", suggest(cell.text, zones.values()))
    return zones.get(cell.text.casefold())
