"""Cancellation terms in words: what applies now, and until when."""

from collections.abc import Mapping
from datetime import datetime

from coordinator.domain.cancellation import next_rise
from coordinator.domain.plan import Plan
from coordinator.domain.reservation import Reservation
from coordinator.domain.situation import Situation
from coordinator.domain.unknown_terms import is_stand_in
from coordinator.domain.workspace import Workspace
from coordinator.wording.labels import UNKNOWN_CANCELLATION, cancellation_terms, total_of
from shared.money import format_money
from shared.protocol.offers import Offer
from shared.times import format_moment
from shared.words import listed


def terms_now(state: Workspace, offer: Offer) -> str:
    if is_stand_in(offer):
        return UNKNOWN_CANCELLATION
    now = state.cancellation(offer)
    return cancellation_terms(now.final, now.fee, offer.currency) + until(state, offer)


def total_in(state: Workspace, minor: int) -> str:
    return total_of(minor, state.scenario.currency, state.has_unknown_price)


def until(state: Workspace, offer: Offer) -> str:
    """Empty if its terms stay as they are."""
    moment = next_rise(offer, state.moment_at(offer.provider))
    if moment is None:
        return ""
    then = "final" if offer.is_final_at(moment) else format_money(offer.fee_at(moment), offer.currency)
    return f" until {format_moment(moment, offer.zone or state.scenario.timezone)}, then {then}"


def checked(situation: Situation, booking: Reservation, looked_up: Mapping[str, datetime]) -> str:
    if booking.by_hand:
        return "On your word"
    moment = situation.checked_at(booking, looked_up)
    if moment is None:
        return "Not confirmed by the provider"
    when = format_moment(moment, situation.state.scenario.timezone)
    is_watched = situation.state.providers[booking.offer.provider].watched
    return f"Checked {when}" if is_watched else f"Confirmed {when}, and cannot be checked again"


def all_or_nothing(state: Workspace, plan: Plan) -> list[str]:
    """What that choice would also approve. Empty if it would change nothing."""
    if len(plan.confirms) < 2:
        return []
    final = [state.label(step.need) for step in plan.confirms if step.cancellation.final]
    fees = {s.need: s.cancellation.fee for s in plan.confirms if not s.cancellation.final}
    each = [f"{state.label(need)} {format_money(fee, plan.currency)}" for need, fee in fees.items() if fee]
    most = format_money(sum(fees.values()), plan.currency)
    cost = f"for at most {most} in fees ({', '.join(each)})" if each else "at no fee"
    others = "those that are not final" if final else "the others"
    lines = [f"If one booking fails, {others} are cancelled, {cost}."] if fees else []
    last = max(step.wave for step in plan.confirms)
    at_risk = [s for s in plan.confirms if s.cancellation.final and s.wave < last]
    if len(final) > 1 or at_risk:
        lines.append(f"Final, and so staying booked even if another fails: {listed(final)}.")
    elif final:
        lines.append(f"{final[0]} is final, so it is booked last, once the others are.")
    return lines
