"""From a file's bytes to grids of cells, within limits."""

import csv
import io
from collections.abc import Iterable
from unicodedata import normalize

from shared.sheets.cells import Cell
from shared.written.mistakes import Mistake

MAX_BYTES = 8_000_000
MAX_ROWS = 20_000
MAX_COLUMNS = 1_000
MAX_CELLS = 500_000
DELIMITERS = ",;\t|"

Line = dict[int, Cell]
"""One row's filled cells, by column."""


def tidy(text: str) -> str:
    return normalize("NFC", text.replace("\r\n", "\n")).strip()


def grid_of(rows: Iterable[Iterable[Cell]]) -> list[Line]:
    """The rows that hold anything."""
    grid, cells = [], 0
    for row in rows:
        if line := {cell.column: cell for cell in row if cell}:
            grid.append(line)
            cells += len(line)
            if len(grid) > MAX_ROWS or cells > MAX_CELLS or max(line) > MAX_COLUMNS:
                raise too_large()
    return grid


def too_large() -> Mistake:
    limits = f"{MAX_ROWS:,} rows, {MAX_COLUMNS:,} columns or {MAX_CELLS:,} filled cells"
    return Mistake(f"the sheet has more than {limits}", "Keep only what the plan needs.")


def csv_rows(text: str, delimiter: str) -> Iterable[list[Cell]]:
    number = 0
    try:
        rows = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True)
        for number, row in enumerate(rows, 1):
            yield [_cell(number, column, value) for column, value in enumerate(row, 1) if value]
    except csv.Error as error:
        fix = "Close its quotation marks, or save the sheet again as CSV."
        raise Mistake(f"this is not valid CSV: {error}", fix, f"row {number + 1}") from None


def _cell(row: int, column: int, value: str) -> Cell:
    # The apostrophe is how spreadsheets, and `write_csv`, keep text from being a formula.
    guarded = value.startswith(("'=", "'+", "'-", "'@"))
    return Cell(row, column, tidy(value[guarded:]))
