"""Turns the planner's answer into a draft, or into a refusal that says what could give way."""

from coordinator import planner
from coordinator.app.services import WorkspaceCall
from coordinator.domain import proposing
from coordinator.domain.conditions import Choices
from coordinator.domain.events.proposing import NoPlanFound
from coordinator.domain.impasse import Impasse
from coordinator.domain.problem import Problem
from coordinator.domain.situation import Situation
from coordinator.domain.workspace import Proposal, ProposalKind, Workspace
from coordinator.wording.planning import (
    OUT_OF_TIME,
    caveat,
    distance,
    impossible,
    nothing_on_sale,
)
from shared.refusal import Refusal
from shared.words import listed


def propose(call: WorkspaceCall, kind: ProposalKind, title: str, choices: Choices) -> Proposal:
    state = call.change(lambda state: proposing.propose(state, kind, title, choices))
    proposal = proposing.same_proposal(state, kind, choices)
    assert proposal
    return proposal


def solved(
    call: WorkspaceCall, solution: planner.Solution, *, is_an_impasse: bool = True
) -> planner.Solution:
    if solution.found:
        return solution
    if (impasse := solution.impasse) is None:
        raise Refusal("planner_timeout", OUT_OF_TIME, "Lock some needs, then retry.")
    if is_an_impasse:
        record_impasse(call, impasse)
    ways = other_ways(impasse)
    ways += ["going without what cannot be had"] if impasse.without_offers or call.state.shortfalls else []
    ways += ["undoing what is booked"] if call.state.bookings and is_an_impasse else []
    fix = "Only the person can relax a rule or a lock"
    state = call.state
    if Situation(state).asks_too_much(impasse):
        fix = "No rule is in the way. Change the need or remove it, or leave it to the person"
        if any(not state.fits(each) for each in state.surplus):
            ways.append("undoing the bookings that no longer fit first, as they may hold the very stock")
    elif own := [
        name for name in impasse.conflict if name in state.rules and state.rules[name].by == "agent"
    ]:
        fix = f"The agent can change {listed(own)}, once the person agrees. Ask them what should give way"
    fix += f": {'; '.join(ways)}." if ways else "."
    message = f"{impossible(impasse, caveat(state))} {nothing_on_sale(state, impasse.without_offers)}"
    raise Refusal("impossible", message.strip(), fix, {"conflict": impasse.conflict[:20]})


def doubts(state: Workspace, problem: Problem, solution: planner.Solution) -> str:
    """What a title must add, where a plan may not be the best."""
    return (f", {distance(problem, solution)}" if solution.gap else "") + caveat(state)


def other_ways(impasse: Impasse) -> list[str]:
    """The first few ways out, other than giving up a booking."""
    return [way.text for way in impasse.ways_out if way.changes[0].action != "give_up_booking"][:4]


def record_impasse(call: WorkspaceCall, impasse: Impasse) -> None:
    """So that the person sees it too. It is dropped if anything changed while the planner ran."""
    asked = call.state
    found = [NoPlanFound(impasse=impasse)]
    call.change(lambda state: found if state.version == asked.version and state.impasse != impasse else [])
