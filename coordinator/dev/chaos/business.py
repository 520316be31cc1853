"""A business's own booking system, which lags and fails. Its records are the truth about what is booked."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime, timedelta

from coordinator.dev.chaos.chance import Chance
from coordinator.dev.chaos.evidence import Row
from providers.kit import Backend, Booking, Declined, Stock
from providers.kit.backend import Found
from shared.protocol.offers import Offer

LAG_SECONDS = 15
TROUBLES = ("fails first", "fails afterwards", "declines", "kit dies first", "kit dies afterwards")


class Outage(Exception):
    """The call may or may not have done its work."""


class KitDied(BaseException):
    """The kit's process is killed in mid-call."""


class Business:
    def __init__(self, chance: Chance, stock: list[Stock], kit_row: Callable[[str], Row]) -> None:
        """`kit_row` only tells the oracle which mandate a call was made on."""
        self._chance, self._kit_row = chance, kit_row
        self.records: list[Row] = []
        self.holds: dict[str, datetime] = {}
        self.declines_next = False
        self._shown: dict[str, list[tuple[datetime, Found | Booking]]] = {}
        self._terms: dict[tuple[str, datetime | None], Offer] = {}
        has_holds = chance.dice.random() < 0.5
        self.backend = Backend(
            lambda: stock,
            self._book,
            self._cancel,
            self._find,
            hold=self._hold if has_holds else None,
            release=self._release if has_holds else None,
            lag_seconds=chance.dice.choice((0, LAG_SECONDS, LAG_SECONDS)),
            idempotent=chance.dice.random() < 0.5,
        )

    def standing(self, ref: str | None = None) -> list[Row]:
        return [row for row in self.records if row.status == "confirmed" and ref in (None, row.ref)]

    def write(self, old: Row | None, new: Row, *, is_deleted: bool = False) -> None:
        assert new.terms
        self.records = [*(row for row in self.records if row is not old), new]
        self._terms[new.ref, new.terms.start] = new.terms
        gone: Found = "none" if is_deleted else "cancelled"
        lag = timedelta(seconds=self._chance.dice.choice((0, self.backend.lag_seconds)))
        shown = Booking(terms=new.terms) if new.status == "confirmed" else gone
        self._shown.setdefault(new.ref, []).append((self._chance.now + lag, shown))

    def _find(self, ref: str) -> Found | Booking:
        if self._chance.draw("find", ("fails",), (0, 0.1, 0.3)):
            self._chance.count("business: find fails")
            raise Outage
        writes = self._shown.get(ref, [])
        visible = [found for since, found in writes if since <= self._chance.now]
        if writes and writes[-1][0] > self._chance.now:
            self._chance.count("business: find lags")
        return visible[-1] if visible else "none"

    def _hold(self, ref: str, terms: Offer, until: datetime) -> None:
        self._troubled(lambda: self.holds.update({ref: until}))

    def _release(self, ref: str) -> None:
        self.holds.pop(ref, None)

    def _book(self, ref: str, terms: Offer) -> None:
        def work() -> None:
            self._release(ref)
            if not (self.backend.idempotent and ref in self._shown):
                self.write(None, Row(ref, "confirmed", terms, mandate=self._kit_row(ref).mandate))

        self._troubled(work, self.declines_next)

    def _cancel(self, ref: str, terms: Offer) -> None:
        def work() -> None:
            for old in self.standing(ref)[:1]:
                token, named = self._kit_row(ref).cancel_mandate, self._terms[ref, terms.start]
                cancelled = replace(old, status="cancelled", cancel_mandate=token, fee=terms.cancel_fee)
                self.write(old, replace(cancelled, terms=named))

        self._troubled(work, self.declines_next)

    def _troubled(self, work: Callable[[], None], declines: bool = False) -> None:
        trouble = "declines" if declines else self._chance.draw("business", TROUBLES, (0.1, 0.3, 0.5))
        self.declines_next &= not declines
        if trouble is None or trouble.endswith("afterwards"):
            work()
        if trouble:
            self._chance.count(f"business: {trouble}")
            raise Declined("No.") if trouble == "declines" else KitDied() if "dies" in trouble else Outage()
