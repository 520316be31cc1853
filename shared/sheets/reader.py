"""Finds the table in a sheet by its headings, and gives its rows."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import PurePath

from shared.sheets.cells import Cell
from shared.sheets.grids import DELIMITERS, MAX_BYTES, Line, csv_rows, grid_of
from shared.words import listed
from shared.written.mistakes import Mistake, quoted

MAX_TITLE_ROWS = 50
_NOTE = re.compile(r"[(\[][^()\[\]]*[)\]]\W*$")


@dataclass(frozen=True)
class Column:
    """Headings match whatever their case, spaces and punctuation, and may end in a note: "Price (EUR)"."""

    name: str
    synonyms: tuple[str, ...] = ()
    required: bool = False
    repeats: bool = False
    """It may head several columns, as "Labels" does in Jira's export."""


@dataclass(frozen=True)
class Row:
    number: int
    _cells: Line
    _headings: dict[str, list[Cell]]

    def __getitem__(self, name: str) -> Cell:
        """The cell in that column; an empty one if the sheet has no such column."""
        headings = self._headings[name]
        return self.under(headings[0]) if headings else Cell(self.number, 1)

    def all(self, name: str) -> list[Cell]:
        """The filled cells of a column that repeats."""
        return [cell for heading in self._headings[name] if (cell := self.under(heading))]

    def under(self, heading: Cell) -> Cell:
        cell = self._cells.get(heading.column, Cell(self.number, heading.column))
        return replace(cell, heading=heading.written)


@dataclass(frozen=True)
class Sheet:
    rows: list[Row]
    headings: dict[str, list[Cell]]
    """By column name; empty for a column that the sheet lacks."""
    others: list[Cell]
    """Headings that no column matched. `Row.under` reads their cells."""


def is_sheet(filename: str) -> bool:
    return PurePath(filename).suffix.lower() in (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods")


def read_sheet(raw: bytes, columns: Sequence[Column]) -> Sheet:
    """Raises `Mistake`. In a workbook, the table is on the one tab that has the required columns."""
    if len(raw) > MAX_BYTES:
        raise Mistake(f"the file is larger than {MAX_BYTES // 10**6} MB", "Keep only what the plan needs.")
    if raw.startswith(b"\xd0\xcf\x11\xe0"):
        raise Mistake("this is an xls file, or has a password", "Save it as xlsx or CSV, with no password.")
    grid = _best_tab(raw, columns) if raw.startswith(b"PK\x03\x04") else _delimited(raw, columns)
    if not grid:
        raise Mistake("the sheet is empty", "Give it a row of headings, and rows below that.")
    at = max(range(min(len(grid), MAX_TITLE_ROWS + 1)), key=lambda each: _fit([grid[each]], columns))
    headings = _headings(grid[at], columns)
    _require_columns(headings, columns, _number(grid[at]))
    used = {cell.column for cells in headings.values() for cell in cells}
    # A printed report repeats its headings on each page.
    lines = [line for line in grid[at + 1 :] if _texts(line) != _texts(grid[at])]
    if not raw.startswith(b"PK\x03\x04"):
        _require_aligned(lines, max(grid[at]))
    rows = [Row(_number(line), line, headings) for line in lines if used & line.keys()]
    return Sheet(rows, headings, [cell for cell in grid[at].values() if cell.column not in used])


def _delimited(raw: bytes, columns: Sequence[Column]) -> list[Line]:
    text = raw.decode("utf-8-sig", errors="replace")

    def fit(delimiter: str) -> tuple[bool, int]:
        top: list[Line] = []
        with suppress(Mistake):
            for row in islice(csv_rows(text, delimiter), 4 * MAX_TITLE_ROWS):
                top += grid_of([row])
        return _fit(top, columns)

    grid = grid_of(csv_rows(text, max(DELIMITERS, key=fit)))
    for cell in (cell for line in grid for cell in line.values()):
        if "\ufffd" in cell.written or "\0" in cell.written:
            raise cell.mistake("is not UTF-8 text", 'Save the sheet as "CSV UTF-8" or as xlsx.')
    return grid


def _best_tab(raw: bytes, columns: Sequence[Column]) -> list[Line]:
    from shared.sheets.workbooks import read_tabs

    tabs = read_tabs(raw)
    fits = {name: _fit(grid, columns) for name, grid in tabs.items()}
    whole = [quoted(name) for name, (complete, found) in fits.items() if complete and found]
    if whole[1:]:
        raise Mistake(f"the tabs {listed(whole)} all have the columns", "Hide or remove all but one.")
    return tabs[max(fits, key=fits.__getitem__)] if tabs else []


def _fit(grid: list[Line], columns: Sequence[Column]) -> tuple[bool, int]:
    """Of its likeliest row of headings: whether that has every required column, and how many it has."""
    tried = (_headings(line, columns) for line in grid[: MAX_TITLE_ROWS + 1])
    fits = (
        (all(each[c.name] for c in columns if c.required), sum(map(bool, each.values()))) for each in tried
    )
    return max(fits, default=(False, 0))


def _headings(line: Line, columns: Sequence[Column]) -> dict[str, list[Cell]]:
    """A column takes the first of its names that the sheet has, and no heading serves two columns."""
    exact: dict[str, list[Cell]] = {}
    noted: dict[str, list[Cell]] = {}
    for cell in line.values():
        exact.setdefault(_key(cell.written), []).append(cell)
        noted.setdefault(_key(_NOTE.sub("", cell.written[:200])), []).append(cell)
    found: dict[str, list[Cell]] = {column.name: [] for column in columns}
    taken: set[int] = set()
    for spelt in (exact, noted):
        for column in columns:
            for name in (column.name, *column.synonyms):
                if column.repeats or not found[column.name]:
                    free = [cell for cell in spelt.get(_key(name), ()) if cell.column not in taken]
                    found[column.name] += free
                    taken.update(cell.column for cell in free)
    return found


def _require_columns(headings: dict[str, list[Cell]], columns: Sequence[Column], row: int) -> None:
    for column in columns:
        found = headings[column.name]
        if column.required and not found:
            names = listed([quoted(name) for name in (column.name, *column.synonyms)], style="or")
            raise Mistake(
                f"there is no column {quoted(column.name)}", f"Head one with {names}.", f"row {row}"
            )
        if found[1:] and not column.repeats:
            cause = f"is a second column for {quoted(column.name)}, after {found[0].address}"
            raise found[1].mistake(cause, "Rename or remove one of the two.")


def _require_aligned(lines: Iterable[Line], width: int) -> None:
    """An unquoted 12,50 in a file with commas moves every later value one column along."""
    for line in lines:
        if max(line) > width:
            fix = "Give its column a heading, or put quotation marks round a value that holds the separator."
            raise line[max(line)].mistake("lies beyond the last heading", fix)


def _key(heading: str) -> str:
    return re.sub(r"[\W_]+", "", heading[:200].casefold())


def _number(line: Line) -> int:
    return max(cell.row for cell in line.values())


def _texts(line: Line) -> list[str]:
    return [cell.written for cell in line.values()]
