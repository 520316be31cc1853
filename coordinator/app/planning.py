"""Making proposals: a plan, a repair, an undo, or one by hand. None of them books anything."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from coordinator import planner
from coordinator.app.services import WorkspaceCall
from coordinator.domain import proposing
from coordinator.domain.approving import commit_unsettled
from coordinator.domain.conditions import Choices
from coordinator.domain.evaluation import plan_of, problem_of, starting_point
from coordinator.domain.events.proposing import NoPlanFound
from coordinator.domain.impasse import Impasse
from coordinator.domain.problem import Problem
from coordinator.domain.scenario import Policy
from coordinator.domain.situation import Situation
from coordinator.domain.workspace import Proposal, ProposalKind, Workspace
from coordinator.wording.planning import OUT_OF_TIME, caveat, impossible
from shared.refusal import Refusal
from shared.words import listed


class Planned(NamedTuple):
    proposal: Proposal
    is_proven_best: bool


def cannot_plan(state: Workspace) -> Refusal | None:
    situation = Situation(state)
    is_unfinished = any(each.kind in ("not_booked", "not_changed") for each in situation.troubles)
    is_replaced = any(each.kind == "surplus" for each in situation.troubles)
    if not state.is_committing and (is_replaced or (state.bookings and is_unfinished and situation.broken)):
        message = "Part of the last plan is booked, so a fresh plan could undo good work."
        return Refusal("repair_first", message, "Ask for a repair, which keeps what is booked.")
    return commit_unsettled(state)


def cannot_repair(state: Workspace) -> Refusal | None:
    situation = Situation(state)
    if situation.can_repair or state.is_committing:
        return commit_unsettled(state)
    if situation.troubles:
        return _nothing_to_retry()
    return Refusal(
        "nothing_to_repair", "No commit has left anything unfinished.", "Make a new proposal instead."
    )


def cannot_undo(state: Workspace) -> Refusal | None:
    idle = Refusal("nothing_booked", "Nothing is booked.", "A draft can simply be discarded.")
    return commit_unsettled(state) or (None if state.bookings or state.surplus else idle)


def plan(call: WorkspaceCall, policy_id: str | None) -> Planned:
    """What the person left out stays out, unless there is nothing else to plan."""
    state = call.state = call.services.reader.refresh(call.state)
    problem = problem_of(state)
    named = (policy for policy in state.scenario.policies if policy.id == policy_id)
    policy = next(named, None) or planner.default_policy(problem)
    solution = _solved(call, _around_bookings(state, problem, policy) or planner.plan(problem, policy))
    if problem.left_out and not plan_of(state, solution.choices).steps:
        # Failing to fill a gap that the person accepted takes nothing from what they have.
        whole = planner.plan(replace(problem, left_out=frozenset()), policy)
        solution = _solved(call, whole, is_an_impasse=not state.bookings)
    if not plan_of(state, solution.choices).steps:
        raise Refusal(
            "nothing_to_do", "The committed plan is already the best one.", "Nothing needs to change."
        )
    proposal = _propose(call, "plan", policy.label + caveat(state), solution.choices)
    return Planned(proposal, solution.status == "optimal" and not state.unheard)


def _around_bookings(state: Workspace, problem: Problem, policy: Policy) -> planner.Solution | None:
    """A change to one need is no reason to give up another's booking, unless no plan can keep it."""
    if not (state.bookings and state.last_commit and state.needs_changed > state.last_commit.finished):
        return None
    pins = {need: offer.key for need, offer in problem.booked.items()}
    solution = planner.plan(replace(problem, locks={**pins, **problem.locks}), policy, explain=False)
    return solution if solution.found and plan_of(state, solution.choices).steps else None


def start_by_hand(call: WorkspaceCall) -> Proposal:
    state = call.state = call.services.reader.refresh(call.state)
    return _propose(call, "plan", "By hand", starting_point(state))


def repair(call: WorkspaceCall) -> Proposal:
    """Finish what was approved around what is booked; failing that, replace as little as pays."""
    situation = Situation(call.state)
    if situation.only_cancels_are_owed:
        return _propose(call, "undo", "Cancel what should be gone", situation.intended)
    state = call.state = call.services.reader.refresh(call.state)
    situation = Situation(state)
    problem, intended = situation.problem, situation.intended
    solution = planner.repair(problem, intended, unwanted=state.shortfalls)
    if solution.impasse:
        return _replacement(call, problem, intended, solution)
    choices = _solved(call, solution).choices
    if not plan_of(state, choices).steps:
        raise _nothing_to_retry()
    return _propose(call, "repair", f"Repair, keeping what is booked{caveat(state)}", choices)


def _replacement(
    call: WorkspaceCall, problem: Problem, intended: Choices, failed: planner.Solution
) -> Proposal:
    assert failed.impasse
    solution = planner.replace(problem, intended, explain=False)
    choices = _solved(call, failed if solution.status == "infeasible" else solution).choices
    proposal = _propose(call, "replacement", f"Replace some bookings{caveat(call.state)}", choices)
    _record(call, failed.impasse)
    return proposal


def undo(call: WorkspaceCall, needs: Sequence[str] | None) -> Proposal:
    state = call.state
    bookings = {each.need: each for each in state.surplus} | state.bookings
    if unbooked := [need for need in needs or () if need not in bookings]:
        raise Refusal(
            "unknown_target", f"Not booked: {', '.join(unbooked[:5])}.", f"Booked: {', '.join(bookings)}."
        )
    final = [state.label(need) for need in needs or bookings if bookings[need].offer.final]
    choices = proposing.undone_choices(state, needs)
    if not plan_of(state, choices).steps:
        raise Refusal(
            "final_booking", f"These bookings are final: {listed(final)}.", "They cannot be cancelled."
        )
    title = "Undo all that can be undone" if final else "Undo everything"
    if needs:
        title = f"Undo {listed([state.label(need) for need in needs])}"[:150]
    made = _propose(call, "undo", title, choices)
    if call.caller.actor == "human":
        call.change(lambda state: proposing.supersede_undos(state, made))
    return made


def _nothing_to_retry() -> Refusal:
    message = "What failed cannot be had now under the rules, and what stands keeps every rule."
    return Refusal("nothing_to_do", message, "Pick another offer by hand, or keep things as they are.")


def _solved(
    call: WorkspaceCall, solution: planner.Solution, *, is_an_impasse: bool = True
) -> planner.Solution:
    if solution.found:
        return solution
    if (impasse := solution.impasse) is None:
        raise Refusal("planner_timeout", OUT_OF_TIME, "Lock some needs, then retry.")
    if is_an_impasse:
        _record(call, impasse)
    ways = [each.text for each in impasse.relaxations if each.action != "give_up_booking"][:3]
    ways += ["going without what cannot be had"] if impasse.without_offers or call.state.shortfalls else []
    ways += ["undoing what is booked"] if call.state.bookings and is_an_impasse else []
    fix = "Only the person can relax a rule or a lock" + (f": {'; '.join(ways)}." if ways else ".")
    raise Refusal(
        "impossible", impossible(impasse, caveat(call.state)), fix, {"conflict": impasse.conflict[:20]}
    )


def _record(call: WorkspaceCall, impasse: Impasse) -> None:
    """So that the person sees it too. It is dropped if anything changed while the planner ran."""
    asked = call.state
    found = [NoPlanFound(impasse=impasse)]
    call.change(lambda state: found if state.version == asked.version and state.impasse != impasse else [])


def _propose(call: WorkspaceCall, kind: ProposalKind, title: str, choices: Choices) -> Proposal:
    state = call.change(lambda state: proposing.propose(state, kind, title, choices))
    proposal = proposing.same_proposal(state, kind, choices)
    assert proposal
    return proposal
