"""Proposes a plan: the planner's best, some others, or one to edit by hand."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from coordinator import planner
from coordinator.app.drafts import doubts, propose, solved
from coordinator.app.repairing import repair
from coordinator.app.services import WorkspaceCall
from coordinator.app.situations import situation_of
from coordinator.domain import proposing
from coordinator.domain.approving import commit_unsettled, outcome_unknown
from coordinator.domain.evaluation import plan_of, problem_of, starting_point
from coordinator.domain.problem import Problem
from coordinator.domain.rules.built_in import KeepBooking
from coordinator.domain.scenario import Policy
from coordinator.domain.situation import Situation
from coordinator.domain.workspace import Proposal, Workspace
from coordinator.scenario_file.aims import read_aims
from coordinator.wording.choices import plan_title
from coordinator.wording.planning import (
    why_default,
)
from shared.refusal import Refusal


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
    best = solved(call, plans[0].solution)
    if problem.left_out and not plan_of(state, best.choices).steps:
        # Failing to fill a gap that the person accepted takes nothing from what they have.
        plans = planner.alternatives(replace(problem, left_out=frozenset()), policy, count)
        best = solved(call, plans[0].solution, is_an_impasse=not state.bookings)
    made: list[Planned] = []
    for each in plans:
        choices = each.solution.choices
        if not plan_of(state, choices).steps:
            continue
        title = plan_title(state, problem, policy, each, best.choices) + doubts(state, problem, each.solution)
        # Asking again must not shuffle the drafts, nor fail half way for want of room.
        proposal = proposing.same_proposal(call.state, "plan", choices) if made else None
        if made and not proposal and len(call.state.proposals) >= proposing.MAX_OPEN_PROPOSALS:
            break
        made.append(
            Planned(
                proposal or propose(call, "plan", title, choices),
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
        propose(call, "plan", made[0].title, made[0].solution.choices)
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


def start_by_hand(call: WorkspaceCall) -> Proposal:
    state = call.state = call.services.reader.refresh(call.state)
    return propose(call, "plan", "By hand", starting_point(state))
