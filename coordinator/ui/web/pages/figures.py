"""A plan's figures, how they differ from the current ones, and proposals side by side."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from coordinator.app.risks import risk_of
from coordinator.domain.checks import Check
from coordinator.domain.conditions import Choices
from coordinator.domain.measures import Measures
from coordinator.domain.risk import Risk
from coordinator.domain.workspace import Proposal
from coordinator.ui.web.pages.scene import Scene
from coordinator.wording.terms import total_in
from shared.money import format_difference
from shared.times import format_day
from shared.words import counted

MOST_ATTRIBUTES = 6


class Figure(NamedTuple):
    label: str
    value: str
    difference: str


class Candidate(NamedTuple):
    proposal: Proposal | None
    figures: list[Figure]
    broken: list[Check]
    choices: Choices
    can_review: bool
    risk: Risk | None


def figures(scene: Scene, plans: list[Measures]) -> list[list[Figure]]:
    """The same figures for each plan, with its differences from the first."""
    currency = scene.state.scenario.currency
    points = "{:+} points".format
    rows = [
        _across(
            "Total",
            [m.total for m in plans],
            partial(total_in, scene.state),
            lambda n: format_difference(n, currency),
        ),
        _finishes(plans),
        _across("Peak load", [m.peak_load for m in plans], "{}%".format, points),
        _across("Overload", [m.overload for m in plans], "{}%".format, points),
    ]
    names = dict.fromkeys(name for m in plans for name, value in m.attributes.items() if value)
    for name in list(names)[:MOST_ATTRIBUTES]:
        values: list[int | None] = [m.attributes.get(name) for m in plans]
        rows.append(_across(name.replace("_", " ").capitalize(), values, "{:,}".format, "{:+,}".format))
    return [list(column) for column in zip(*(row for row in rows if any(f.value for f in row)), strict=True)]


def _across(
    label: str, values: list[int | None], show: Callable[[int], str], signed: Callable[[int], str]
) -> list[Figure]:
    base = values[0]
    return [
        Figure(label, "", "")
        if value is None
        else Figure(label, show(value), "" if not base or base == value else signed(value - base))
        for value in values
    ]


def _finishes(plans: list[Measures]) -> list[Figure]:
    def remark(plan: Measures) -> str:
        if plan.slip_days:
            return f"slips {counted(plan.slip_days, 'working day')}"
        if plans[0].slip_days and plan.finish:
            return "no slip"
        days = (plan.finish - plans[0].finish).days if plan.finish and plans[0].finish else 0
        return f"{counted(abs(days), 'day')} {'later' if days > 0 else 'sooner'}" if days else ""

    return [Figure("Finish", format_day(m.finish) if m.finish else "", remark(m)) for m in plans]


def money_note(scene: Scene) -> str:
    """What besides the bookings explains the total."""
    money = scene.situation.money
    parts = {"already spent": money.already_spent, "in fees": money.fees, "refunded": money.refunds}
    return " · ".join(f"{scene.money(amount)} {words}" for words, amount in parts.items() if amount)


def comparison(scene: Scene) -> list[Candidate]:
    """Empty until there is a choice of proposals, or one has been simulated."""
    state, situation = scene.state, scene.situation
    proposals = list(state.proposals.values())
    if not proposals[1:] and not any(proposal.simulated for proposal in proposals):
        return []
    checks = [situation.checks_of(each) for each in (None, *proposals)]
    columns = figures(scene, [situation.measures_now(scene.baseline), *map(situation.measures, proposals)])
    return [
        Candidate(
            proposal,
            column,
            [check for check in own if not check.ok],
            proposal.choices if proposal else scene.baseline,
            proposal is not None and "request" in situation.moves_for(proposal),
            risk=risk_of(state, proposal) if proposal else None,
        )
        for proposal, column, own in zip([None, *proposals], columns, checks, strict=True)
    ]


def differing(scene: Scene, candidates: list[Candidate]) -> list[str]:
    """The needs for which the plans do not all have the same offer."""
    needs = (need.id for need in scene.state.scenario.needs)
    first, *rest = (each.choices for each in candidates) if candidates else [{}]
    return [need for need in needs if any(other.get(need) != first.get(need) for other in rest)]


def risk(scene: Scene) -> Risk | None:
    state, draft = scene.state, scene.draft
    if draft is None or not draft.simulated or draft.kind == "undo":
        return None
    return risk_of(state, draft)
