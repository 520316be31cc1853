"""The protocol's tools, declared once for HTTP, WebMCP and OpenAPI."""

from providers.kit.calls import Call, signed_answer
from providers.kit.provider import Provider
from shared.models import Json
from shared.protocol.bookings import LIST_BOOKINGS, PAGE, BookingPage, ListBookings, ListedBooking
from shared.protocol.messages import (
    ByRef,
    CancelBooking,
    ConfirmHold,
    HoldOffer,
    ReleaseHold,
    Request,
    SearchOffers,
)
from shared.refusal import Refusal
from shared.tools.envelope import Envelope, Reply
from shared.tools.paging import OUTPUT_BUDGET, fitting
from shared.tools.registry import Toolset

ENVELOPE_SIZE = 150

PROTOCOL: Toolset[Call] = Toolset()


@PROTOCOL.add("Search offers", read_only=True, untrusted=True)
def search_offers(call: Call, arguments: SearchOffers) -> Reply:
    """List the offers that match a query and have enough stock. Prices are in minor units, for the whole
    quantity. Reserves nothing. If data.next_offset is not null, call again with it for more."""
    query, end = arguments.query, arguments.offset + arguments.limit
    on_sale = call.provider.on_sale_to(call.sandbox, query, arguments.holding)
    found = [entry for entry in on_sale if entry.matches(query)]
    offers = [
        {
            "terms": entry.terms(query.quantity).model_dump(mode="json", exclude_defaults=True),
            "available": entry.units,
        }
        for entry in found[arguments.offset : end]
    ]
    if "limit" not in arguments.model_fields_set:  # An agent, then, which reads short answers.
        offers = fitting(offers, OUTPUT_BUDGET - ENVELOPE_SIZE)
        end = arguments.offset + len(offers)
    data = {"offers": offers, "next_offset": end if end < len(found) else None}
    return Reply(f"{len(offers)} of {len(found)} matching offers.", data)


@PROTOCOL.add("Hold an offer", untrusted=True)
def hold_offer(call: Call, arguments: HoldOffer) -> Reply:
    """Reserve an offer until a deadline and return its terms. Books nothing. The same ref with the same
    offer and quantity gives the same hold; with anything else it is refused. For a plan, the
    coordinator's request_approval takes the holds."""
    return call.report(call.provider.hold(call.sandbox, arguments), with_terms=True)


@PROTOCOL.add("Confirm a hold", consequential=True)
def confirm_hold(call: Call, arguments: ConfirmHold) -> Reply:
    """Turn a hold into a booking, once. Needs a mandate, which the coordinator signs after a person has
    approved these exact terms. An agent cannot make one: use the coordinator's request_approval and
    commit_proposal."""
    return call.report(call.provider.confirm(call.sandbox, arguments))


@PROTOCOL.add("Look up a ref", read_only=True)
def get_status(call: Call, arguments: ByRef) -> Reply:
    """Say what became of a ref: none, held, pending, confirmed, expired, released or cancelled. Its terms
    come as they stand, since the provider may have changed a booking."""
    return call.report(call.provider.status(call.sandbox, arguments.ref), with_terms=True)


@PROTOCOL.add("Release a hold")
def release_hold(call: Call, arguments: ReleaseHold) -> Reply:
    """Close a ref for good, even one not seen yet, and free what it holds. Never undoes a booking: if
    data.status is confirmed or cancelled, that came first; if pending, ask again."""
    return call.report(call.provider.release(call.sandbox, arguments))


@PROTOCOL.add("Cancel a booking", consequential=True)
def cancel_booking(call: Call, arguments: CancelBooking) -> Reply:
    """Undo a booking at the fee that applies now, once. Final bookings are refused. Needs a mandate from the
    coordinator: use its propose_undo, request_approval and commit_proposal."""
    return call.report(call.provider.cancel(call.sandbox, arguments))


def _cannot_describe(call: Call) -> Refusal | None:
    cannot = Refusal("unknown_tool", "This provider has no summary of its offers.", "Use search_offers.")
    return None if call.provider.summary else cannot


@PROTOCOL.add("Describe what is on sale", read_only=True, untrusted=True, unavailable=_cannot_describe)
def describe_offers(call: Call, arguments: Request) -> Reply:
    """Say in brief what is sold here: items for a query, dates, tags, attributes, and the prices of one
    unit in minor units. Reserves nothing."""
    assert call.provider.summary
    summary = call.provider.summary(call.sandbox)
    return Reply("What is on sale.", summary.model_dump(mode="json", exclude_defaults=True))


def _cannot_list(call: Call) -> Refusal | None:
    cannot = Refusal("unknown_tool", "This provider does not list its bookings.", "Use get_status.")
    return None if LIST_BOOKINGS in call.provider.capabilities else cannot


@PROTOCOL.add("List bookings", read_only=True, untrusted=True, unavailable=_cannot_list)
def list_bookings(call: Call, arguments: ListBookings) -> Reply:
    """List the refs that are or may be booked and have not ended. Only the coordinator can call it, to
    find what a restore has taken out of its journal."""
    call.provider.check_ticket(arguments.ticket, "list")
    with call.provider.ledger(call.sandbox) as ledger:
        rows = ledger.standing(arguments.after, PAGE)
    bookings = (ListedBooking(ref=row.ref, terms=row.terms, confirmation=row.confirmation) for _, row in rows)
    page = BookingPage(bookings=tuple(bookings), next_after=rows[-1][0] if len(rows) == PAGE else None)
    return Reply(f"{len(rows)} bookings.", page.model_dump(mode="json", exclude_defaults=True))


WITH_FACTS = Toolset(PROTOCOL)


@WITH_FACTS.add("Read facts", read_only=True, untrusted=True)
def get_facts(call: Call, arguments: Request) -> Reply:
    """List the people and pools that a plan's checks rely on, with capacity, skills and absence."""
    assert call.provider.resources
    resources = call.provider.resources(call.sandbox)
    known = [each.model_dump(mode="json", exclude_defaults=True) for each in resources]
    return Reply(f"{len(known)} resources.", {"resources": known})


def _tools_of(provider: Provider) -> Toolset[Call]:
    return WITH_FACTS if provider.resources else PROTOCOL


def listing(provider: Provider, sandbox: str | None) -> Json:
    return _tools_of(provider).listing(Call(provider, sandbox))


def answer(provider: Provider, sandbox: str | None, tool: str, arguments: object) -> Envelope:
    return signed_answer(_tools_of(provider), Call(provider, sandbox), tool, arguments)
