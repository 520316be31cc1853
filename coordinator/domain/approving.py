"""Decisions about approval: request, grant, revoke and commit."""

from datetime import datetime

from coordinator.domain.checks import Check, blocking
from coordinator.domain.details import missing_details
from coordinator.domain.evaluation import checks_of, plan_of
from coordinator.domain.events.committing import CommitStarted, PlanShown
from coordinator.domain.events.proposing import ProposalRecalled, ProposalSimulated
from coordinator.domain.plan import Plan
from coordinator.domain.progress import step_states
from coordinator.domain.reactions import finish, still_covered
from coordinator.domain.workspace import Proposal, Workspace
from shared.journal import approvals
from shared.journal.approvals import Approval, ApprovalEnded, ApprovalRequested, ApprovalUsed, How
from shared.journal.events import Event
from shared.models import Json
from shared.refusal import Refusal
from shared.words import listed


def commit_unsettled(state: Workspace) -> Refusal | None:
    if not state.is_busy:
        return None
    fix = "Wait for it to end, or revoke its approval."
    return Refusal("commit_unsettled", "A commit is under way, and nothing may replace a step of it.", fix)


def outcome_unknown(state: Workspace) -> Refusal | None:
    """For whatever would have to know how an unknown step ended."""
    if not (doubts := state.doubts):
        return commit_unsettled(state)
    needs = listed(list(dict.fromkeys(state.label(each.need) for each in doubts[:5])))
    if all(each.by_hand for each in doubts):
        message = f"The person has yet to record {needs}, so nothing may replace it."
        return Refusal("commit_unsettled", message, "Wait until they have.")
    fix = "Wait for the provider. If it is gone, the person can settle the step by hand."
    return Refusal("commit_unsettled", f"The outcome for {needs} is unknown, so nothing may replace it.", fix)


def request(state: Workspace, proposal: Proposal, now: datetime) -> list[Event]:
    if refusal := commit_unsettled(state):
        raise refusal
    if failed := blocking(checks_of(state, proposal)):
        causes = " ".join(check.message for check in failed[:3])
        fix = "Change it, or make a new proposal."
        raise Refusal("checks_failed", f"Proposal {proposal.id} fails its checks. {causes}", fix)
    plan = plan_of(state, proposal.choices)
    if not plan.steps:
        raise outcome_unknown(state) or Refusal(
            "nothing_to_do", f"Proposal {proposal.id} changes nothing.", "It needs no approval."
        )
    if refusal := lacks_details(state, plan):
        raise refusal
    events = approvals.request(state, f"proposal {proposal.id}", plan.fingerprint(), now)
    if not events:
        return []
    opened = events[-1]
    assert isinstance(opened, ApprovalRequested)
    simulated = [] if proposal.simulated else [ProposalSimulated(proposal=proposal.id)]
    shown = PlanShown(approval=opened.approval, proposal=proposal.id, plan=plan)
    return [*_set_aside(state, proposal), *simulated, *events, shown]


def _set_aside(state: Workspace, proposal: Proposal) -> list[Event]:
    """Ends a commit that only waits for silent providers. Its unknown steps go on being asked about."""
    if not (state.run and state.is_committing):
        return []
    reason = f"approval of proposal {proposal.id} was requested while a step was unknown"
    ended = (
        [ApprovalEnded(approval=state.run.approval, ending="void", reason=reason)] if state.authority else []
    )
    return [*ended, finish(state.run, step_states(state, state.run)), ProposalRecalled(proposal=proposal.id)]


def lacks_details(state: Workspace, plan: Plan) -> Refusal | None:
    missing = missing_details(state, ((step.need, step.offer.provider) for step in plan.confirms))
    if not missing:
        return None
    asks = (
        f"{state.providers[each.provider].title} needs {listed(each.names)} to book {state.label(each.need)}."
        + (f" What was given as {listed(each.malformed)} is no email address." if each.malformed else "")
        for each in missing[:5]
    )
    names = list(dict.fromkeys(name for each in missing for name in each.names))
    return Refusal("details_missing", " ".join(asks), "Give these details first.", {"missing": names})


def holds_check(state: Workspace) -> Check:
    """Of the plan that awaits approval or commit."""
    assert state.run
    missing = [each for each in step_states(state, state.run) if not (each.is_ready or each.is_done)]
    waiting = " ".join(
        f"{state.label(each.step.need)} is not held yet. {each.note}".strip() for each in missing[:3]
    )
    return Check(
        id="every-hold-live",
        kind="holds",
        label="Every hold is live",
        ok=not missing,
        soft=False,
        message=waiting or "Each provider is holding its offer.",
        needs=tuple(each.step.need for each in missing),
    )


def involves_real_provider(state: Workspace) -> bool:
    assert state.run
    plan = state.run.plan
    offers = [*plan.keeps.values(), *(step.offer for step in plan.steps)]
    return any(
        state.providers[offer.provider].sandbox is None
        for offer in offers
        if offer.provider in state.providers
    )


def grant(
    state: Workspace,
    request: Approval,
    how: How,
    proof: Json | None,
    now: datetime,
    *,
    all_or_nothing: bool = False,
) -> list[Event]:
    if approvals.answerable(state, request.fingerprint, now).id != request.id:
        raise Refusal("request_closed", "A newer request has replaced that one.", "Review it, then approve.")
    events = approvals.grant(state, request.fingerprint, how, now, proof, all_or_nothing=all_or_nothing)
    if events and not (holds := holds_check(state)).ok:
        raise Refusal("holds_not_live", holds.message, "Wait a moment, then approve again.")
    return events


def revoke(state: Workspace, reason: str) -> list[Event]:
    if state.authority:
        return [ApprovalEnded(approval=state.authority.id, ending="revoked", reason=reason)]
    if state.approval and state.approval.status == "revoked":
        return []
    raise Refusal("nothing_to_revoke", "No approval is live.", "To cancel what is booked, propose an undo.")


def approval_missing(state: Workspace) -> Refusal | None:
    approval = state.approval
    if approval and approval.status == "granted":
        return None
    if approval and approval.status == "open":
        fix = "Only the person can approve."
        return Refusal("approval_required", f"The person has not approved {approval.subject} yet.", fix)
    message = "No proposal is approved."
    if approval:
        cause = f": {approval.reason.removesuffix('.')}" if approval.reason else ""
        message += f" The approval of {approval.subject} is {approval.status}{cause}."
    return Refusal("approval_required", message, "Ask for approval first.")


def cannot_commit(state: Workspace) -> Refusal | None:
    return outcome_unknown(state) if state.is_committing else approval_missing(state)


def start_commit(state: Workspace, proposal_id: str, now: datetime) -> list[Event]:
    if state.proposal(proposal_id).status == "used":
        return []
    if refusal := approval_missing(state):
        raise refusal
    run, approval = state.run, state.approval
    assert run and approval
    if run.proposal != proposal_id or approval.expires_at <= now or not still_covered(state, run):
        message = f"There is no live approval of proposal {proposal_id} as it stands."
        raise Refusal("approval_required", message, "Ask for its approval first.")
    return [ApprovalUsed(approval=approval.id), CommitStarted(proposal=proposal_id)]
