"""A stand-in for an OCTO supplier. It has the habits of the standard's own mock server, bad ones included."""

from datetime import UTC, date, datetime, time, timedelta
from threading import Lock
from zoneinfo import ZoneInfo

from flask import Flask, g, request

TOKEN = "s3cret-of-the-tours"
ZONE, SEATS = "Europe/Berlin", 6
PRICES = {"adult": 25_000, "senior": 15_000, "child": 5_000}
NOBODY = dict.fromkeys(
    ["fullName", "firstName", "lastName", "emailAddress", "phoneNumber", "postalCode", "country", "notes"]
) | {"locales": []}


def _unit(name):
    limits = {"minAge": 0, "maxAge": 99, "idRequired": False, "minQuantity": None, "maxQuantity": None}
    limits |= {"paxCount": 1, "accompaniedBy": ["adult"] if name == "child" else []}
    named = {"id": name, "internalName": name.title(), "reference": None, "type": name.upper()}
    return named | {"restrictions": limits, "requiredContactFields": []}


def _product(name, kind):
    option = {
        **{"id": "DEFAULT", "default": True, "internalName": "Default", "reference": None},
        **{"cancellationCutoff": "1 hour", "cancellationCutoffAmount": 1, "cancellationCutoffUnit": "hour"},
        "availabilityLocalStartTimes": ["14:00" if kind == "START_TIME" else "00:00"],
        "requiredContactFields": ["firstName", "emailAddress"],
        "restrictions": {"minUnits": 1, "maxUnits": None},
        "units": [_unit(each) for each in PRICES],
    }
    return {
        **{"id": f"{name} #1", "internalName": name, "reference": None, "locale": "en", "timeZone": ZONE},
        **{"allowFreesale": False, "instantConfirmation": True, "instantDelivery": True},
        **{"availabilityRequired": True, "availabilityType": kind, "redemptionMethod": "DIGITAL"},
        **{"deliveryFormats": ["QRCODE"], "deliveryMethods": ["VOUCHER"], "options": [option]},
    }


PRODUCTS = {
    each["id"]: each for each in (_product("Boat", "START_TIME"), _product("Museum", "OPENING_HOURS"))
}


def _now():
    return f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"


def _error(code, status=400):
    return {"error": code, "errorMessage": code.replace("_", " ").capitalize()}, status


def standing(app):
    return sum(each["status"] in ("ON_HOLD", "CONFIRMED") for each in app.bookings.values())


def create_app():
    app, lock = Flask(__name__), Lock()
    bookings = app.bookings = {}
    app.surcharge = 0

    def priced(units, extra=0):
        if "octo/pricing" not in request.headers.get("Octo-Capabilities", ""):
            return {}
        total = sum(PRICES[each] for each in units) + extra
        currency = {"currency": "EUR", "currencyPrecision": 3, "includedTaxes": []}
        return {"pricing": {"original": total, "retail": total, "net": None, **currency}}

    def slot(product, day, units):
        all_day = PRODUCTS[product]["availabilityType"] == "OPENING_HOURS"
        start = datetime.combine(day, time(0 if all_day else 14), ZoneInfo(ZONE))
        end = start + timedelta(hours=24 if all_day else 2)
        live = (b for b in bookings.values() if b["status"] in ("ON_HOLD", "CONFIRMED"))
        same = (b for b in live if (b["productId"], b["availabilityId"]) == (product, start.isoformat()))
        left = None if all_day else SEATS - sum(len(b["unitItems"]) for b in same)
        status = "FREESALE" if all_day else "AVAILABLE" if left >= len(units) else "SOLD_OUT"
        return {
            **{
                "id": start.isoformat(),
                "allDay": all_day,
                "status": status,
                "available": status != "SOLD_OUT",
            },
            **{"localDateTimeStart": start.isoformat(), "localDateTimeEnd": end.isoformat()},
            "utcCutoffAt": f"{(end if all_day else start).astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}",
            **{"vacancies": left, "capacity": None if all_day else SEATS, "maxUnits": None},
            "openingHours": [{"from": "10:00", "to": "17:00"}] if all_day else [],
            **priced(units),
        }

    @app.before_request
    def admit():
        if request.headers.get("Authorization") != f"Bearer {TOKEN}":
            return _error("FORBIDDEN")
        if uuid := (request.view_args or {}).pop("uuid", None):
            g.booking = bookings.get(uuid)
            return None if g.booking else _error("INVALID_BOOKING_UUID")
        return None

    @app.get("/supplier/")
    def supplier():
        contact = dict.fromkeys(["website", "email", "telephone", "address"])
        return {"id": "1", "name": "River Tours", "endpoint": request.host_url, "contact": contact}

    @app.get("/products/")
    def products():
        return list(PRODUCTS.values())

    @app.post("/availability/")
    def availability():
        first, last = (date.fromisoformat(request.json[name]) for name in ("localDateStart", "localDateEnd"))
        units = [each["id"] for each in request.json["units"] for _ in range(each["quantity"])]
        days = (first + timedelta(number) for number in range((last - first).days + 1))
        with lock:
            return [slot(request.json["productId"], day, units) for day in days]

    @app.post("/bookings/")
    def reserve():
        asked = request.json
        units = [each["unitId"] for each in asked["unitItems"]]
        with lock:
            if asked["uuid"] in bookings:
                return _error("INTERNAL_SERVER_ERROR", 500)
            found = slot(asked["productId"], date.fromisoformat(asked["availabilityId"][:10]), units)
            if not found["available"]:
                return _error("UNPROCESSABLE_ENTITY")
            blank = dict.fromkeys(["resellerReference", "supplierReference", "utcRedeemedAt"])
            item = blank | {"uuid": asked["uuid"], "status": "ON_HOLD", "contact": NOBODY, "ticket": None}
            expiry = datetime.now(UTC) + timedelta(minutes=asked["expirationMinutes"])
            bookings[asked["uuid"]] = {
                **blank,
                **dict.fromkeys(["utcConfirmedAt", "cancellation", "notes", "voucher"]),
                **{name: asked[name] for name in ("uuid", "productId", "optionId", "availabilityId")},
                **{"id": asked["uuid"], "supplierReference": f"T{len(bookings) + 100}", "status": "ON_HOLD"},
                **{"utcCreatedAt": _now(), "utcUpdatedAt": _now(), "utcExpiresAt": expiry.isoformat()},
                **{"testMode": True, "cancellable": True, "freesale": False, "availability": found},
                **{"contact": NOBODY, "deliveryMethods": ["VOUCHER"], **priced(units, app.surcharge)},
                "unitItems": [item | {"unitId": each} for each in units],
            }
            return bookings[asked["uuid"]]

    @app.get("/bookings/<uuid>")
    def read():
        return g.booking

    @app.post("/bookings/<uuid>/confirm")
    def confirm():
        """Even one that was cancelled."""
        if not {"firstName", "emailAddress"} <= request.json["contact"].keys():
            return _error("UNPROCESSABLE_ENTITY")
        g.booking.update(status="CONFIRMED", utcConfirmedAt=_now(), contact=NOBODY | request.json["contact"])
        return g.booking

    @app.post("/bookings/<uuid>/cancel")
    def cancel():
        if not g.booking["cancellable"]:
            return _error("UNPROCESSABLE_ENTITY")
        g.booking.update(
            status="CANCELLED", cancellation={"refund": "FULL", "reason": None, "utcCancelledAt": _now()}
        )
        return g.booking

    return app
