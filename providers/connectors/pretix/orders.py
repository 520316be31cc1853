"""Holds, bookings and cancellations as pretix orders. After every write, a fresh read decides."""

from datetime import datetime, timedelta

from pydantic import BaseModel

from providers.connectors.pretix.api import Api, NoVerdict
from providers.connectors.pretix.changes import standing_terms
from providers.connectors.pretix.order import HELD, Order, code_for
from providers.connectors.pretix.pricing import as_fee, to_minor
from providers.connectors.pretix.settings import Settings
from providers.connectors.pretix.shop import Shop
from providers.connectors.pretix.tickets import Position
from providers.kit import Booking, Declined, DetailsSchema, Found, Offer
from shared.models import Json
from shared.money import major_units
from shared.protocol.messages import Details
from shared.times import real_clock

COMMENT = "Placed by Planpact"
DETAILS = DetailsSchema.of(optional=("name", "email"))


class _Marked(BaseModel):
    api_meta: Json


class Orders:
    def __init__(self, api: Api, shop: Shop, settings: Settings) -> None:
        self._api = api
        self._shop = shop
        self._settings = settings

    def find(self, ref: str, terms: Offer | None = None) -> Found | Booking:
        order = self._read(ref)
        if order is None or order.state != "confirmed":
            return order.state if order else "none"
        return Booking(
            order.code, terms and standing_terms(self._api, self._shop.catalogue.get(), order, terms)
        )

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

    def book(self, ref: str, terms: Offer, details: Details) -> str:
        order = self._read(ref)
        if order is None or order.state == "cancelled" or not order.has_terms(terms):
            raise Declined("The order was withdrawn or changed in pretix.")
        path, objection = f"orders/{order.code}/", ""
        if details or order.api_meta.get(HELD):
            order = self._name_the_buyer(ref, order, details)
        tell_buyer = {"send_email": bool(order.email)}
        if order.status == "e":
            # Paying an expired order records the payment even if its seats are gone. Extending does not.
            tomorrow = real_clock().date() + timedelta(days=1)
            order, objection = self._write(ref, path + "extend/", {"expires": tomorrow.isoformat()})
        if order and order.is_open and order.require_approval:
            # This pays a free order. Of any other, the mail would ask the buyer for the money.
            order, objection = self._write(
                ref, path + "approve/", {"send_email": False} if terms.price else tell_buyer
            )
        if order and order.is_open and not order.require_approval:
            order, objection = self._write(ref, path + "mark_paid/", tell_buyer)
        if order and order.state == "confirmed":
            return order.code
        if order is None or not objection:
            raise NoVerdict("accepted a payment but does not show the order as paid")
        self._take_back_payments(order)
        raise Declined(f"pretix refused: {objection}", "sold_out" if order.status == "e" else "rejected")

    def _name_the_buyer(self, ref: str, order: Order, details: Details) -> Order:
        """pretix puts the invoice's name on tickets that have no attendee of their own."""
        changes: Json = {"api_meta": order.api_meta | {HELD: False}}
        if email := details.get("email"):
            changes["email"] = email
        if name := details.get("name"):
            changes["invoice_address"] = {"name": name}
        named, objection = self._write(ref, f"orders/{order.code}/", changes, "PATCH")
        if objection or named is None:
            raise Declined(f"pretix refused the buyer's details: {objection}")
        return named

    def cancel(self, ref: str, terms: Offer) -> None:
        order = self._read(ref)
        if order is None:
            raise Declined("pretix no longer has this order.")
        if any(line.checkins for line in order.positions):
            raise Declined("A ticket of this order has been used.")
        fee = as_fee(min(major_units(terms.cancel_fee, terms.currency), order.total), terms.currency)
        body = {"send_email": bool(order.email), "cancellation_fee": f"{fee:.2f}" if fee else None}
        if objection := self._cancel(ref, body):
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
        ticket = next((each for each in catalogue.tickets(real_clock()) if each.position == position), None)
        if ticket is None:
            raise Declined("pretix no longer sells this ticket.", "sold_out")
        item, total = ticket.item, ticket.price.total(terms.quantity)
        if to_minor(total, terms.currency) != terms.price:
            raise Declined("The price has changed in pretix.")
        if terms.quantity < (item.min_per_order or 1):
            raise Declined(f"One order must have at least {item.min_per_order} of these tickets.")
        if terms.quantity > (item.max_per_order or terms.quantity):
            raise Declined(f"One order may have at most {item.max_per_order} of these tickets.")
        return {
            "code": code_for(ref),
            "expires": until.isoformat(),
            # No prices, since pretix would take any. It works out its own, and checks them against `total`.
            "positions": [position._asdict()] * terms.quantity,
            "total": f"{total:.2f}",
            # Otherwise a free order is paid the moment that it is made, and another may be invoiced.
            "require_approval": terms.price == 0 or catalogue.event_settings.invoices_unpaid_orders,
            "testmode": catalogue.event.testmode,
            "sales_channel": self._settings.sales_channel,
            "email": self._settings.email,
            "send_email": False,
            "comment": COMMENT,
            "api_meta": {"planpact_ref": ref, HELD: True},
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

    def _write(self, ref: str, path: str, body: Json, method: str = "POST") -> tuple[Order | None, str]:
        try:
            objection = self._api.post(path, body, method)
        finally:
            self._shop.stock.forget()
        return self._read(ref), objection

    def _read(self, ref: str) -> Order | None:
        return self._api.get(Order, f"orders/{code_for(ref)}/")
