"""Money is a whole number of minor units; this turns it into text."""

from decimal import Decimal
from functools import lru_cache

from babel.numbers import format_currency, get_currency_precision


def major_units(minor: int, currency: str) -> Decimal:
    return Decimal(minor).scaleb(-get_currency_precision(currency))


@lru_cache(maxsize=4096)
def format_money(minor: int, currency: str) -> str:
    """`₹4,850` or `$19.99`: decimals appear only where there are some."""
    amount = major_units(minor, currency)
    if amount == amount.to_integral():
        return format_currency(amount, currency, "¤#,##0", locale="en", currency_digits=False)
    return format_currency(amount, currency, locale="en")


def format_difference(minor: int, currency: str) -> str:
    return ("+" if minor >= 0 else "") + format_money(minor, currency)
