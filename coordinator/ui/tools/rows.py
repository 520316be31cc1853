"""The compact forms in which tools report offers, steps, checks and figures."""

from collections.abc import Iterable

from coordinator.domain.checks import Check
from coordinator.domain.plan import Plan, Step
from coordinator.domain.progress import step_states
from coordinator.domain.risk import Risk
from coordinator.domain.scenario import Policy
from coordinator.domain.situation import Situation
from coordinator.domain.workspace import Proposal, Run, Workspace
from coordinator.wording.labels import price_of
from coordinator.wording.terms import terms_now, total_in
from shared.models import Json
from shared.money import format_money
from shared.protocol.offers import Offer
from shared.tools.paging import fitting, size

TRAITS = 200
"""Characters for one offer's tags, and as many for its attributes."""


def present(row: Json) -> Json:
    return {name: value for name, value in row.items() if value not in (None, "", [], {}, ())}


def money(state: Workspace, minor: int) -> str:
    return format_money(minor, state.scenario.currency)


def offer_row(state: Workspace, offer: Offer) -> Json:
    row = {"offer": offer.id, "title": offer.title, "price": price_of(offer)}
    units = {"quantity": offer.quantity} if offer.quantity > 1 else {}
    terms = None if offer.standing else terms_now(state, offer)  # A standing offer is never booked.
    return present({**row, **units, "when": offer.when(state.scenario.timezone), "terms": terms})


def traits_row(offer: Offer) -> Json:
    """An offer may have more than an answer holds, so the rest are only counted."""
    row: Json = {}
    for name, traits in offer.model_dump(mode="json", include={"tags", "attributes"}).items():
        shown = fitting((each for each in traits.items() if size(each) <= TRAITS), TRAITS)
        row |= {name: dict(shown), f"more_{name}": len(traits) - len(shown) or None}
    return present(row)


def step_row(state: Workspace, step: Step) -> Json:
    row = {"do": "book" if step.action == "confirm" else "cancel", "need": step.need}
    if step.action == "cancel":
        amounts = {"fee": money(state, step.fee), "refund": money(state, step.refund)}
        return {**row, "title": step.offer.title, **amounts}
    return row | offer_row(state, step.offer)


def result_rows(state: Workspace, run: Run) -> list[Json]:
    """What went wrong comes first, so that it is on the first page."""
    codes = {(each.need, each.offer.key): each.confirmation for each in state.bookings.values()}
    rows = [
        present(
            {
                "do": each.step.action,
                "need": each.step.need,
                "status": "done" if each.is_done else each.status,
                "note": each.note,
                "confirmation": codes.get((each.step.need, each.step.offer.key))
                if each.status == "booked"
                else None,
            }
        )
        for each in step_states(state, run)
    ]
    return sorted(rows, key=lambda row: row["status"] == "done")


def problem_rows(checks: Iterable[Check]) -> list[Json]:
    failed = sorted((check for check in checks if not check.ok), key=lambda check: check.soft)
    return [present({"rule": c.id, "problem": c.message, "soft": c.soft or None}) for c in failed]


def figures(situation: Situation, proposal: Proposal | None = None, asked: Iterable[Policy] = ()) -> Json:
    state, measures = situation.state, situation.measures(proposal, asked)
    return present(
        {
            "total": total_in(state, measures.total),
            "finish": measures.finish and measures.finish.isoformat(),
            "slip_days": measures.slip_days or None,
            "peak_load_percent": measures.peak_load,
            "overload_percent": measures.overload,
            "attributes": dict(list(measures.attributes.items())[:6]),
        }
    )


def refund_row(state: Workspace, plan: Plan) -> Json:
    return {"refund": money(state, plan.refund), "fees": money(state, plan.fees)} if plan.cancels else {}


def missing_row(situation: Situation) -> Json:
    names = dict.fromkeys(name for each in situation.missing_details for name in each.names)
    return present({"missing_details": list(names)[:20]})


def risk_row(risk: Risk) -> Json:
    """Rules that held in every run are only counted."""
    shaky = sorted((each for each in risk.chances if each.percent < 100), key=lambda each: each.percent)
    chances = {each.id: each.percent for each in shaky[:8]}
    about = {
        "percent_chance_that_rule_holds": chances,
        "assumed_percent_of_estimate": list(dict(risk.overrun).values()),
        "rules_that_always_held": len(risk.chances) - len(shaky),
    }
    return present(risk.model_dump(mode="json", exclude={"chances", "overrun", "culprits"}) | about)
