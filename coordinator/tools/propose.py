"""Tools that make and edit proposals. None of them books anything."""

from collections.abc import Callable
from typing import Literal

from pydantic import Field

from coordinator import planner
from coordinator.domain import proposing
from coordinator.domain.approving import commit_unsettled
from coordinator.domain.checks import why_not
from coordinator.domain.evaluation import checks_of, current_choices, plan_of, problem_of
from coordinator.domain.problem import Choices
from coordinator.domain.status import broken_now, caveat
from coordinator.domain.workspace import Proposal, ProposalKind, Workspace
from coordinator.services import WorkspaceCall
from coordinator.tools import inputs, rows
from shared.desk import Write
from shared.envelope import Reply
from shared.journal.events import Event
from shared.models import Id, Json
from shared.paging import ROWS_BUDGET, fitting, size
from shared.refusal import Refusal
from shared.tools import Toolset
from shared.words import counted

tools = Toolset[WorkspaceCall]()


class CreateProposal(Write):
    policy: Id | None = Field(
        default=None, description="What to optimise. Leave out for the scenario's default."
    )
    start_from: Literal["planner", "current"] = Field(
        default="planner", description="`current` copies the committed plan, to edit with modify_proposal."
    )


class ProposeUndo(Write):
    needs: list[Id] | None = Field(
        default=None, min_length=1, max_length=1000, description="Cancel only these. Leave out to cancel all."
    )


class ModifyProposal(inputs.WriteProposal):
    need: Id | None = Field(default=None, description="The need to change.")
    offer: Id | None = Field(default=None, description="Its new offer: an id from list_offers.")
    provider: Id | None = Field(default=None, description="Only if two providers use that offer id.")
    clear: bool = Field(default=False, description="Leave the need without an offer.")
    history: Literal["undo", "redo"] | None = Field(
        default=None, description="Step through this proposal's edits. Needs expected_version."
    )


def _needs_repair(state: Workspace) -> bool:
    return bool(state.surplus) or (state.last_commit is not None and state.last_commit.stage == "partial")


def _cannot_plan(call: WorkspaceCall) -> Refusal | None:
    state = call.state
    half_booked = not state.is_committing and _needs_repair(state) and state.bookings and not state.was_undone
    if half_booked and (state.surplus or broken_now(state)):
        message = "Part of the last plan is booked, so a fresh plan could undo good work."
        return Refusal("repair_first", message, "Call propose_repair, which keeps what is booked.")
    return commit_unsettled(state)


def _cannot_repair(call: WorkspaceCall) -> Refusal | None:
    idle = Refusal("nothing_to_repair", "No commit has left anything unfinished.", "Call create_proposal.")
    return commit_unsettled(call.state) or (None if _needs_repair(call.state) else idle)


def _cannot_undo(call: WorkspaceCall) -> Refusal | None:
    idle = Refusal("nothing_booked", "Nothing is booked.", "To drop a draft, call discard_proposal.")
    return commit_unsettled(call.state) or (None if call.state.bookings else idle)


@tools.add(
    "Plan",
    untrusted=True,
    unavailable=_cannot_plan,
    targets=lambda call: {"policy": [policy.id for policy in call.state.scenario.policies]},
)
def create_proposal(call: WorkspaceCall, arguments: CreateProposal) -> Reply:
    """Have the planner make the best plan that keeps every rule and lock, as a proposal beside the
    committed plan. Books nothing. Call with {} for the default. If no plan exists, it names the
    conflicting rules and the smallest relaxation."""
    state = call.state = call.services.catalogue.refresh(call.state)
    if arguments.start_from == "current":
        return _offer(call, "plan", "By hand, from the current plan", current_choices(state))
    problem = problem_of(state)
    named = (policy for policy in state.scenario.policies if policy.id == arguments.policy)
    policy = next(named, None) or planner.default_policy(problem)
    solution = _solved(state, planner.plan(problem, policy))
    if not plan_of(state, solution.choices).steps:
        raise Refusal(
            "nothing_to_do", "The committed plan is already the best one.", "Nothing needs to change."
        )
    status = "feasible" if state.unheard else solution.status
    return _offer(call, "plan", policy.label + caveat(state), solution.choices, {"planner": status})


@tools.add("Repair", untrusted=True, unavailable=_cannot_repair)
def propose_repair(call: WorkspaceCall, arguments: Write) -> Reply:
    """After a partial commit, propose the smallest change that finishes the plan under the same rules,
    keeping what is booked. If nothing fits around the bookings, it proposes the least costly plan that
    replaces some, and lists the alternatives. Books nothing; the repair needs a new approval."""
    last = call.state.last_commit
    assert last
    if call.state.was_undone:
        return _offer(call, "undo", "Finish the undo", last.plan.choices)
    state = call.state = call.services.catalogue.refresh(call.state)
    problem, intended = problem_of(state), last.plan.choices
    repair = planner.repair(problem, intended)
    if repair.status != "infeasible":
        choices = _solved(state, repair).choices
        # The planner keeps every booking, even one that the last plan failed to cancel and put nothing for.
        if not plan_of(state, choices).steps and not plan_of(state, intended).confirms:
            choices = intended
        plan = plan_of(state, choices)
        if not plan.steps:
            message = "Nothing is left to book: what failed was optional, and the rest keeps every rule."
            raise Refusal(
                "nothing_to_do", message, "Leave it as it is, or call create_proposal to plan again."
            )
        redone = [step.need for step in plan.confirms]
        rejected = [
            {"need": need, "offer": verdict.offer.id, "why": verdict.reasons[0]}
            for need in redone[:3]
            for verdict in why_not(problem, choices, need)
            if verdict.rule_ids
        ]
        return _offer(
            call,
            "repair",
            f"Repair, keeping what is booked{caveat(state)}",
            choices,
            {"rejected": fitting(rejected, 450)},
        )
    looser = [each.text for each in repair.relaxations if not each.rule_id.startswith("booked:")]
    alternatives = [*looser[:3], "undo everything with propose_undo"]
    replacement = planner.replace(problem, intended)
    if replacement.status == "infeasible":
        _solved(state, repair, f"The person can: {'; '.join(alternatives)}.")
    extra = {"why_replace": repair.reason.removeprefix("Impossible, because "), "alternatives": alternatives}
    return _offer(
        call,
        "replacement",
        f"Replace some bookings{caveat(state)}",
        _solved(state, replacement).choices,
        extra,
    )


@tools.add("Undo bookings", untrusted=True, unavailable=_cannot_undo)
def propose_undo(call: WorkspaceCall, arguments: ProposeUndo) -> Reply:
    """Propose cancelling all bookings, or those of some needs. Shows each fee and refund, and what is
    final and must stay. Cancels nothing: like any proposal it needs the person's approval."""
    state = call.state
    if unbooked := [need for need in arguments.needs or () if need not in state.bookings]:
        raise Refusal(
            "unknown_target",
            f"Not booked: {', '.join(unbooked[:5])}.",
            f"Booked: {', '.join(state.bookings)}.",
        )
    asked = [
        booking for need, booking in state.bookings.items() if need in (arguments.needs or state.bookings)
    ]
    final = [booking.need for booking in asked if booking.offer.final]
    choices = proposing.undone_choices(state, arguments.needs)
    if not plan_of(state, choices).steps:
        raise Refusal(
            "final_booking", f"These bookings are final: {', '.join(final)}.", "They cannot be cancelled."
        )
    title = "Undo all that can be undone" if final else "Undo everything"
    if arguments.needs:
        title = f"Undo {', '.join(map(state.label, arguments.needs))}"[:150]
    return _offer(
        call,
        "undo",
        title,
        choices,
        {"final_and_staying": {need: rows.money(state, state.bookings[need].offer.price) for need in final}},
    )


@tools.add(
    "Edit a proposal",
    untrusted=True,
    unavailable=inputs.no_proposal,
    targets=lambda call: inputs.needs(call) | inputs.open_proposals(call),
)
def modify_proposal(call: WorkspaceCall, arguments: ModifyProposal) -> Reply:
    """Set one need of a proposal to an offer (need + offer), clear it (need + clear), or undo or redo an
    edit (history + expected_version). The checks run again. An approval of the old terms becomes void."""
    proposal_id = inputs.chosen(call.state, arguments.proposal_id).id
    decide = _edit(arguments)
    state = call.change(lambda state: decide(state, state.open_proposal(proposal_id)))
    return describe_proposal(state, state.proposals[proposal_id])


def _edit(arguments: ModifyProposal) -> Callable[[Workspace, Proposal], list[Event]]:
    need, offer, direction = arguments.need, arguments.offer, arguments.history
    # Stepping is relative, so only the version makes a repeat of it harmless.
    if direction and arguments.expected_version is not None and not (need or offer or arguments.clear):
        return lambda state, proposal: proposing.step_history(proposal, direction)
    if need and not direction and bool(offer) != arguments.clear:
        return lambda state, proposal: proposing.edit(
            state,
            proposal,
            need,
            proposing.find_offer(state, need, offer, arguments.provider) if offer else None,
        )
    fix = "Send need + offer, or need + clear, or history + expected_version."
    raise Refusal("invalid_input", "These arguments do not name one edit.", fix)


def _solved(state: Workspace, solution: planner.Solution, fix: str | None = None) -> planner.Solution:
    if solution.status == "unknown":
        raise Refusal(
            "planner_timeout", "The planner ran out of time with no answer.", "Lock some needs, then retry."
        )
    if solution.status == "infeasible":
        relaxations = [each.text for each in solution.relaxations[:3]]
        ways = f": {'; '.join(relaxations)}" if relaxations else ""
        fix = fix or f"Only the person can relax a rule or a lock{ways}."
        raise Refusal(
            "impossible",
            f"{solution.reason.removesuffix('.')}{caveat(state)}.",
            fix,
            {"conflict": solution.conflict[:20]},
        )
    return solution


def _offer(
    call: WorkspaceCall, kind: ProposalKind, title: str, choices: Choices, extra: Json | None = None
) -> Reply:
    state = call.change(lambda state: proposing.propose(state, kind, title, choices))
    proposal = proposing.same_proposal(state, choices)
    assert proposal
    return describe_proposal(state, proposal, extra)


def describe_proposal(state: Workspace, proposal: Proposal, extra: Json | None = None) -> Reply:
    problem, plan = problem_of(state), plan_of(state, proposal.choices)
    broken = rows.problem_rows(checks_of(state, proposal, problem)) if proposal.kind != "undo" else []
    data: Json = {"proposal_id": proposal.id, **rows.figures(state, problem, proposal.choices)}
    data |= rows.present({**rows.refund_row(state, plan), **(extra or {}), "conflicts": fitting(broken, 400)})
    steps = fitting((rows.step_row(state, step) for step in plan.steps), ROWS_BUDGET - size(data))
    data |= rows.present({"steps": steps, "more_steps": len(plan.steps) - len(steps) or None})
    summary = f"Proposal {proposal.id}, “{proposal.title}”, has {counted(len(plan.steps), 'step')}."
    if "refund" in data:
        summary += f" It refunds {data['refund']}, and the total spent becomes {data['total']}."
    failing = f"It fails {counted(len(broken), 'check')}."
    return Reply(f"{summary} {failing if broken else 'Nothing changes until the person approves.'}", data)
