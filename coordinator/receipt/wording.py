"""A receipt's facts in words, shared by the page, the terminal, the calendar and the agent's tool."""

from coordinator.domain.events.recording import SAID
from coordinator.receipt.summary import Decision, Facts, Gap, Item, Setback, Settlement
from coordinator.wording.labels import (
    STATUS,
    UNKNOWN_CANCELLATION,
    UNKNOWN_PRICE,
    Tag,
    adopted_bookings,
    by_hand,
    cancellation_cost,
    cancellation_terms,
    on_word,
    total_of,
)
from shared.journal.entries import Actor
from shared.models import Json
from shared.money import format_money
from shared.times import format_moment
from shared.words import counted, listed

WHO = {"human": "Person", "agent": "Agent", "system": "Planpact"}
_HOW = {
    "page": "by a click on the page",
    "terminal": "in the terminal",
    "passkey": "with a passkey",
    "scripted": "by a script",
}
_OUTCOME = {
    "open": "Awaiting approval",
    "granted": "Not committed yet",
    "committing": "Being committed",
    "committed": "Committed",
    "partial": "Partly committed",
}


def headline(facts: Facts) -> str:
    statuses = [item.status for item in facts.itinerary]
    booked = sum(status in ("booked", "changed", "surplus", "cancelling") for status in statuses)
    parts = [f"{counted(booked, 'booking')}, {_total(facts, facts.totals.total)} in all."]
    if cancelled := statuses.count("cancelled"):
        parts.append(f"{cancelled} cancelled.")
    if withdrawn := sum(item.status == "withdrawn" and not item.by_hand for item in facts.itinerary):
        parts.append(f"{withdrawn} withdrawn by the provider.")
    if changed := statuses.count("changed"):
        parts.append(f"{changed} changed by the provider.")
    if settled := sum(not each.recorded for each in facts.settlements):
        parts.append(f"{counted(settled, 'step')} settled by hand.")
    if own := sum(item.by_hand and item.status == "booked" for item in facts.itinerary):
        parts.append(f"{own} booked by hand, on the person’s word.")
    if awaited := statuses.count("awaited"):
        parts.append(f"{awaited} still to book by hand.")
    if adopted := sum(item.adopted for item in facts.itinerary):
        parts.append(f"{adopted_bookings(adopted)}.")
    if unknown := statuses.count("unknown"):
        parts.append(f"{counted(unknown, 'outcome')} not known yet.")
    if gaps := sum(not gap.by_choice for gap in facts.gaps):
        parts.append(f"{counted(gaps, 'need')} not settled.")
    if unfinished := len(facts.troubles) + statuses.count("surplus"):
        parts.append(f"{counted(unfinished, 'booking')} still to change or cancel.")
    if facts.setbacks:
        recovered = sum(each.recovery is not None for each in facts.setbacks)
        parts.append(f"{counted(len(facts.setbacks), 'setback')}, {recovered} recovered.")
    return " ".join(parts)


def tag(row: Item | Gap) -> Tag:
    if isinstance(row, Gap):
        return STATUS["left out" if row.by_choice else "open"]
    status = "as it is" if row.status == "standing" else row.status
    signed = by_hand(status) if row.by_hand else STATUS[status]
    return on_word(signed) if row.on_word else signed


def _total(facts: Facts, minor: int) -> str:
    has_unknown_price = any(item.terms_unknown for item in facts.itinerary)
    return total_of(minor, facts.totals.currency, has_unknown_price)


def price(item: Item, currency: str) -> str:
    return UNKNOWN_PRICE if item.terms_unknown else format_money(item.price, currency)


def terms(item: Item, currency: str) -> str:
    if item.terms_unknown:
        return "" if item.status in ("cancelled", "withdrawn") else UNKNOWN_CANCELLATION
    if item.status == "standing":
        return ""
    if item.status in ("cancelled", "withdrawn"):
        return ", ".join(cancellation_cost(item.fee_paid, max(item.price - item.fee_paid, 0), currency))
    until = f" until {format_moment(item.rises_at, item.zone)}" if item.rises_at else ""
    return cancellation_terms(item.final, item.cancel_fee, currency) + until


def failure(setback: Setback, currency: str) -> str:
    step = f"{'Booking' if setback.action == 'confirm' else 'Cancelling'} “{setback.title}”"
    if setback.kind == "withdrawn":
        return f"The provider withdrew “{setback.title}”, at no fee."
    if setback.kind == "changed":
        price = (
            "" if setback.new_price is None else f" It now costs {format_money(setback.new_price, currency)}."
        )
        return f"The provider changed “{setback.title}” after it was booked.{price}"
    if setback.new_price is not None:
        old, new = (format_money(price, currency) for price in (setback.price, setback.new_price))
        return f"{step} stopped, because the price changed from {old} to {new}."
    what = {
        "refused": "was refused",
        "terms_changed": "stopped, because the provider changed its terms",
        "unanswered": "got no answer",
        "released": "stopped",
        "by_hand": "fell through, the person says",
    }[setback.kind]
    return " ".join([f"{step} {what}.", *setback.causes]).strip()


def recovery(setback: Setback) -> str:
    if setback.settled_by_hand and setback.recovery is None:
        return "Settled by hand."
    if (found := setback.recovery) is None:
        return "The person accepted that." if setback.accepted else "Not recovered."
    done = f"{'Booked' if setback.action == 'confirm' else 'Cancelled'} “{found.title}”"
    which = "the same approval" if found.approval == setback.approval else "a new approval"
    if setback.settled_by_hand:
        done = f"Settled by hand. {done}"
    elif setback.kind == "unanswered":
        done = f"Settled with the provider. {done}, once,"
    return f"{done} under {which} (no. {found.approval})."


def gaps(facts: Facts) -> list[Gap]:
    """Those that need a row of their own: a cancelled booking already shows what was left out."""
    listed = {item.need for item in facts.itinerary}
    return [gap for gap in facts.gaps if not (gap.by_choice and gap.need in listed)]


def item_rows(facts: Facts) -> list[Json]:
    currency = facts.totals.currency
    rows = [
        {
            "need": item.label,
            "status": tag(item).label,
            "title": item.title,
            "provider": item.provider if item.provider in facts.providers else "",
            "confirmation": item.confirmation or "",
            "when": item.when,
            "price": price(item, currency),
            "terms": terms(item, currency),
        }
        for item in facts.itinerary
    ]
    return [*({"need": gap.label, "status": tag(gap).label} for gap in gaps(facts)), *rows]


def total_rows(facts: Facts) -> dict[str, str]:
    totals = facts.totals
    parts = {"Already spent": totals.already_spent, "Cancellation fees": totals.fees}
    shown = {
        "Bookings": totals.bookings,
        **{name: n for name, n in parts.items() if n},
        "Total": totals.total,
        **({"Refunded": totals.refunds} if totals.refunds else {}),
    }
    return {
        name: _total(facts, amount)
        if name in ("Bookings", "Total")
        else format_money(amount, totals.currency)
        for name, amount in shown.items()
    }


def setback_rows(facts: Facts) -> list[Json]:
    return [
        {"need": each.label, "failure": failure(each, facts.totals.currency), "recovery": recovery(each)}
        for each in facts.setbacks
    ]


def settlement_rows(facts: Facts) -> list[Json]:
    def said(each: Settlement) -> str:
        if not each.recorded:
            return f"is {'' if each.booked else 'not '}booked: {each.reason}"
        code = f", as {each.confirmation}" if each.confirmation else ""
        return SAID[each.recorded] + code + (f": {each.reason}" if each.reason else ".")

    def since(each: Settlement) -> str:
        if each.recorded:
            return "Is never asked, so this is the person’s word alone."
        if each.provider_says_booked is None:
            return "Has not said."
        return (
            "Has since signed the same."
            if each.provider_says_booked == each.booked
            else "Has since signed the opposite."
        )

    return [
        {
            "need": each.label,
            "person": f"Said that “{each.title}” {said(each)}",
            "when": f"{format_moment(each.at, facts.timezone)}, {_HOW[each.how]}",
            "provider": since(each),
        }
        for each in facts.settlements
    ]


def who(actor: Actor, person: str | None, agent: str | None) -> str:
    names = f"{agent}, for {person}" if agent else person
    return f"{WHO[actor]} ({names})" if names else WHO[actor]


def approval_rows(facts: Facts) -> list[Json]:
    def approved(each: Decision) -> str:
        if each.how is None or each.granted_at is None:
            return "No"
        scope = ", all or nothing" if each.all_or_nothing else ""
        by = f" ({listed(list(each.approvers))})" if each.approvers else ""
        return f"{format_moment(each.granted_at, facts.timezone)}, {_HOW[each.how]}{scope}{by}"

    def outcome(each: Decision) -> str:
        text = _OUTCOME.get(each.outcome, each.outcome.capitalize())
        text = (
            "Failed, and taken back as far as it could be"
            if each.rolled_back and each.outcome == "partial"
            else text
        )
        starter = f" (started by: {WHO[each.committed_by].lower()})" if each.committed_by else ""
        return text + starter + (f": {each.reason}" if each.reason else "")

    return [
        {
            "no": each.number,
            "plan": f"Proposal {each.proposal}: {counted(each.steps, 'step')}, "
            f"{format_money(each.total, facts.totals.currency)} in all",
            "fingerprint": each.fingerprint[:12],
            "asked_by": who(each.asked_by, each.asker, each.agent),
            "approved": approved(each),
            "outcome": outcome(each),
        }
        for each in facts.approvals
    ]
