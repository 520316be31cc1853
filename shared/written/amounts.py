"""Amounts of money as people write them. What could mean two things is refused."""

import re
from decimal import Decimal
from functools import cache

from babel.numbers import get_currency_precision, get_currency_symbol

from shared.models import MAX_NUMBER
from shared.written.mistakes import Mistake, quoted

_AMOUNT = re.compile(
    r"(?P<before>[^\d\s.,(−-]+\.?)?\s*(?P<digits>\d(?:[\d.,'’\s]*\d)?)\s*(?P<after>[^\d.,]*)"
)
# Whole part and fraction. Groups are threes, or twos before a last three as in 1,50,000.
_SPELLINGS = [
    re.compile(r"(\d+)(?:\.(\d+))?"),
    re.compile(r"([1-9]\d{0,2}(?:,\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.(\d+))?"),
    re.compile(r"([1-9]\d{0,2}(?:['’\s]\d{3})+)(?:[.,](\d\d?))?"),
    re.compile(r"([1-9]\d{0,2}(?:\.\d{3})+),(\d\d?)"),
]
_precision = cache(get_currency_precision)
_LOCAL_SIGNS = {"INR": ("RS", "RS.")}


def read_money(written: object, currency: str) -> int:
    """Minor units. A number is taken at its written digits, so 19.99 is exactly 1999."""
    places = _precision(currency)
    if type(written) is int and 0 <= (minor := written * 10**places) <= MAX_NUMBER:
        return int(minor)
    if isinstance(written, bool) or not isinstance(written, str | int | float):
        raise _not_an_amount(written)
    amount = _read_text(written.strip(), currency) if isinstance(written, str) else Decimal(repr(written))
    if not amount.is_finite() or amount < 0:
        raise _not_an_amount(written)
    if amount > Decimal(MAX_NUMBER).scaleb(-places):
        raise Mistake(f"{quoted(written)} is too large", f"Stay within {MAX_NUMBER // 10**places:,}.")
    if amount != round(amount, places):
        raise Mistake(f"{quoted(written)} has more decimals than {currency} has", f"Use at most {places}.")
    return int(amount.scaleb(places))


def _read_text(text: str, currency: str) -> Decimal:
    parts = _AMOUNT.fullmatch(text) if len(text) <= 60 else None
    if parts is None:
        raise _not_an_amount(text)
    for sign in (parts["before"], parts["after"]):
        if sign and not _stands_for(sign.upper(), currency):
            cause = f"{quoted(text)} is not an amount in {currency}"
            raise Mistake(cause, f"Write a plain number of {currency}; currencies cannot be mixed.")
    digits = parts["digits"]
    # Before three last digits, a mark is a thousands separator to some readers and a decimal one to others.
    doubtful = "," if _precision(currency) == 3 else r"\."
    if not re.fullmatch(rf"[1-9]\d{{0,2}}{doubtful}\d{{3}}", digits):
        for spelling in _SPELLINGS:
            if number := spelling.fullmatch(digits):
                return Decimal(re.sub(r"\D", "", number[1]) + "." + (number[2] or "0"))
    fix = 'Leave out thousands separators and use a point for decimals, as in "1234.50".'
    raise Mistake(f"{quoted(text)} is ambiguous", fix)


def _stands_for(sign: str, currency: str) -> bool:
    symbol = get_currency_symbol(currency, locale="en")
    bare = re.sub("[A-Z]", "", symbol)  # At home, CA$ is just $.
    return sign in (currency, symbol, bare, *_LOCAL_SIGNS.get(currency, ()))


def _not_an_amount(written: object) -> Mistake:
    return Mistake(f"{quoted(written)} is not an amount of zero or more", 'Write it as in "5000" or "19.99".')
