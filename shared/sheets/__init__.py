"""CSV and xlsx sheets as people save them. Every `Mistake` in one names its cell."""

from shared.sheets.cells import Cell
from shared.sheets.grids import MAX_BYTES, MAX_CELLS, MAX_ROWS
from shared.sheets.reader import Column, Row, Sheet, is_sheet, read_sheet
from shared.sheets.writer import write_csv, write_xlsx

__all__ = [
    "MAX_BYTES",
    "MAX_CELLS",
    "MAX_ROWS",
    "Cell",
    "Column",
    "Row",
    "Sheet",
    "is_sheet",
    "read_sheet",
    "write_csv",
    "write_xlsx",
]
