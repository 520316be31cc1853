"""Checks that reserve nothing."""

import secrets

from coordinator.dev.conformance.probe import MAX_PAGES, NotTested, expect
from coordinator.dev.conformance.trial import Checks, Trial
from shared.protocol.messages import MAX_SKEW_SECONDS, Facts
from shared.times import real_clock

READING = Checks()
TOOLS = ("search_offers", "hold_offer", "confirm_hold", "get_status", "release_hold", "cancel_booking")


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
    sent, answer = real_clock(), trial.probe.call("get_status", ref=secrets.token_urlsafe(18)).answer
    skew = answer.excess_skew(sent, real_clock())
    cause = f"Its clock is {abs(skew):,} s {'ahead of' if skew > 0 else 'behind'} this machine's"
    expect(not skew, f"{cause}; at most {MAX_SKEW_SECONDS} s is allowed.")


@READING.add(
    "Searches and pages",
    "List offers in a stable order, under the manifest's name, honouring the query, offset and limit.",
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
    if starts := sorted(each.terms.start for each in listings if each.terms.start):
        for each in trial.probe.search(pages=1, earliest=starts[-1].isoformat()):
            is_in_time = each.terms.start is None or each.terms.start >= starts[-1]
            expect(is_in_time, f"It listed {each.terms.id}, which starts before the query's `earliest`.")


@READING.add(
    "Lists nothing that has started", "Leave out offers whose start has passed, and refuse to hold them."
)
def started(trial: Trial) -> None:
    if trial.probe.provider.sandbox:
        raise NotTested("A sandbox has its own `today`.")
    now = trial.probe.call("search_offers").answer.at
    for each in trial.probe.search():
        expect(not each.terms.has_started(now), f"{each.terms.id} is on sale, though it has started.")
