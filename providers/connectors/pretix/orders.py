"""Holds, bookings and cancellations as pretix orders. After every write, a fresh read decides."""

from datetime import datetime, timedelta

from pydantic import BaseModel

from providers.connectors.pretix.api import Api, NoVerdict
from providers.connectors.pretix.order import Order, code_for
from providers.connectors.pretix.settings import Settings
from providers.connectors.pretix.shop import Shop
from providers.connectors.pretix.tickets import Position
from providers.kit import Declined, Found, Offer
from shared.models import Json
from shared.money import major_units
from shared.times import real_clock

COMMENT = "Placed by Planpact"


class _Marked(BaseModel):
    api_meta: Json


class Orders:
    def __init__(self, api: Api, shop: Shop, settings: Settings) -> None:
        self._api = api
        self._shop = shop
        self._settings = settings
        self._tell_buyer = {"send_email": settings.email is not None}

    def find(self, ref: str) -> Found:
        order = self._read(ref)
        return order.state if order else "none"

    def hold(self, ref: str, terms: Offer, until: datetime) -> None:
        order, objection = self._write(ref, "orders/", self._new_order(ref, terms, until))
        if order and order.status == "n" and order.has_terms(terms):
            return
        self._shop.catalogue.forget()  # A changed price or product may be the cause.
        if order:
            raise Declined("The order in pretix is not an open one on the listed terms.")
        if not objection:
            raise NoVerdict("accepted an order that it does not show")
        left = next((entry.units for entry in self._shop.stock.get() if entry.offer.id == terms.id), 0)
        raise Declined(f"pretix refused: {objection}", "sold_out" if left < terms.quantity else "rejected")

    def book(self, ref: str, terms: Offer) -> None:
        order = self._read(ref)
        if order is None or order.state == "cancelled" or not order.has_terms(terms):
            raise Declined("The order was withdrawn or changed in pretix.")
        path, objection = f"orders/{order.code}/", ""
        if order.status == "e":
            # Paying an expired order records the payment even if its seats are gone. Extending does not.
            tomorrow = real_clock().date() + timedelta(days=1)
            order, objection = self._write(ref, path + "extend/", {"expires": tomorrow.isoformat()})
        if order and order.status == "n" and order.state == "none":
            action = "approve/" if order.require_approval else "mark_paid/"
            order, objection = self._write(ref, path + action, self._tell_buyer)
        if order and order.state == "confirmed":
            return
        if order is None or not objection:
            raise NoVerdict("accepted a payment but does not show the order as paid")
        self._take_back_payments(order)
        raise Declined(f"pretix refused: {objection}", "sold_out" if order.status == "e" else "rejected")

    def cancel(self, ref: str, terms: Offer) -> None:
        order = self._read(ref)
        if order is None:
            raise Declined("pretix no longer has this order.")
        if any(line.checkins for line in order.positions):
            raise Declined("A ticket of this order has been used.")
        fee = str(major_units(terms.cancel_fee, terms.currency)) if terms.cancel_fee else None
        if objection := self._cancel(ref, {**self._tell_buyer, "cancellation_fee": fee}):
            raise Declined(f"pretix refused: {objection}")

    def release(self, ref: str) -> None:
        """pretix keeps the seats of an order that is past its deadline, and lets it be paid."""
        order = self._read(ref)
        if order and order.state != "cancelled" and (objection := self._cancel(ref, {"send_email": False})):
            raise NoVerdict(f"keeps order {order.code}: {objection}", "Cancel it in pretix.")

    def unpaid_refs(self) -> list[str]:
        orders = self._api.every(_Marked, "orders/", status="n", search=COMMENT, include="api_meta")
        return [str(order.api_meta["planpact_ref"]) for order in orders if "planpact_ref" in order.api_meta]

    def _new_order(self, ref: str, terms: Offer, until: datetime) -> Json:
        position, catalogue = Position.of(terms), self._shop.catalogue.get()
        for item in (each for each in catalogue.items if each.id == position.item):
            if terms.quantity < (item.min_per_order or 1):
                raise Declined(f"One order must have at least {item.min_per_order} of these tickets.")
            if terms.quantity > (item.max_per_order or terms.quantity):
                raise Declined(f"One order may have at most {item.max_per_order} of these tickets.")
        return {
            "code": code_for(ref),
            "expires": until.isoformat(),
            # No prices, since pretix would take any. It works out its own, and checks them against `total`.
            "positions": [position._asdict()] * terms.quantity,
            "total": f"{major_units(terms.price, terms.currency):.2f}",
            # Otherwise a free order is paid, and so booked, the moment that it is made.
            "require_approval": terms.price == 0,
            "testmode": catalogue.event.testmode,
            "sales_channel": self._settings.sales_channel,
            "email": self._settings.email,
            "send_email": False,
            "comment": COMMENT,
            "api_meta": {"planpact_ref": ref},
        }

    def _cancel(self, ref: str, body: Json) -> str:
        """Returns pretix's objection if the order still stands."""
        order, objection = self._write(ref, f"orders/{code_for(ref)}/mark_canceled/", body)
        if order is None or order.state == "cancelled":
            return ""
        if not objection:
            raise NoVerdict("accepted a cancellation but still shows the order")
        return objection

    def _take_back_payments(self, order: Order) -> None:
        """A refused mark_paid still leaves a payment in the organizer's books."""
        done = {"state": "done", "source": "admin", "provider": "manual"}
        for payment in order.manual_payments:
            refund = {"payment": payment.local_id, "amount": str(payment.amount), **done}
            if objection := self._api.post(f"orders/{order.code}/refunds/", refund):
                raise NoVerdict(f"keeps a payment for order {order.code}: {objection}", "Refund it there.")

    def _write(self, ref: str, path: str, body: Json) -> tuple[Order | None, str]:
        try:
            objection = self._api.post(path, body)
        finally:
            self._shop.stock.forget()
        return self._read(ref), objection

    def _read(self, ref: str) -> Order | None:
        return self._api.get(Order, f"orders/{code_for(ref)}/")
