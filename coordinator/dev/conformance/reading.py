"""Checks that reserve nothing."""

import secrets
from datetime import timedelta

from coordinator.dev.conformance.probe import MAX_PAGES, expect
from coordinator.dev.conformance.trial import Checks, Trial
from shared.protocol.messages import Facts
from shared.times import real_clock

READING = Checks()
TOOLS = ("search_offers", "hold_offer", "confirm_hold", "get_status", "release_hold", "cancel_booking")
MAX_SKEW = timedelta(seconds=30)


@READING.add("Lists its tools", 'Answer GET /tools with {"tools": [{"name": ...}, ...]}.')
def tools(trial: Trial) -> None:
    listing = trial.probe.request("/tools")
    listed = listing.get("tools") if isinstance(listing, dict) else None
    names = [tool.get("name") for tool in listed if isinstance(tool, dict)] if type(listed) is list else []
    missing = [name for name in TOOLS if name not in names]
    expect(not missing, f"The list lacks {', '.join(missing)}.")
    if "get_facts" in names:
        Facts.model_validate(trial.probe.call("get_facts").data)


@READING.add(
    "Signs answers and refusals",
    "When a call has a nonce, add a signed Answer that names that call, with the manifest's key.",
)
def signatures(trial: Trial) -> None:
    status = trial.probe.status(secrets.token_urlsafe(18))
    expect(status == "none", f"A ref that was never used has status {status}, not none.")
    refused = trial.probe.call("search_offers", no_such_field=True).answer.refusal
    expect(refused == "invalid_input", "An unknown field was not refused with invalid_input.")


@READING.add("Keeps time", "Set the provider's clock by NTP: mandates are short-lived.")
def clock(trial: Trial) -> None:
    skew = abs(trial.probe.call("search_offers").answer.at - real_clock())
    expect(skew < MAX_SKEW, f"Its clock is {skew.total_seconds():,.0f} s away from this machine's.")


@READING.add(
    "Searches and pages",
    "List offers in a stable order, under the manifest's name, honouring offset, limit and quantity.",
)
def search(trial: Trial) -> None:
    listings = trial.probe.search()
    ids = [each.terms.id for each in listings]
    expect(any(not each.terms.standing for each in listings), "Nothing is on sale, so little can be tested.")
    expect(len(set(ids)) == len(ids), "Two offers have the same id.")
    for each in listings:
        expect(each.terms.provider == trial.probe.provider.name, f"{each.terms.id} names another provider.")
    paged = [each.terms.id for each in trial.probe.search(limit=1)]
    expect(paged == ids[:MAX_PAGES], "Pages of one do not add up to the whole list.")
    for each in trial.probe.search(quantity=2):
        enough = each.terms.standing or each.available >= 2
        expect(enough and each.terms.quantity == 2, f"Asked for two, it listed {each.terms.id} without two.")
