"""Reads the tabs of an xlsx file. Imported only when there is one, as openpyxl is slow to load."""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from datetime import datetime, time, timedelta
from typing import Any
from zipfile import ZipFile

from openpyxl import load_workbook
from openpyxl.styles.numbers import is_datetime
from openpyxl.utils import range_boundaries

from shared.sheets.cells import Cell
from shared.sheets.grids import MAX_CELLS, Line, grid_of, tidy, too_large
from shared.written.mistakes import Mistake

MAX_UNPACKED_BYTES = 40_000_000
_LAST_ROW = 2**20
_MERGED = re.compile(rb"""mergeCell ref=["']([A-Z]+\d+:[A-Z]+\d+)""")


def read_tabs(raw: bytes) -> dict[str, list[Line]]:
    """The visible tabs, by name."""
    try:
        with ZipFile(io.BytesIO(raw)) as archive, warnings.catch_warnings(action="ignore"):
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                cause = f"the workbook unpacks to more than {MAX_UNPACKED_BYTES // 10**6} MB"
                raise Mistake(cause, "Copy what the plan needs into a new workbook.")
            return dict(_tabs(raw, archive))
    except Mistake:
        raise
    except Exception as error:  # openpyxl lets through whatever its parsers raise.
        cause = f"this is not a readable xlsx file: {str(error)[:100]}"
        raise Mistake(cause, "Save it again as xlsx or as CSV.") from None


def _tabs(raw: bytes, archive: ZipFile) -> Iterator[tuple[str, list[Line]]]:
    def opened(data_only: bool) -> Any:
        return closing(load_workbook(io.BytesIO(raw), read_only=True, data_only=data_only, keep_links=False))

    # Only the formulas tell an empty cell from one that was never calculated.
    with opened(data_only=True) as values, opened(data_only=False) as formulas:
        for tab in values.worksheets:
            if tab.sheet_state == "visible":
                grid = grid_of(_rows(tab, formulas[tab.title]))
                # A workbook that is opened read-only does not report its merged cells.
                _spread_merged(grid, _MERGED.findall(archive.read(tab._worksheet_path)))
                yield tab.title, grid


def _rows(values: Any, formulas: Any) -> Iterator[list[Cell]]:
    values.reset_dimensions()  # Some programs state them wrongly.
    formulas.reset_dimensions()
    seen = 0
    for number, (row, sources) in enumerate(zip(values.rows, formulas.rows, strict=True), 1):
        seen += len(row)
        if number > _LAST_ROW or seen > 10 * MAX_CELLS:
            raise too_large()
        yield [
            _cell(each, source) for each, source in zip(row, sources, strict=True) if source.value is not None
        ]


def _cell(held: Any, source: Any) -> Cell:
    value, cell, shown_as = held.value, Cell(source.row, source.column), held.number_format or ""
    if held.data_type == "e":
        return replace(cell, error=f"holds the error {str(value)[:20]}")
    if value is None:
        return (
            cell if held.data_type == "str" else replace(cell, error="holds a formula with no saved result")
        )
    if isinstance(value, datetime) and value.time() == time.min and is_datetime(shown_as) == "date":
        value = value.date()
    if isinstance(value, timedelta):
        value = "{:02}:{:02}".format(*divmod(round(value.total_seconds() / 60), 60))
    if type(value) not in (int, float):
        return replace(cell, written=tidy(str(value)))
    if "%" in shown_as:
        return replace(cell, written=f"{value * 100:.15g}%")
    # A spreadsheet shows 15 digits; what lies beyond is the noise of its arithmetic.
    digits, sign = f"{value:.15g}", re.search("[€$£₹¥]", shown_as.replace("[$", ""))
    return replace(cell, written=f"{digits} {sign[0]}" if sign else digits, typed=float(digits))


def _spread_merged(grid: list[Line], ranges: list[bytes]) -> None:
    """A cell that is merged downwards speaks for each of its rows."""
    lines, spread = {next(iter(line.values())).row: line for line in grid}, 0
    for merged in ranges:
        column, top, _, bottom = (bound or 0 for bound in range_boundaries(merged.decode()))
        if cell := lines.get(top, {}).get(column):
            if (spread := spread + max(bottom - top, 0)) > MAX_CELLS:
                raise too_large()
            for row in range(top + 1, bottom + 1):
                lines.get(row, {}).setdefault(column, cell)
