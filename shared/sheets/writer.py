"""Writes rows as CSV or xlsx. Text stays text: no spreadsheet will run it as a formula."""

import csv
import io
from collections.abc import Iterable, Sequence
from datetime import date, datetime
from decimal import Decimal

from shared.models import printable

Value = str | int | float | Decimal | date | None
"""A `datetime` is written as its own wall clock shows it."""


def write_csv(rows: Iterable[Sequence[Value]]) -> bytes:
    """With a byte-order mark, without which Excel misreads UTF-8."""

    def shown(value: Value) -> Value:
        if not isinstance(value, str):
            return f"{value:%Y-%m-%d %H:%M}" if isinstance(value, datetime) else value
        text = printable(value).strip()
        return f"'{text}" if text.startswith(("=", "+", "-", "@")) else text

    out = io.StringIO()
    # Quoted throughout, or a program that splits on semicolons would find a formula in the middle of a text.
    csv.writer(out, quoting=csv.QUOTE_ALL).writerows(map(shown, row) for row in rows)
    return out.getvalue().encode("utf-8-sig", errors="replace")


def write_xlsx(rows: Iterable[Sequence[Value]], tab: str = "Sheet") -> bytes:
    from openpyxl import Workbook  # Slow to load.

    book, out = Workbook(), io.BytesIO()
    sheet = book.worksheets[0]
    sheet.title = tab
    for number, row in enumerate(rows, 1):
        for column, value in enumerate(row, 1):
            if isinstance(value, str):
                sheet.cell(number, column, printable(value)).data_type = "s"
            else:
                sheet.cell(
                    number, column, value.replace(tzinfo=None) if isinstance(value, datetime) else value
                )
    book.save(out)
    return out.getvalue()
