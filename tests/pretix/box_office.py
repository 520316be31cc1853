"""The organizer's side of one pretix event: sets it up, sells to other customers and reads the books."""

import secrets
from datetime import UTC, datetime, timedelta

import urllib3

from tests.pretix.server import ORGANIZER, TOKEN


def evening(days, hour=19):
    day = datetime.now(UTC) + timedelta(days=days)
    return day.replace(hour=hour, minute=0, second=0, microsecond=0).isoformat()


class BoxOffice:
    def __init__(self, url, **event):
        self.slug = f"gigs{secrets.token_hex(4)}"
        self._base = f"{url}/api/v1/organizers/{ORGANIZER}/events/"
        usual = {"name": {"en": "Jazz"}, "currency": "INR", "timezone": "Asia/Kolkata"}
        self.post("", **{"slug": self.slug, "date_from": evening(21), **usual, **event})
        self._base += f"{self.slug}/"
        # A shop goes live only with a quota, and without a payment method only while nothing has a price.
        first = {"subevent": self.date(90, active=False)} if event.get("has_subevents") else {}
        self.quota(0, [], **first)
        self.patch("", live=True)

    def _request(self, method, path, body=None):
        headers = {"Authorization": f"Token {TOKEN}"}
        response = urllib3.request(method, self._base + path, json=body, headers=headers, timeout=60)
        assert response.status < 300, response.data[:2000]
        return response.json()

    def post(self, path, **body):
        return self._request("POST", path, body)

    def get(self, path):
        return self._request("GET", path)

    def patch(self, path, **body):
        return self._request("PATCH", path, body)

    def product(self, name="Standing", price="1200.50", **more):
        return self.post("items/", **{"name": {"en": name}, "default_price": price, **more})

    def date(self, days, name="Jazz", **more):
        times = {"date_from": evening(days), "date_to": evening(days, 21)}
        date = {"name": {"en": name}, "active": True, "meta_data": {}, **times, **more}
        return self.post("subevents/", **date)["id"]

    def quota(self, size, products, **more):
        variations = [each["id"] for product in products for each in product["variations"]]
        items = [product["id"] for product in products]
        return self.post("quotas/", name="Hall", size=size, items=items, variations=variations, **more)["id"]

    def sell(self, product, count, **position):
        order = self.post("orders/", positions=[{"item": product["id"], **position}] * count)
        return self.post(f"orders/{order['code']}/mark_paid/")["code"]

    def orders(self):
        page = self._request("GET", "orders/?ordering=datetime")
        assert page["next"] is None
        return page["results"]

    def statuses(self):
        return [order["status"] for order in self.orders()]


def payments(order):
    return [(payment["state"], payment["amount"]) for payment in order["payments"]]
