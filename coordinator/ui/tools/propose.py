"""Tools that make and edit proposals. None of them books anything."""

from typing import Literal

from pydantic import Field

from coordinator.app import editing, planning
from coordinator.app.services import WorkspaceCall
from coordinator.domain.evaluation import passed_over, plan_of
from coordinator.domain.situation import Situation
from coordinator.domain.workspace import Proposal
from coordinator.ui.tools import inputs, rows
from shared.models import Id, Json
from shared.refusal import Refusal
from shared.tools.dispatch import Write
from shared.tools.envelope import Reply
from shared.tools.paging import ROWS_BUDGET, fitting, size
from shared.tools.registry import Toolset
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


@tools.add(
    "Plan",
    untrusted=True,
    unavailable=lambda call: planning.cannot_plan(call.state),
    targets=lambda call: {"policy": [policy.id for policy in call.state.scenario.policies]},
)
def create_proposal(call: WorkspaceCall, arguments: CreateProposal) -> Reply:
    """Have the planner make the best plan that keeps every rule and lock, as a proposal beside the
    committed plan. Books nothing. Call with {} for the default. If no plan exists, it names the
    conflicting rules and the smallest relaxation."""
    if arguments.start_from == "current":
        return _described(call, planning.start_by_hand(call))
    proposal, is_proven_best = planning.plan(call, arguments.policy)
    return _described(call, proposal, {"planner": "optimal" if is_proven_best else "feasible"})


@tools.add("Repair", untrusted=True, unavailable=lambda call: planning.cannot_repair(call.state))
def propose_repair(call: WorkspaceCall, arguments: Write) -> Reply:
    """After a partial commit, propose the smallest change that finishes the plan under the same rules,
    keeping what is booked. If nothing fits around the bookings, it proposes the least costly plan that
    replaces some, and lists the alternatives. Books nothing; the repair needs a new approval."""
    proposal = planning.repair(call)
    if proposal.kind == "replacement" and (impasse := call.state.impasse):
        looser = [each.text for each in impasse.relaxations if each.action != "give_up_booking"]
        alternatives = [*looser[:3], "undo everything with propose_undo"]
        return _described(call, proposal, {"why_replace": impasse.cause, "alternatives": alternatives})
    rejected = (
        {"need": need, "offer": verdict.offer.id, "why": verdict.reasons[0]}
        for need, verdict in passed_over(call.state, proposal)
    )
    return _described(call, proposal, {"rejected": fitting(rejected, 450)})


@tools.add("Undo bookings", untrusted=True, unavailable=lambda call: planning.cannot_undo(call.state))
def propose_undo(call: WorkspaceCall, arguments: ProposeUndo) -> Reply:
    """Propose cancelling all bookings, or those of some needs. Shows each fee and refund, and what is
    final and must stay. Cancels nothing: like any proposal it needs the person's approval."""
    proposal = planning.undo(call, arguments.needs)
    state = call.state
    asked = (state.bookings[need] for need in arguments.needs or state.bookings if need in state.bookings)
    final = {each.need: rows.money(state, each.offer.price) for each in asked if each.offer.final}
    return _described(call, proposal, {"final_and_staying": final})


@tools.add(
    "Edit a proposal",
    untrusted=True,
    unavailable=inputs.no_proposal,
    targets=lambda call: inputs.needs(call) | inputs.open_proposals(call),
)
def modify_proposal(call: WorkspaceCall, arguments: ModifyProposal) -> Reply:
    """Set one need of a proposal to an offer (need + offer), clear it (need + clear), or undo or redo an
    edit (history + expected_version). The checks run again. An approval of the old terms becomes void."""
    name = inputs.chosen(call.state, arguments.proposal_id).id
    need, offer, direction = arguments.need, arguments.offer, arguments.history
    # Stepping is relative, so only the version makes a repeat of it harmless.
    if direction and arguments.expected_version is not None and not (need or offer or arguments.clear):
        return _described(call, editing.step_history(call, name, direction))
    if need and not direction and bool(offer) != arguments.clear:
        return _described(call, editing.choose(call, name, need, offer, arguments.provider))
    fix = "Send need + offer, or need + clear, or history + expected_version."
    raise Refusal("invalid_input", "These arguments do not name one edit.", fix)


def _described(call: WorkspaceCall, proposal: Proposal, extra: Json | None = None) -> Reply:
    state = call.state
    situation, plan = Situation(state), plan_of(state, proposal.choices)
    broken = rows.problem_rows(situation.checks_of(proposal))
    data: Json = {"proposal_id": proposal.id, **rows.figures(situation, proposal)}
    data |= rows.present({**rows.refund_row(state, plan), **(extra or {}), "conflicts": fitting(broken, 400)})
    steps = fitting((rows.step_row(state, step) for step in plan.steps), ROWS_BUDGET - size(data))
    data |= rows.present({"steps": steps, "more_steps": len(plan.steps) - len(steps) or None})
    summary = f"Proposal {proposal.id}, “{proposal.title}”, has {counted(len(plan.steps), 'step')}."
    if "refund" in data:
        summary += f" It refunds {data['refund']}, and the total spent becomes {data['total']}."
    failing = f"It fails {counted(len(broken), 'check')}."
    return Reply(f"{summary} {failing if broken else 'Nothing changes until the person approves.'}", data)
