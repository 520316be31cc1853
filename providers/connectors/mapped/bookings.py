"""A mapping's book, find, cancel, hold and release. When each may be called is for the kit to say."""

from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any, Literal, NamedTuple
from zoneinfo import ZoneInfo

from providers.connectors.mapped.mapping import Find, Mapping
from providers.connectors.mapped.offers import at_present_times, booked_terms, their_id
from providers.connectors.mapped.picking import NotDone, Unclear, is_true, need
from providers.connectors.mapped.searching import search
from providers.connectors.mapped.service import Missing, Service
from providers.kit import Booking, Declined, Found, Offer, Query
from shared.models import Json
from shared.money import major_units

Status = Literal["confirmed", "held", "cancelled", "none"]
_LIVELIEST_FIRST = ("confirmed", "held", "cancelled")


class Entry(NamedTuple):
    status: Status
    code: Any = None
    booking: object = None


class Bookings:
    def __init__(self, mapping: Mapping, service: Service) -> None:
        self._mapping = mapping
        self._service = service
        self._zone = ZoneInfo(mapping.timezone)

    def book(self, ref: str, terms: Offer, details: dict[str, str]) -> str | None:
        call = self._mapping.book
        values = self._values(ref, terms) | {f"details.{name}": value for name, value in details.items()}
        if "confirmation" in call.uses and (held := self._look_up(ref)):
            if held.code is None:
                raise Declined("The provider no longer has the hold.")
            values["confirmation"] = held.code
        if not (self._mapping.hold or call.uses & {"price", "price_minor"}):
            self._check_terms(terms)
        try:
            body = self._service.ask("book", call, values)
        except NotDone as error:
            # It gets no second try, so spare the person a doubt.
            if self._mapping.guarantee == "at_most_once":
                raise Declined(f"Nothing was booked: {error.cause}.") from None
            raise
        return call.confirmation and str(need("book.confirmation", call.confirmation, body))

    def _check_terms(self, terms: Offer) -> None:
        """Nothing was held and no price is sent, so the service would book at whatever it asks by now."""
        hour = timedelta(hours=1)
        query = Query(earliest=terms.start and terms.start - hour, latest=terms.end and terms.end + hour)
        try:
            on_sale = search(self._mapping, self._service, query)
        except Unclear:
            raise Declined("The provider's price could not be checked, so nothing was booked.") from None
        if any(each.offer.id == terms.id and each.terms(terms.quantity) != terms for each in on_sale):
            raise Declined("The provider's terms have changed since they were approved.", "sold_out")

    def find(self, ref: str, confirmation: str | None, terms: Offer | None = None) -> Found | Booking:
        if self._mapping.finds_by_ref:
            entry = self._look_up(ref)
        elif confirmation is None:
            return "none"  # Which proves nothing here, as the kit is told.
        elif self._mapping.find is None:
            return Booking(confirmation)
        elif (entry := self._look_up(ref, confirmation)).status == "none":
            return "cancelled"
        if entry.status == "confirmed":
            known = terms or booked_terms(self._mapping, entry.booking)
            present = known and at_present_times(self._mapping, entry.booking, known)
            return Booking(None if entry.code is None else str(entry.code), present)
        return "cancelled" if entry.status == "cancelled" else "none"

    def cancel(self, ref: str, terms: Offer, confirmation: str | None) -> None:
        call, code = self._mapping.cancel, confirmation
        if call is None:
            raise Declined("This provider's bookings cannot be cancelled from here.")
        if "confirmation" in call.uses and self._mapping.finds_by_ref:
            code = self._look_up(ref).code  # `book` may have given another, and this one keeps its type.
            if code is None:
                raise Unclear("find", "the booking does not show yet")
        with suppress(Missing):
            self._service.ask("cancel", call, self._values(ref, terms) | {"confirmation": code})

    def hold(self, ref: str, terms: Offer, until: datetime) -> None:
        assert self._mapping.hold
        status = self._look_up(ref).status
        if status == "none":
            values = self._values(ref, terms) | {"until": self._local(until)}
            self._service.ask("hold", self._mapping.hold, values)
        elif status != "held":
            raise Declined("The provider has already used this reference.")

    def release(self, ref: str) -> None:
        """Only what shows as held, since many services free a hold and cancel a booking by one call."""
        assert self._mapping.release
        if (entry := self._look_up(ref)).status == "held":
            with suppress(Missing):
                self._service.ask("release", self._mapping.release, {"ref": ref, "confirmation": entry.code})

    def _look_up(self, ref: str, confirmation: str | None = None) -> Entry:
        call = self._mapping.find
        assert call
        try:
            body = self._service.ask("find", call, {"ref": ref, "confirmation": confirmation})
        except Missing:
            return Entry("none")
        found = need("find.booking", call.booking, body)
        if isinstance(found, list) and self._mapping.finds_by_ref and not call.ref:
            raise Unclear(
                "find.ref", "say where a listed booking has its ref, so that no other passes for it"
            )
        entries = [_entry(call, each, ref) for each in (found if isinstance(found, list) else [found])]
        return min(entries, key=lambda each: _LIVELIEST_FIRST.index(each.status), default=Entry("none"))

    def _values(self, ref: str, terms: Offer) -> Json:
        return {
            "ref": ref,
            "offer": their_id(terms.id),
            "quantity": terms.quantity,
            "start": terms.start and self._local(terms.start),
            "end": terms.end and self._local(terms.end),
            "price": str(major_units(terms.price, terms.currency)),
            "price_minor": terms.price,
            "currency": terms.currency,
        }

    def _local(self, moment: datetime) -> str:
        return moment.astimezone(self._zone).isoformat(timespec="seconds")


def _entry(call: Find, booking: object, ref: str) -> Entry:
    if call.ref and need("find.ref", call.ref, booking) != ref:
        raise Unclear(
            "find.call", "the service answered with a booking of another ref, so it does not filter"
        )
    code = call.confirmation and need("find.confirmation", call.confirmation, booking)
    if is_true(call.cancelled, booking):
        return Entry("cancelled", code)
    if is_true(call.held, booking):
        return Entry("held", code)
    if call.confirmed and not is_true(call.confirmed, booking):
        raise Unclear("find.confirmed", "the booking is neither confirmed nor cancelled")
    return Entry("confirmed", code, booking)
