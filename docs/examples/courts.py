"""A sports centre's plain REST API, which has never heard of Planpact.

COURTS_TOKEN=secret flask --app courts run --port 9100
"""

import os
import secrets
import threading
from datetime import UTC, datetime, timedelta

from flask import Flask, request

PAGE = 50
COURTS = {"badminton": ("Badminton court", "18.00"), "padel": ("Padel court", "32.50")}


def create_app(token=None):
    app, lock, token = Flask(__name__), threading.Lock(), token or os.environ["COURTS_TOKEN"]
    bookings = app.bookings = []
    slots = app.slots = {}
    tomorrow = datetime.now(UTC).date() + timedelta(days=1)
    for day in (tomorrow + timedelta(days=number) for number in range(21)):
        for hour in (10, 14, 16):
            for sport, (name, price) in COURTS.items():
                times = {"start": f"{day}T{hour}:00", "end": f"{day}T{hour + 1}:00"}
                slots[len(slots) + 1] = {"sport": sport, "name": name, "price": price, **times}

    def free(slot):
        return 2 - sum(b["courts"] for b in bookings if b["slot"] == slot and b["status"] != "cancelled")

    @app.before_request
    def check_token():
        if not secrets.compare_digest(request.headers.get("Authorization", ""), f"Bearer {token}"):
            return {"error": "Unknown token."}, 401
        return None

    @app.get("/slots")
    def list_slots():
        first, last = request.args.get("from", ""), request.args.get("to", "9999")
        page = request.args.get("page", 1, int)
        found = [id for id, slot in slots.items() if first <= slot["start"][:10] <= last]
        shown = [{"id": id, "free": free(id), **slots[id]} for id in found[(page - 1) * PAGE : page * PAGE]]
        return {"slots": shown, "next_page": page + 1 if found[page * PAGE :] else None}

    @app.post("/bookings")
    def book():
        """A repeat books again. With `provisional`, the courts are only set aside."""
        asked = {"courts": 1, "reference": None, **request.json}
        with lock:
            if asked["slot"] not in slots or free(asked["slot"]) < asked["courts"]:
                return {"error": "That slot is taken."}, 409
            status = "provisional" if asked.get("provisional") else "confirmed"
            asked["sold"] = {"id": asked["slot"], **slots[asked["slot"]]}
            bookings.append({**asked, "code": f"C{len(bookings) + 1001}", "status": status})
            return bookings[-1], 201

    @app.get("/bookings")
    def list_bookings():
        return {"bookings": [b for b in bookings if request.args.get("reference") in (None, b["reference"])]}

    @app.route("/bookings/<code>", methods=["GET", "PATCH", "DELETE"])
    def one_booking(code):
        with lock:
            booking = next((each for each in bookings if each["code"] == code), None)
            if booking is None:
                return {"error": "No such booking."}, 404
            if request.method == "DELETE":
                booking["status"] = "cancelled"
            elif request.method == "PATCH":
                if booking["status"] == "cancelled":
                    return {"error": "It was cancelled."}, 409
                booking.update(name=request.json["name"], status="confirmed")
            return booking

    return app
