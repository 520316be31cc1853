"""Tools that make and edit proposals. None of them books anything."""

from typing import Literal

from pydantic import Field

from coordinator.app import drafts, editing, planning, repairing, supposing, undoing
from coordinator.app.services import WorkspaceCall
from coordinator.app.situations import situation_of
from coordinator.domain.evaluation import passed_over, plan_of
from coordinator.domain.proposing import MAX_OPEN_PROPOSALS
from coordinator.domain.scenario import Policy
from coordinator.domain.unknown_terms import is_stand_in
from coordinator.domain.workspace import Proposal
from coordinator.planner import MOST_PLANS
from coordinator.ui.tools import comparing, inputs, rows
from coordinator.wording.needs import stock_notes
from coordinator.wording.planning import distance
from shared.models import Id, Json, Label
from shared.refusal import Refusal
from shared.tools.dispatch import Write
from shared.tools.envelope import Reply
from shared.tools.paging import ROWS_BUDGET, fitting, size
from shared.tools.registry import Toolset
from shared.words import counted

tools = Toolset[WorkspaceCall]()


class CreateProposal(Write):
    policy: Id | None = Field(
        default=None, description="One of the scenario's policies. Leave out for its default."
    )
    optimise: list[Label] | None = Field(
        default=None,
        max_length=5,
        description='Or aims, in order: "cost", "finish", "most:ATTRIBUTE", "least:ATTRIBUTE".',
    )
    count: int = Field(
        default=1,
        ge=1,
        le=MOST_PLANS,
        description="Up to this many plans that really differ, the best first.",
    )
    what_if: list[Json] | None = Field(
        default=None,
        max_length=20,
        description="Only try other rules, anyone's: a new one as in add_rule, a change as "
        '{"id": "budget", "max": "5500"}, or {"id": "budget", "drop": true}.',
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
    committed plan. Books nothing. Call with {} for the default. `count` gives a choice of plans; `what_if`
    reports what other rules would give, and changes nothing. If no plan exists, it names the conflicting
    rules and ways out."""
    asked = arguments.policy, arguments.optimise or (), arguments.count
    if arguments.start_from == "current":
        if arguments.what_if or arguments.optimise or arguments.count > 1:
            message = (
                "start_from “current” only copies the plan, so count, optimise and what_if do not apply."
            )
            raise Refusal("invalid_input", message, "Leave out start_from.")
        return _described(call, planning.start_by_hand(call))
    if arguments.what_if:
        supposed = supposing.suppose(call, arguments.what_if, *asked)
        given = {"`count`": arguments.count > 1, "`optimise`": bool(arguments.optimise)}
        return comparing.what_if(call.state, supposed, [name for name in given if not given[name]])
    plans = planning.plan(call, *asked)
    best, gap = plans[0], distance(plans[0].problem, plans[0].solution)
    proof = rows.present({"planner": "feasible" if gap or call.state.unheard else "optimal", "gap": gap})
    if arguments.count == 1:
        return _described(call, best.proposal, proof, best.policy)
    return _choice(call, plans, arguments.count, proof)


def _choice(call: WorkspaceCall, plans: list[planning.Planned], asked: int, proof: Json) -> Reply:
    state, best, room = call.state, plans[0].proposal, comparing.room_for(len(plans))
    listed = [
        {"proposal_id": each.proposal.id, "title": each.title}
        | comparing.plan_row(
            state, each.problem, each.proposal.choices, best.choices if place else None, room
        )
        for place, each in enumerate(plans)
    ]
    summary = f"{counted(len(plans), 'plan')}; `differs` is against {best.id}."
    if not plans[0].is_best:
        summary = f"What is booked is still the best plan, and titles are against it. Others: {summary}"
    if len(plans) + (not plans[0].is_best) < asked:
        is_full = len(state.proposals) >= MAX_OPEN_PROPOSALS
        summary += (
            " Discard some drafts to get more." if is_full else " No other that really differs was found."
        )
    data = {"proposal_id": best.id, **proof, "proposals": listed}
    return Reply(f"{summary} Nothing changes until the person approves one.", data)


@tools.add("Repair", untrusted=True, unavailable=lambda call: repairing.cannot_repair(call.state))
def propose_repair(call: WorkspaceCall, arguments: Write) -> Reply:
    """After a partial commit, propose the smallest change that finishes the plan under the same rules,
    keeping what is booked. If nothing fits around the bookings, it proposes the least costly plan that
    replaces some, and lists the alternatives. Books nothing; the repair needs a new approval."""
    proposal = repairing.repair(call)
    if proposal.kind == "replacement" and (impasse := call.state.impasse):
        alternatives = [*drafts.other_ways(impasse), "undo everything with propose_undo"]
        return _described(call, proposal, {"why_replace": impasse.cause, "alternatives": alternatives})
    rejected = (
        {"need": need, "offer": verdict.offer.id, "why": verdict.reasons[0]}
        for need, verdict in passed_over(call.state, proposal)
    )
    return _described(call, proposal, {"rejected": fitting(rejected, 450)})


@tools.add("Undo bookings", untrusted=True, unavailable=lambda call: undoing.cannot_undo(call.state))
def propose_undo(call: WorkspaceCall, arguments: ProposeUndo) -> Reply:
    """Propose cancelling all bookings, or those of some needs. Shows each fee and refund, and what is
    final and must stay. Cancels nothing: like any proposal it needs the person's approval."""
    proposal = undoing.undo(call, arguments.needs)
    state = call.state
    asked = [state.bookings[need] for need in arguments.needs or state.bookings if need in state.bookings]
    unknown = [each.need for each in asked if is_stand_in(each.offer)]
    final = {
        each.need: rows.money(state, each.offer.price)
        for each in asked
        if state.cancellation(each.offer).final and each.need not in unknown
    }
    return _described(
        call, proposal, {"final_and_staying": final} | rows.present({"terms_unknown_and_staying": unknown})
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
    name = inputs.chosen(call.state, arguments.proposal_id).id
    need, offer, direction = arguments.need, arguments.offer, arguments.history
    # Stepping is relative, so only the version makes a repeat of it harmless.
    if direction and arguments.expected_version is not None and not (need or offer or arguments.clear):
        return _described(call, editing.step_history(call, name, direction))
    if need and not direction and bool(offer) != arguments.clear:
        return _described(call, editing.choose(call, name, need, offer, arguments.provider))
    fix = "Send need + offer, or need + clear, or history + expected_version."
    raise Refusal("invalid_input", "These arguments do not name one edit.", fix)


def _described(call: WorkspaceCall, proposal: Proposal, extra: Json | None = None, *asked: Policy) -> Reply:
    state = call.state
    situation, plan = situation_of(state), plan_of(state, proposal.choices)
    broken = rows.problem_rows(situation.checks_of(proposal))
    data: Json = {"proposal_id": proposal.id, **rows.figures(situation, proposal, asked)}
    data |= rows.present({**rows.refund_row(state, plan), **(extra or {}), "conflicts": fitting(broken, 400)})
    data |= rows.present({"notes": fitting(stock_notes(state, plan), 500)})
    steps = fitting((rows.step_row(state, step) for step in plan.steps), ROWS_BUDGET - size(data))
    data |= rows.present({"steps": steps, "more_steps": len(plan.steps) - len(steps) or None})
    summary = f"Proposal {proposal.id}, “{proposal.title}”, has {counted(len(plan.steps), 'step')}."
    if "refund" in data:
        summary += f" It refunds {data['refund']}, and the total spent becomes {data['total']}."
    failing = f"It fails {counted(len(broken), 'check')}."
    return Reply(f"{summary} {failing if broken else 'Nothing changes until the person approves.'}", data)
