"""Both sides of the provider kit: a customer, a business, and a way to serve a site."""

import secrets
import threading
from contextlib import contextmanager
from datetime import UTC, date, datetime, timedelta

from werkzeug.serving import make_server

from providers.kit import Backend, Declined, Offer, Stock
from providers.kit.gateway import Gateway
from providers.kit.ledger import MIGRATIONS
from providers.kit.tools import answer
from shared.protocol.messages import Answer, Mandate, audience
from shared.sqlite import Sqlite
from tests.support.signer import KEY

TODAY = date(2027, 3, 1)


def offer(name="slot", **terms):
    return Offer(**{"provider": "shop", "id": name, "title": name, "price": 1000, "currency": "INR", **terms})


class Clock:
    def __init__(self):
        self.now = datetime(2027, 3, 1, tzinfo=UTC)
        self.error = timedelta(0)

    def __call__(self):
        return self.now + self.error

    def timer(self):
        return self.now.timestamp()

    def advance(self, **time):
        self.now += timedelta(**time)


class Customer:
    """One reservation at one provider. Each call returns the provider's verified Answer."""

    def __init__(self, provider, terms, sandbox=None):
        self.provider, self.terms, self.sandbox = provider, terms, sandbox
        self.ref = secrets.token_urlsafe(18)

    def call(self, tool, **arguments):
        self.envelope = answer(
            self.provider, self.sandbox, tool, {"ref": self.ref, "nonce": "n", **arguments}
        )
        return self.provider.key.public.verify(self.envelope["signature"], Answer)

    def mandate(self, step, key=KEY, **altered):
        claims = {
            "approval": "first",
            "fingerprint": "f",
            "action": step,
            "audience": audience(self.provider.name, self.provider.key.public.text),
            "sandbox": self.sandbox,
            "ref": self.ref,
            "terms_hash": self.terms.terms_hash(),
            "fee": self.terms.cancel_fee if step == "cancel" else 0,
            "expires_at": self.provider.clock() + timedelta(minutes=1),
        }
        return key.sign(Mandate(**claims | altered))

    def hold(self, **altered):
        return self.call("hold_offer", **{"offer": self.terms.id, "quantity": self.terms.quantity, **altered})

    def confirm(self, send=(), **altered):
        return self.call("confirm_hold", mandate=self.mandate("confirm", **altered), **dict(send))

    def cancel(self, send=(), **altered):
        return self.call("cancel_booking", mandate=self.mandate("cancel", **altered), **dict(send))

    def release(self):
        return self.call("release_hold")

    def status(self):
        return self.call("get_status").status

    def holding(self):
        assert self.hold().status == "held"
        return self

    def booked(self):
        assert self.holding().confirm().status == "confirmed"
        return self


def standing_terms(customer):
    """A booking's terms, as a look-up gives and signs them."""
    signed, terms = customer.call("get_status"), Offer(**customer.envelope["data"]["terms"])
    assert (signed.status, signed.terms_hash) == ("confirmed", terms.terms_hash())
    return terms


def said(answer):
    return answer.refusal, answer.status


class Crash(BaseException):
    """Ends a call as a kill would: the kit gets no chance to write anything down."""


def failing(error, after=lambda *given: None):
    def function(*given):
        after(*given)
        raise error

    return function


def gateway_for(backend, folder, clock):
    db = Sqlite(folder / "provider.db", MIGRATIONS)
    return Gateway(backend, folder / "locks", "shop", db, lambda: KEY.public, clock=clock, timer=clock.timer)


class Business:
    """A system outside the kit. Its `book` is not idempotent, so a second call would show."""

    def __init__(self, terms=None, units=2):
        self.terms, self.units = terms or offer(), units
        self.bookings, self.holds = [], {}
        self._counting = threading.Lock()

    def offers(self):
        return [Stock(self.terms, max(self.units - len(self.bookings) - sum(self.holds.values()), 0))]

    def book(self, ref, terms):
        if len(self.bookings) >= self.units:
            raise Declined("Gone.", "sold_out")
        self.holds.pop(ref, None)
        self.bookings.append(ref)

    def cancel(self, ref, terms):
        self.bookings.remove(ref)

    def find(self, ref):
        return "confirmed" if ref in self.bookings else "none"

    def hold(self, ref, terms, until):
        with self._counting:
            if ref not in self.holds and self.offers()[0].units < terms.quantity:
                raise Declined("Gone.", "sold_out")
            self.holds[ref] = terms.quantity

    def release(self, ref):
        self.holds.pop(ref, None)

    def backend(self, with_holds=False, lag_seconds=0, **options):
        """Looks each method up when it is called, so that a test can swap one."""
        names = ["offers", "book", "cancel", "find", *(["hold", "release"] if with_holds else [])]
        functions = {name: lambda *given, name=name: getattr(self, name)(*given) for name in names}
        return Backend(**functions | options, lag_seconds=lag_seconds)


@contextmanager
def serving(make_app):
    """`make_app` gets the origin, on a free loopback port."""
    server = make_server("127.0.0.1", 0, None, threaded=True)
    origin = f"http://127.0.0.1:{server.server_port}"
    server.app = make_app(origin)
    thread = threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01})
    thread.start()
    try:
        yield origin
    finally:
        server.shutdown()
        thread.join()
