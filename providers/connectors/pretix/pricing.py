"""Prices as pretix works them out, and as Planpact's minor units.

They disagree about some currencies' decimals: pretix has two for HUF and KWD, Planpact none and three.
"""

from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_UP, Decimal

from providers.connectors.pretix.records import TaxRule
from shared.money import major_units

# pretix's CURRENCY_PLACES. It gives every other currency two decimals.
_WHOLE = frozenset("BIF CLP DJF GNF JPY KMF KRW MGA PYG RWF VND VUV XAF XOF XPF".split())  # noqa: SIM905


def _step(currency: str) -> Decimal:
    return Decimal(1) if currency in _WHOLE else Decimal("0.01")


def to_minor(amount: Decimal, currency: str) -> int:
    """Rounded up, so that nobody pays more than they approved."""
    return int((amount / major_units(1, currency)).to_integral_value(ROUND_CEILING))


def as_fee(amount: Decimal, currency: str) -> Decimal:
    """Rounded down to what both sides can state."""
    return amount.quantize(max(_step(currency), major_units(1, currency)), ROUND_FLOOR)


@dataclass(frozen=True)
class Price:
    listed: Decimal
    tax: TaxRule | None
    currency: str
    rounding: str
    """The event's `tax_rounding`. Of its modes, two change what a private buyer pays."""

    def total(self, quantity: int) -> Decimal:
        if self.tax is None or not self.tax.rate:
            return self.listed * quantity
        factor = 1 + self.tax.rate / 100
        if self.tax.price_includes_tax:
            net, gross = self._round(self.listed / factor), self.listed
        else:
            net, gross = self.listed, self._round(self.listed * factor)
        by_line = gross * quantity
        nets = {"sum_by_net": net * quantity, "sum_by_net_keep_gross": self._round(by_line / factor)}
        if self.rounding not in nets:
            return by_line
        most = _step(self.currency) * quantity  # pretix corrects each line by one step at most.
        return min(max(self._round(nets[self.rounding] * factor), by_line - most), by_line + most)

    def fee(self, percent: int, quantity: int) -> Decimal:
        each = as_fee(self.total(1) * percent / 100, self.currency)
        return min(each * quantity, as_fee(self.total(quantity), self.currency))

    def _round(self, amount: Decimal) -> Decimal:
        return amount.quantize(_step(self.currency), ROUND_HALF_UP)
