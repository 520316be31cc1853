"""A commented first draft of a mapping file, guessed from the names in an OpenAPI description."""

import json
import re
from collections.abc import Iterable, Iterator

from providers.connectors.mapped.openapi import Description, Operation, as_list
from shared.models import Json, printable

MAX_OTHERS = 40
_BOOKINGS = "booking|reserv|order|appointment"
_REF = "(client|external|partner|reseller|your)?ref(erence)?|externalid|idempotencykey"
_OFFER = "(slot|offer|availability|session)(id)?"
_QUANTITY = "quantity|qty|count|seats|guests|people|partysize|units"
# Patterns match whole names, in lower case and without separators.
_SEARCH = {
    "{first_day}": "from|fromdate|datefrom|(local)?(startdate|datestart)",
    "{last_day}": "to|todate|dateto|until|(local)?(enddate|dateend)",
    "{earliest}": "start|starttime|after",
    "{latest}": "end|endtime|before",
    "{day}": "date|day",
    "{page}": "page|cursor|pagetoken",
    "{quantity}": _QUANTITY,
}
_BOOK = {
    "{offer}": _OFFER,
    "{ref}": _REF,
    "{quantity}": _QUANTITY,
    "{start}": "start|starttime",
    "{details.name}": "(customer|guest|full)?name",
    "{details.email}": "(customer|guest)?email",
}
_FIELDS = {
    "id": f"id|uuid|{_OFFER}",
    "title": "title|name|label",
    "start": "(localdatetime)?start(s?at|time)?",
    "end": "(localdatetime)?end(s?at|time)?",
    "price": "price|amount|cost",
    "units": "free|available|remaining|vacancies|(seats|spots|places)(left)?",
}
_CODE = "(confirmation|booking)?(code|id|number|uuid)"


def draft(content: bytes) -> str:
    api = Description(content)
    every = api.operations()
    on_bookings = [each for each in every if re.search(_BOOKINGS, each.path, re.IGNORECASE)]
    lists = [each for each in every if each.listed_at and each not in on_bookings and "{" not in each.path]
    cancels = [e for e in on_bookings if e.method == "DELETE" or (e.method == "POST" and "cancel" in e.path)]
    reads = [each for each in on_bookings if each.method == "GET"]
    search = max(lists, key=lambda e: sum(bool(_named(p, e.fields)) for p in _FIELDS.values()), default=None)
    book = next((each for each in on_bookings if each.method == "POST" and "{" not in each.path), None)
    by_ref = [each for each in reads if _named(_REF, each.query)]
    find = next(iter(by_ref + [each for each in reads if each.path.endswith("}")]), None)
    cancel = next(iter(cancels), None)
    others = [each for each in every if each not in (search, book, find, cancel)]
    lines = [*_head(api), *_search(search), *_book(book), *_find(find), *_cancel(cancel)]
    if others:
        lines += [
            "",
            "# Its other calls:",
            *(f"#   {e.method} {e.path}  {e.words}"[:110] for e in others[:MAX_OTHERS]),
        ]
    return "\n".join(map(printable, lines)) + "\n"


def _head(api: Description) -> Iterator[str]:
    title = api.at(api.root, "info").get("title")
    name = (
        re.sub(r"[^a-z0-9]+", "-", title.lower() if isinstance(title, str) else "")[:40].strip("-")
        or "service"
    )
    variable = "_" * name[0].isdigit() + name.upper().replace("-", "_")
    url = next((api.at(each).get("url") for each in as_list(api.root.get("servers"))), None)
    yield "# A draft, guessed from names. Check every line, and fill in each ???."
    yield 'kind = "http"'
    yield f'name = "{name}"'
    yield f"url = {_text(url if isinstance(url, str) and '://' in url else '???')}"
    scheme = next((api.at(each) for each in api.at(api.root, "components", "securitySchemes").values()), {})
    if scheme.get("scheme") in ("basic", "Basic"):
        yield from ('username = "???"', f'password_env = "{variable}_PASSWORD"')
    elif scheme:
        yield f'token_env = "{variable}_TOKEN"'
        if scheme.get("in") == "header" and isinstance(scheme.get("name"), str):
            yield f"token_header = {_text(scheme['name'])}"
    yield 'timezone = "???"  # Where the service is, such as Europe/Berlin'
    yield 'currency = "???"  # Such as EUR'


def _search(call: Operation | None) -> Iterator[str]:
    yield from _table("search", call, _SEARCH)
    yield f"offers = {_pick(call.listed_at if call else None)}  # Where the list is in the reply"
    is_paged = call and _named(_SEARCH["{page}"], [*call.query, *call.body])
    yield f'{"" if is_paged else "# "}next = "???"  # Where the reply names the next {{page}}'
    yield from ("", "[search.offer]")
    if call and call.fields:
        yield f"# An entry has: {', '.join(call.fields)}"[:300]
    for key, pattern in _FIELDS.items():
        hint = "  # If it is in cents, write price_minor" if key == "price" else ""
        yield f"{key} = {_pick(_named(pattern, call.fields if call else ()))}{hint}"


def _book(call: Operation | None) -> Iterator[str]:
    yield from _table("book", call, _BOOK)
    yield f"confirmation = {_pick(_named(_CODE, call.fields if call else ()))}  # The service's own code"
    yield "# declined = [409]  # Replies that are a certain no. Any other failure counts as unknown."


def _find(call: Operation | None) -> Iterator[str]:
    yield from _table("find", call, {"{ref}": _REF})
    if call and _named(_REF, call.query):
        yield f"booking = {_pick(call.listed_at or '@')}"
        yield f"ref = {_pick(_named(_REF, call.fields))}"
        yield f"confirmation = {_pick(_named(_CODE, call.fields))}"
    else:
        yield "missing = [404]"
        yield "# With no look-up by {ref} and no idempotency key, a booking is tried at most once."
    yield "cancelled = \"???\"  # A test, such as status == 'cancelled'"


def _cancel(call: Operation | None) -> Iterator[str]:
    yield from _table("cancel", call, {"{ref}": _REF, "{confirmation}": _CODE})
    yield "# Without [cancel], every booking counts as final."


def _table(name: str, call: Operation | None, guesses: dict[str, str]) -> Iterator[str]:
    yield from ("", f"[{name}]")
    if call is None:
        yield 'call = "???"  # No call looked like this one'
        return
    path = re.sub(r"\{[^{}]*\}(?=[^{]*$)", "{confirmation}", call.path)
    yield f"call = {_text(f'{call.method} {path}')}" + (f"  # {call.words[:80]}" if call.words else "")
    for key, taken in (("query", call.query), ("headers", call.headers), ("body", call.body)):
        yield from _parameters(key, taken, guesses)


def _parameters(key: str, taken: Json, guesses: dict[str, str]) -> Iterator[str]:
    values = {name: "???" for name, is_required in taken.items() if is_required}
    values |= {name: value for value, pattern in guesses.items() if (name := _named(pattern, taken))}
    if values:
        pairs = ", ".join(f"{_text(name)} = {_text(value)}" for name, value in values.items())
        yield f"{key} = {{ {pairs} }}"
    if unused := [name for name in taken if name not in values]:
        yield f"# Its {key} may also have: {', '.join(unused)}"[:300]


def _named(pattern: str, names: Iterable[str]) -> str | None:
    return next((name for name in names if re.fullmatch(pattern, re.sub(r"[\W_]", "", name.lower()))), None)


def _pick(name: str | None) -> str:
    is_plain = not name or re.fullmatch(r"@|[A-Za-z_]\w*", name, re.ASCII)
    return _text((name or "???") if is_plain else json.dumps(name))


def _text(value: str) -> str:
    return json.dumps(value, ensure_ascii=False)
