"""A mapping and a way to send its calls make a connector."""

import math
import secrets
from collections.abc import Callable

from providers.connectors.kind import Connector, wrong
from providers.connectors.mapped.bookings import Bookings
from providers.connectors.mapped.mapping import Mapping
from providers.connectors.mapped.picking import Unclear
from providers.connectors.mapped.searching import search
from providers.connectors.mapped.service import Send, Service
from providers.kit import Backend, Query
from shared.money import format_money


def mapped_connector(
    mapping: Mapping,
    send: Send,
    check_calls: Callable[[], object] = lambda: None,
    close: Callable[[], object] = lambda: None,
) -> Connector:
    service = Service(mapping, send)
    bookings = Bookings(mapping, service)
    backend = Backend(
        lambda query: search(mapping, service, query),
        bookings.book,
        bookings.cancel,
        bookings.find,
        bookings.hold if mapping.hold else None,
        bookings.release if mapping.hold else None,
        details=mapping.details,
        lag_seconds=mapping.lag_seconds if mapping.finds_by_ref else math.inf,
        idempotent=mapping.is_idempotent,
    )

    def check() -> str:
        try:
            check_calls()
            on_sale = [each.offer for each in search(mapping, service, Query()) if each.units]
            is_found = bookings.find(secrets.token_urlsafe(18), None) != "none"
        except Unclear as error:
            raise wrong(error.key, error.cause) from None
        if is_found:
            raise wrong("find.booking", "it finds a booking for a ref that was never used")
        if not on_sale:
            return "Nothing is on sale just now, so search.offer could not be checked."
        first = on_sale[0]  # A wrong unit or time zone shows only to someone who knows the service.
        example = [first.title, first.when(mapping.timezone), format_money(first.price, first.currency)]
        return f"Offers on sale: {len(on_sale):,}, such as {', '.join(filter(None, example))}."

    return Connector(backend, check, mapping.guarantee, watched=mapping.find is not None, close=close)
