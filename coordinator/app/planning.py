"""Making proposals: a plan, a repair, an undo, or one by hand. None of them books anything."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from coordinator import planner
from coordinator.app.services import WorkspaceCall
from coordinator.app.situations import situation_of
from coordinator.domain import proposing
from coordinator.domain.approving import commit_unsettled, outcome_unknown
from coordinator.domain.conditions import Choices
from coordinator.domain.evaluation import plan_of, problem_of, starting_point
from coordinator.domain.events.proposing import NoPlanFound
from coordinator.domain.impasse import Impasse
from coordinator.domain.problem import Problem
from coordinator.domain.rules.built_in import KeepBooking
from coordinator.domain.scenario import Policy
from coordinator.domain.situation import Situation
from coordinator.domain.unknown_terms import is_stand_in
from coordinator.domain.workspace import Proposal, ProposalKind, Workspace
from coordinator.scenario_file.aims import read_aims
from coordinator.wording.choices import plan_title
from coordinator.wording.planning import (
    OUT_OF_TIME,
    caveat,
    distance,
    impossible,
    nothing_on_sale,
    repair_title,
    why_default,
)
from shared.refusal import Refusal
from shared.words import listed


class Planned(NamedTuple):
    proposal: Proposal
    title: str
    """How it differs from the first. A draft that was already open keeps a title of its own."""
    solution: planner.Solution
    problem: Problem
    policy: Policy
    is_best: bool


def cannot_plan(state: Workspace) -> Refusal | None:
    situation = situation_of(state)
    is_unfinished = any(
        each.kind in ("not_booked", "not_changed", "withdrawn") for each in situation.troubles
    )
    is_replaced = any(each.kind == "surplus" for each in situation.troubles)
    if not state.is_committing and (is_replaced or (state.bookings and is_unfinished and situation.broken)):
        message = "Part of the last plan is booked, so a fresh plan could undo good work."
        return Refusal("repair_first", message, "Ask for a repair, which keeps what is booked.")
    return commit_unsettled(state)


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


def cannot_undo(state: Workspace) -> Refusal | None:
    idle = Refusal("nothing_booked", "Nothing is booked.", "A draft can simply be discarded.")
    if any(each.status == "booked" for each in state.reservations.values()):
        return commit_unsettled(state)
    return outcome_unknown(state) or idle


def plan(
    call: WorkspaceCall, policy_id: str | None, optimise: Sequence[str] = (), count: int = 1
) -> list[Planned]:
    """The best comes first. What the person left out stays out, unless there is nothing else to plan."""
    state = call.state = call.services.reader.refresh(call.state)
    problem = problem_of(state)
    policy = chosen_policy(problem, policy_id, optimise)
    if not (policy_id or optimise):
        policy = policy.model_copy(update={"label": policy.label + why_default(problem, policy)})
    plans = best_plans(state, problem, policy, count)
    best = _solved(call, plans[0].solution)
    if problem.left_out and not plan_of(state, best.choices).steps:
        # Failing to fill a gap that the person accepted takes nothing from what they have.
        plans = planner.alternatives(replace(problem, left_out=frozenset()), policy, count)
        best = _solved(call, plans[0].solution, is_an_impasse=not state.bookings)
    made: list[Planned] = []
    for each in plans:
        choices = each.solution.choices
        if not plan_of(state, choices).steps:
            continue
        title = plan_title(state, problem, policy, each, best.choices) + _doubts(
            state, problem, each.solution
        )
        # Asking again must not shuffle the drafts, nor fail half way for want of room.
        proposal = proposing.same_proposal(call.state, "plan", choices) if made else None
        if made and not proposal and len(call.state.proposals) >= proposing.MAX_OPEN_PROPOSALS:
            break
        made.append(
            Planned(
                proposal or _propose(call, "plan", title, choices),
                title,
                each.solution,
                problem,
                policy,
                each is plans[0],
            )
        )
    if not made:
        raise outcome_unknown(state) or Refusal(
            "nothing_to_do", "The committed plan is already the best one.", "Nothing needs to change."
        )
    if made[1:]:
        _propose(call, "plan", made[0].title, made[0].solution.choices)
    return made


def after_relaxing(call: WorkspaceCall) -> Proposal | None:
    """None if there is nothing to propose. The page then says why."""
    with suppress(Refusal):
        if Situation(call.state).can_repair:
            return repair(call)
        return None if cannot_plan(call.state) else plan(call, None)[0].proposal
    return None


def chosen_policy(problem: Problem, policy_id: str | None, optimise: Sequence[str]) -> Policy:
    if optimise:
        if policy_id:
            raise Refusal("invalid_input", "policy and optimise both say what is best.", "Send one of them.")
        return read_aims(optimise, problem)
    named = (policy for policy in problem.scenario.policies if policy.id == policy_id)
    return next(named, None) or planner.default_policy(problem)


def best_plans(
    state: Workspace, problem: Problem, policy: Policy, count: int, *, explain: bool = True
) -> list[planner.Alternative]:
    """A change to one need is no reason to give up another's booking, unless no plan can keep it."""
    if state.bookings and state.last_commit and state.needs_changed > state.last_commit.finished:
        kept = (KeepBooking(id=f"booked:{need}", need=need) for need in problem.booked)
        plans = planner.alternatives(
            replace(problem, rules=[*problem.rules, *kept]), policy, count, explain=False
        )
        if plans[0].solution.found and plan_of(state, plans[0].solution.choices).steps:
            return plans
    return planner.alternatives(problem, policy, count, explain=explain)


def _doubts(state: Workspace, problem: Problem, solution: planner.Solution) -> str:
    """What a title must add, where a plan may not be the best."""
    return (f", {distance(problem, solution)}" if solution.gap else "") + caveat(state)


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
    solution = _in_place_of_changed(situation) or planner.repair(problem, intended, unwanted=state.shortfalls)
    if solution.impasse:
        return _replacement(call, problem, intended, solution)
    choices = _solved(call, solution).choices
    mended = plan_of(state, choices)
    if not mended.steps:
        raise outcome_unknown(state) or _nothing_to_retry()
    return _propose(call, "repair", repair_title(state, mended) + _doubts(state, problem, solution), choices)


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
    choices = _solved(call, failed if solution.status == "infeasible" else solution).choices
    proposal = _propose(
        call, "replacement", f"Replace some bookings{_doubts(call.state, problem, solution)}", choices
    )
    _record(call, failed.impasse)
    return proposal


def undo(call: WorkspaceCall, needs: Sequence[str] | None) -> Proposal:
    state = call.state
    bookings = {each.need: each for each in state.surplus} | state.bookings
    sure = {each.need for each in state.reservations.values() if each.status == "booked"}
    if any(each.need in set(needs or ()) - sure for each in state.doubts) and (
        refusal := outcome_unknown(state)
    ):
        raise refusal
    if unbooked := [need for need in needs or () if need not in bookings]:
        raise Refusal(
            "unknown_target", f"Not booked: {', '.join(unbooked[:5])}.", f"Booked: {', '.join(bookings)}."
        )
    final = [
        state.label(need) for need in needs or bookings if state.cancellation(bookings[need].offer).final
    ]
    choices = proposing.undone_choices(state, needs)
    if not plan_of(state, choices).steps:
        if unknown := [state.label(need) for need in needs or bookings if is_stand_in(bookings[need].offer)]:
            message = f"Without their terms, these cannot be cancelled from here: {listed(unknown)}."
            raise Refusal("terms_unknown", message, "Ask the provider to cancel them.")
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


def other_ways(impasse: Impasse) -> list[str]:
    """The first few ways out, other than giving up a booking."""
    return [way.text for way in impasse.ways_out if way.changes[0].action != "give_up_booking"][:4]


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
