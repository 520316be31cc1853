"""Proposes how to finish what was approved, around what is booked."""

from dataclasses import replace

from coordinator import planner
from coordinator.app.drafts import doubts, propose, record_impasse, solved
from coordinator.app.services import WorkspaceCall
from coordinator.app.situations import situation_of
from coordinator.domain.approving import outcome_unknown
from coordinator.domain.conditions import Choices
from coordinator.domain.evaluation import plan_of
from coordinator.domain.problem import Problem
from coordinator.domain.situation import Situation
from coordinator.domain.workspace import Proposal, Workspace
from coordinator.wording.planning import (
    repair_title,
)
from shared.refusal import Refusal


def cannot_repair(state: Workspace) -> Refusal | None:
    situation = situation_of(state)
    if situation.can_repair:
        return None
    if refusal := outcome_unknown(state):
        return refusal
    if situation.troubles:
        return _nothing_to_retry()
    return Refusal(
        "nothing_to_repair", "No commit has left anything unfinished.", "Make a new proposal instead."
    )


def repair(call: WorkspaceCall) -> Proposal:
    """Finish what was approved around what is booked; failing that, replace as little as pays."""
    situation = Situation(call.state)
    if situation.only_cancels_are_owed:
        return propose(call, "undo", "Cancel what should be gone", situation.intended)
    state = call.state = call.services.reader.refresh(call.state)
    situation = Situation(state)
    problem, intended = situation.problem, situation.intended
    solution = _in_place_of_changed(situation) or planner.repair(problem, intended, unwanted=state.shortfalls)
    if solution.impasse:
        return _replacement(call, problem, intended, solution)
    choices = solved(call, solution).choices
    mended = plan_of(state, choices)
    if not mended.steps:
        raise outcome_unknown(state) or _nothing_to_retry()
    return propose(call, "repair", repair_title(state, mended) + doubts(state, problem, solution), choices)


def _in_place_of_changed(situation: Situation) -> planner.Solution | None:
    """The person never chose what a provider changed a booking to, so a repair offers another if one fits."""
    problem = situation.problem
    moved = {need: problem.booked[need] for need in situation.replaceable}
    if not moved:
        return None
    without = replace(
        problem,
        offers={need: [o for o in offers if o != moved.get(need)] for need, offers in problem.offers.items()},
        booked={need: offer for need, offer in problem.booked.items() if need not in moved},
        surplus=[*problem.surplus, *moved.items()],
    )
    intended = {need: offer for need, offer in situation.intended.items() if offer != moved.get(need)}
    solution = planner.repair(without, intended, unwanted=situation.state.shortfalls, explain=False)
    return solution if solution.found and moved.keys() <= solution.choices.keys() else None


def _replacement(
    call: WorkspaceCall, problem: Problem, intended: Choices, failed: planner.Solution
) -> Proposal:
    assert failed.impasse
    solution = planner.replace(problem, intended, explain=False)
    choices = solved(call, failed if solution.status == "infeasible" else solution).choices
    proposal = propose(
        call, "replacement", f"Replace some bookings{doubts(call.state, problem, solution)}", choices
    )
    record_impasse(call, failed.impasse)
    return proposal


def _nothing_to_retry() -> Refusal:
    message = "What failed cannot be had now under the rules, and what stands keeps every rule."
    return Refusal("nothing_to_do", message, "Pick another offer by hand, or keep things as they are.")
