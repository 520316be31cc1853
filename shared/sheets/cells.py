"""One cell, which knows its address and can be read as a number, an amount, a date or a list."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, datetime, time
from decimal import Decimal

from shared.models import MAX_NUMBER
from shared.written.amounts import read_money
from shared.written.mistakes import Mistake, quoted
from shared.written.moments import read_clock, read_day, read_moment

# One or two digits after a lone comma cannot be a group of thousands.
_DECIMAL_COMMA = re.compile(r"^([^\d,]*\d+),(\d\d?[^\d.,]*)$")
_GROUPED = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:[.,](?!000)|['’\s])\d{3}")
# Jira's 05/Mar/27 and Excel's 5-Mar-27 both put the day first.
_SHORT_YEAR = re.compile(r"^(\d\d?)[-/]([^\W\d_]{3})[-/](\d\d)(?!\d)")
_FLAGS = {
    **dict.fromkeys(("yes", "y", "true", "1", "x", "✓"), True),
    **dict.fromkeys(("no", "n", "false", "0", "-", ""), False),
}


@dataclass(frozen=True, slots=True)
class Cell:
    """False when it is empty."""

    row: int
    column: int
    written: str = ""
    typed: float | None = None
    """The number, where an xlsx file holds one."""
    error: str = ""
    """Why it has no value. That matters only if it is read."""
    heading: str = ""

    def __bool__(self) -> bool:
        return bool(self.written or self.error)

    @property
    def address(self) -> str:
        letters, rest = "", self.column
        while rest:
            rest, letter = divmod(rest - 1, 26)
            letters = chr(ord("A") + letter) + letters
        return f"{letters}{self.row}"

    def mistake(self, cause: str, fix: str) -> Mistake:
        heading = f" ({self.heading[:40]})" if self.heading else ""
        return Mistake(cause, fix, f"cell {self.address}{heading}")

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Any `Mistake` raised inside is put down to this cell."""
        try:
            yield
        except Mistake as mistake:
            raise self.mistake(mistake.cause, mistake.fix) from None

    @property
    def text(self) -> str:
        if self.error:
            raise self.mistake(self.error, "Put a value there, and save the sheet again.")
        return self.written

    def required(self) -> str:
        if not self.text:
            raise self.mistake("is empty", "Fill it in, or remove the row.")
        return self.text

    def words(self) -> list[str]:
        """A list, separated by commas, semicolons, bars or line breaks."""
        return [word.strip() for word in re.split(r"[,;|\n]", self.text) if word.strip()]

    def flag(self) -> bool:
        if self.text.casefold() not in _FLAGS:
            raise self.mistake(f"{quoted(self.text)} is neither yes nor no", 'Write "yes" or "no".')
        return _FLAGS[self.text.casefold()]

    def number(self) -> Decimal:
        text = self.required()
        if self.typed is None and _GROUPED.fullmatch(text):
            fix = "Leave out thousands separators, and give at most two decimals."
            raise self.mistake(f"{quoted(text)} is ambiguous", fix)
        plain = text.replace(",", ".") if self.typed is None else f"{Decimal(repr(self.typed)):f}"
        if not re.fullmatch(r"-?\d{1,13}(\.\d{1,20})?", plain) or abs(Decimal(plain)) > MAX_NUMBER:
            raise self.mistake(f"{quoted(text)} is not a number", 'Write it as in "12" or "7.5".')
        return Decimal(plain)

    def whole(self, least: int = 0) -> int:
        # 1,200 cannot be 1.2 here, whereas 1,000 could still be 1.
        is_grouped = self.typed is None and _THOUSANDS.fullmatch(self.text)
        number = Decimal(re.sub(r"\D", "", self.text)) if is_grouped else self.number()
        if number != int(number) or number < least:
            cause = f"{quoted(self.text)} is not a whole number of {least} or more"
            raise self.mistake(cause, "Correct it and try again.")
        return int(number)

    def money(self, currency: str) -> int:
        """Minor units. A currency's sign, typed or in the cell's format, must be the right one."""
        with self.blamed():
            text = re.sub(r"(?<=\d)[.,][-–]+", "", self.required())  # 450,- is 450.
            plain = self.typed is not None and text[-1].isdigit()
            return read_money(self.typed if plain else _DECIMAL_COMMA.sub(r"\1.\2", text), currency)

    def day(self, today: date) -> date:
        with self.blamed():
            text = self._dated()
            return read_day(re.sub(r"[ T]0?0:00(:00)?$| 12:00 AM$", "", text), today)

    def clock(self) -> time:
        with self.blamed():
            return read_clock(self.required())

    def moment(self, zone: str, today: date, whole_day_at: time | None = None) -> datetime:
        with self.blamed():
            return read_moment(self._dated(), zone, today, whole_day_at)

    def _dated(self) -> str:
        return _SHORT_YEAR.sub(r"\1 \2 20\3", self.required())
