"""Holds and bookings at an OCTO supplier, each under a uuid that follows from its ref."""

import hashlib
import logging
import math
import time
from datetime import datetime
from pathlib import Path
from uuid import UUID

from providers.connectors.octo import records
from providers.connectors.octo.api import Api, NoVerdict, Refused
from providers.connectors.octo.catalogue import Catalogue, price_of, times_of
from providers.kit import Booking, Declined, Found, Offer
from providers.kit.gateway import Gateway
from shared.models import Json
from shared.times import real_clock

log = logging.getLogger(__name__)

WATCH_SECONDS = 24 * 3600
CONTACT = {
    "email": "emailAddress",
    "phone": "phoneNumber",
    "country": "country",
    "postal_code": "postalCode",
    "notes": "notes",
}


class Bookings:
    def __init__(self, api: Api, catalogue: Catalogue, doubts: Path) -> None:
        """`doubts` has a file for each ref of which a confirm may still be on its way."""
        self._api, self._catalogue, self._doubts = api, catalogue, doubts

    def find(self, ref: str, terms: Offer | None) -> Found | Booking:
        found = self._read(ref)
        if found is None or not found.stands:
            return "cancelled" if found and found.is_over and found.utc_confirmed_at else "none"
        if terms and found.availability:
            start, end = times_of(found.availability, terms.zone)
            terms = terms.model_copy(update={"start": start, "end": end})
        if terms and found.pricing and found.pricing.currency == terms.currency:
            terms = terms.model_copy(update={"price": price_of(found.pricing)})
        return Booking(found.supplier_reference, terms)

    def hold(self, ref: str, terms: Offer, until: datetime) -> None:
        held = self._read(ref) or self._reserve(ref, terms, until)
        if held.status != "ON_HOLD":
            raise Declined("The supplier did not hold it.")
        _require_price(held, terms)

    def _reserve(self, ref: str, terms: Offer, until: datetime) -> records.Booking:
        minutes = max(math.ceil((until - real_clock()).total_seconds() / 60), 0) + 1
        asked = self._catalogue.to_reserve(terms) | {"uuid": _uuid(ref), "expirationMinutes": minutes}
        try:
            return self._api.ask(records.Booking, "/bookings/", asked)
        except NoVerdict as error:
            if found := self._read(ref):  # A repeated uuid may be answered with any error at all.
                return found
            if isinstance(error, Refused):
                raise Declined(str(error)) from None
            raise

    def book(self, ref: str, terms: Offer, details: dict[str, str]) -> str | None:
        found = self._read(ref)
        if found and found.status == "ON_HOLD":  # Confirming any other could bring it back to life.
            _require_price(found, terms)
            found = self._confirm(ref, details)
        if found is None or found.is_over:
            raise Declined("The supplier no longer holds it.")
        if not found.stands:
            raise NoVerdict("the supplier has yet to decide")
        return found.supplier_reference

    def _confirm(self, ref: str, details: dict[str, str]) -> records.Booking:
        self._doubts.mkdir(parents=True, exist_ok=True)
        doubt = self._doubts / ref
        is_sure = not doubt.exists()
        doubt.touch()
        try:
            path = f"/bookings/{_uuid(ref)}/confirm"
            return self._api.ask(records.Booking, path, {"contact": _contact(details)}, once=True)
        except Refused as refusal:
            raise Declined(str(refusal)) from None
        except BaseException:
            is_sure = False
            raise
        finally:
            if is_sure:
                doubt.unlink(missing_ok=True)

    def cancel(self, ref: str, terms: Offer | None = None) -> None:
        if (found := self._read(ref)) and not found.is_over:
            if not found.cancellable and found.stands:
                raise Declined("The supplier says that it can no longer be cancelled.")
            try:
                found = self._api.ask(records.Booking, f"/bookings/{_uuid(ref)}/cancel", {})
            except Refused as refusal:
                raise Declined(str(refusal)) from None
            if not found.is_over:
                raise NoVerdict("the supplier has yet to cancel it")

    def release(self, ref: str) -> None:
        try:
            if (found := self._read(ref)) and not found.stands:
                self.cancel(ref)
        except Declined as refusal:
            log.warning("The supplier would not free a hold, so it is left to lapse: %s", refusal.message)

    def tidy(self, gateway: Gateway) -> None:
        """A late confirm revives a booking that was cancelled or fenced, so such refs are looked at again."""
        for doubt in self._doubts.glob("*"):
            with gateway.ledger(None) as ledger:
                is_closed = ledger.find(doubt.name).status in ("released", "cancelled")
            try:
                if is_closed:
                    self.cancel(doubt.name)
            except (Declined, NoVerdict) as error:
                log.error("The booking %s may stand, unwanted, at the supplier: %s", _uuid(doubt.name), error)
            else:
                if doubt.stat().st_mtime + WATCH_SECONDS < time.time():
                    doubt.unlink()
        gateway.sweep()

    def _read(self, ref: str) -> records.Booking | None:
        try:
            return self._api.ask(records.Booking, f"/bookings/{_uuid(ref)}")
        except Refused as refusal:
            if refusal.code == "INVALID_BOOKING_UUID":
                return None
            raise


def _uuid(ref: str) -> str:
    return str(UUID(bytes=hashlib.sha256(ref.encode()).digest()[:16], version=4))


def _require_price(held: records.Booking, terms: Offer) -> None:
    if not held.pricing or (price_of(held.pricing), held.pricing.currency) != (terms.price, terms.currency):
        raise Declined("The supplier holds it at another price than it listed.")


def _contact(details: dict[str, str]) -> Json:
    first, _, last = details["name"].rpartition(" ")
    names = {"fullName": details["name"], "firstName": first or last, "lastName": last}
    return names | {theirs: details[ours] for ours, theirs in CONTACT.items() if details.get(ours)}
