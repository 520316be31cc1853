"""The tool that says what is on sale. The home page and every workspace have it."""

from textwrap import shorten
from typing import Any

from pydantic import Field

from coordinator.app.on_sale import Supplier
from coordinator.app.services import HomeCall, WorkspaceCall
from shared.models import Id, Json
from shared.money import format_money
from shared.protocol.summary import OfferSummary
from shared.times import real_clock
from shared.tools.envelope import Reply
from shared.tools.paging import Paged, page
from shared.tools.registry import Toolset
from shared.words import counted

# Twice the usual, since this one answer is what a whole plan is written from.
OVERVIEW_BUDGET = 2750
ENTRIES_BUDGET = 6000
ITEMS_IN_OVERVIEW = 3

tools = Toolset[Any]()


class ListProviders(Paged):
    provider: list[Id] = Field(
        default=[], max_length=20, description="Get the full entries of these. Leave out for an overview."
    )


@tools.add("List providers", read_only=True, untrusted=True)
def list_providers(call: HomeCall | WorkspaceCall, arguments: ListProviders) -> Reply:
    """Say what each provider sells. Call with {} for an overview, then with `provider` for all those that
    the plan will use: their items (for a need's query), dates, tags and attributes (for rules), prices,
    currency, time zones and the details they ask for. A plan has one currency. Reserves nothing."""
    on_sale, names = call.services.on_sale, arguments.provider
    if isinstance(call, HomeCall):
        today = real_clock().date()
        found = on_sale.suppliers(today, names)
    else:
        today, found = call.state.scenario.today, on_sale.suppliers_for(call.state, names)
    found.sort(key=lambda each: not each.is_real)
    rows = [_present(_entry(each) if names else _brief(each)) for each in found]
    listed = page("providers", rows, arguments.offset, ENTRIES_BUDGET if names else OVERVIEW_BUDGET)
    summary = f"{counted(len(found), 'provider')}. Only those with `real` true book anything real."
    if not names:
        summary += " Give `provider` for every item, tag and attribute."
    return Reply(summary, {"today": today.isoformat(), **listed})


def _present(row: Json) -> Json:
    return {name: value for name, value in row.items() if value not in (None, "", [], {})}


def _standing(supplier: Supplier) -> Json:
    trouble = {} if supplier.status == "up" else {"status": supplier.status}
    return {"provider": supplier.name, "real": supplier.is_real, **trouble}


def _brief(supplier: Supplier) -> Json:
    row, sells = _standing(supplier), supplier.sells
    if sells is None:
        return row
    more = len(sells.items) - ITEMS_IN_OVERVIEW
    return row | {
        "sells": shorten(
            sells.about or f"{supplier.title}: {'; '.join(sells.examples) or 'nothing now'}",
            80,
            placeholder="…",
        ),
        "items": [*sells.items[:ITEMS_IN_OVERVIEW], *([f"({more} more)"] if more > 0 else [])],
        "until": sells.last_day and sells.last_day.isoformat(),
        "currency": ", ".join(sells.prices),
    }


def _entry(supplier: Supplier) -> Json:
    row = _standing(supplier) | {"title": supplier.title, "why": supplier.trouble}
    if supplier.sells:
        row |= _offering(supplier.sells)
    if supplier.is_sample:
        row["note"] = "From a search with no dates or item; it may sell more."
    if asked := supplier.details:
        optional = [name for name in asked.properties if name not in asked.required]
        row["details"] = _present({"required": list(asked.required), "optional": optional})
    return row


def _offering(sells: OfferSummary) -> Json:
    prices = [
        f"{format_money(each.min, currency)} to {format_money(each.max, currency)}"
        for currency, each in sells.prices.items()
    ]
    return {
        "sells": sells.about or "; ".join(sells.examples),
        "note": sells.note,
        "items": list(sells.items),
        "dates": sells.first_day and f"{sells.first_day} to {sells.last_day}",
        "zones": list(sells.zones),
        "currency": ", ".join(sells.prices),
        "unit": sells.unit,
        "unit_price": ", ".join(prices),
        "max_quantity": sells.most_units,
        "tags": {name: list(values) for name, values in sells.tags.items()},
        "attributes": {name: each.as_json() for name, each in sells.attributes.items()},
    }
