"""One entry of a service's search reply, as an offer."""

import json
import logging
import re
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import Any
from zoneinfo import ZoneInfo

from pydantic import ValidationError

from providers.connectors.mapped.mapping import Mapping, OfferFields
from providers.connectors.mapped.picking import Unclear, need, pick
from providers.kit import Offer, Stock
from shared.models import MAX_NUMBER, describe_errors
from shared.money import major_units

log = logging.getLogger(__name__)

_A_TIME = "a time such as 2030-01-31T09:00, or Unix seconds"


def offer_id(theirs: object) -> str:
    """Reversible, so that the service gets back the very number or text that it gave."""
    if type(theirs) is int and theirs >= 0:
        return str(theirs)
    if isinstance(theirs, str) and re.fullmatch(r"[A-Za-z0-9][\w.:@+-]*", theirs, re.ASCII):
        return f"_{theirs}" if theirs.isdigit() else theirs
    return "__" + urlsafe_b64encode(json.dumps(theirs, ensure_ascii=False).encode()).decode().rstrip("=")


def their_id(ours: str) -> Any:
    if ours.startswith("__"):
        return json.loads(urlsafe_b64decode(ours[2:] + "=="))
    return int(ours) if ours.isdigit() else ours.removeprefix("_")


def read_offer(mapping: Mapping, entry: object, item: str | None) -> Stock:
    """`item` is the one that the service was asked for, if any."""
    return _read(mapping, mapping.search.offer, entry, item)


def booked_terms(mapping: Mapping, booking: object) -> Offer | None:
    """None if the booking does not tell them. It stands all the same, so that is no error."""
    find, fields = mapping.find, mapping.search.offer.model_copy(update={"units": None, "item": None})
    if not (find and find.offer):
        return None
    try:
        quantity = _whole(need("find.quantity", find.quantity, booking)) if find.quantity else 1
        terms = _read(mapping, fields, need("find.offer", find.offer, booking), None).terms(quantity)
        return Offer.model_validate(dict(terms))
    except (Unclear, ValueError, ArithmeticError) as error:
        log.warning("%s: a booking's terms could not be read: %s", mapping.name, error)
        return None


def at_present_times(mapping: Mapping, booking: object, terms: Offer) -> Offer:
    """The terms, at the times that the booking has now. If it tells no end, it keeps its length."""
    find, zone = mapping.find, ZoneInfo(mapping.timezone)
    if not (find and terms.start and terms.end):
        return terms

    def read(key: str, expression: str) -> datetime:
        value = need(key, expression, booking)
        try:
            return _moment(value, zone)
        except (ValueError, TypeError, ArithmeticError, OSError):
            raise Unclear(key, f"{value!r:.60} is not {_A_TIME}") from None

    sold = booked_terms(mapping, booking) or terms
    start = read("find.start", find.start) if find.start else sold.start or terms.start
    length = sold.end - sold.start if sold.start and sold.end else terms.end - terms.start
    end = read("find.end", find.end) if find.end else start + length
    return terms.model_copy(update={"start": start, "end": end})


def _read(mapping: Mapping, fields: OfferFields, entry: object, item: str | None) -> Stock:
    zone = ZoneInfo(mapping.timezone)

    def read(name: str, convert: Callable[[Any], Any], expected: str = "", default: Any = None) -> Any:
        key, expression = f"search.offer.{name}", getattr(fields, name)
        if expression is None:
            return default
        value = need(key, expression, entry)
        try:
            return convert(value)
        except (ValueError, TypeError, ArithmeticError, OSError):
            raise Unclear(key, f"{value!r:.60} is not {expected}") from None

    currency = read("currency", lambda code: str(code).upper(), default=mapping.currency)
    money = (
        lambda amount: _whole(Decimal(str(amount)) / major_units(1, currency)),
        f"an amount of {currency}",
    )
    time = (lambda moment: _moment(moment, zone), _A_TIME)
    start = read("start", *time)
    end = read("minutes", lambda count: start + timedelta(minutes=_whole(count)), "a number of minutes")
    terms = {
        "id": read("id", offer_id),
        "title": read("title", _text, "text")[:200],
        "price": read("price", *money, read("price_minor", _whole, "a whole number")),
        "start": start,
        "end": read("end", *time, end),
        "zone": start and mapping.timezone,
        "detail": str((fields.detail and pick("search.offer.detail", fields.detail, entry)) or "")[:2000],
        "cancel_fee": read("cancel_fee", *money, 0),
        "final": mapping.cancel is None or read("final", _flag, "true or false", False),
        "tags": _present("tags", fields.tags, entry),
        "attributes": _present("attributes", fields.attributes, entry),
    }
    try:
        offer = Offer(provider=mapping.name, currency=currency, **terms)
    except ValidationError as error:
        raise Unclear("search.offer", describe_errors(error).removeprefix("input: ")) from None
    units = read("units", _whole, "a whole number", 1)
    return Stock(offer, units, read("item", _text, "text", item))


def _present(table: str, picks: dict[str, str], entry: object) -> dict[str, Any]:
    values = {name: pick(f"search.offer.{table}.{name}", each, entry) for name, each in picks.items()}
    return {name: value for name, value in values.items() if value not in (None, "", [])}


def _whole(value: Any) -> int:
    number = Decimal(int(value) if isinstance(value, bool) else str(value))
    if not 0 <= number <= MAX_NUMBER or number != number.to_integral():
        raise ValueError
    return int(number)


def _text(value: object) -> str:
    if isinstance(value, dict | list):
        raise TypeError
    return str(value)


def _flag(value: object) -> bool:
    if not isinstance(value, bool):
        raise TypeError
    return value


def _moment(value: Any, zone: ZoneInfo) -> datetime:
    moment = datetime.fromisoformat(value) if isinstance(value, str) else datetime.fromtimestamp(value, UTC)
    return (moment if moment.tzinfo else moment.replace(tzinfo=zone)).astimezone(UTC)
