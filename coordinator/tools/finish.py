"""Tools that take a proposal to the person, and from their approval to the providers."""

from pydantic import Field

from coordinator.domain import approving
from coordinator.domain.events.proposing import ProposalDiscarded
from coordinator.domain.progress import step_states
from coordinator.domain.status import commit_headline
from coordinator.domain.workspace import Workspace
from coordinator.services import WorkspaceCall
from coordinator.tools import inputs, rows
from shared import approvals
from shared.desk import Write
from shared.envelope import Reply
from shared.models import Id
from shared.paging import fitting
from shared.refusal import Refusal
from shared.tools import Toolset

HOLD_WAIT_SECONDS = 15
COMMIT_WAIT_SECONDS = 6

tools = Toolset[WorkspaceCall]()


@tools.add(
    "Ask for approval",
    untrusted=True,
    unavailable=lambda call: approving.commit_unsettled(call.state) or inputs.no_proposal(call),
    targets=inputs.open_proposals,
)
def request_approval(call: WorkspaceCall, arguments: inputs.WriteProposal) -> Reply:
    """Hold a proposal's offers and put it before the person. Returns without waiting for them. Only the
    person can approve, at data.page: give them that link, then wait with get_changes_since. Asking again
    opens no second request. Books nothing."""
    call.state = call.services.catalogue.refresh_facts(call.state)
    name = inputs.chosen(call.state, arguments.proposal_id).id
    asked = call.change(lambda state: approving.request(state, state.open_proposal(name), call.now))
    assert asked.approval and asked.run
    request = asked.approval.id

    def is_ours(state: Workspace) -> bool:
        return state.pending is not None and state.pending.id == request

    state = call.store.wait(asked.id, lambda s: not is_ours(s) or _holds_decided(s), HOLD_WAIT_SECONDS)
    # An approval that was already given outlasts a hold that is being taken again.
    if (
        is_ours(state)
        and state.phase == "awaiting_approval"
        and not (holds := approving.holds_check(state)).ok
    ):
        state = call.store.change(
            state.id, "system", lambda s: approvals.void(s, holds.message) if is_ours(s) else []
        )
    call.state, approval = state, state.approval
    assert approval
    if approval.id != request or approval.status not in ("open", "granted", "used"):
        cause = approval.reason if approval.id == request else "Another request took its place."
        fix = "If the offer is gone, make a new proposal. If a provider is down, ask again later."
        raise Refusal("request_closed", f"Proposal {name} cannot be approved now. {cause}", fix)
    data = {
        "status": "requires_user_action" if approval.status == "open" else "approved",
        "proposal_id": name,
        "fingerprint": approval.fingerprint,
        "total": rows.money(state, asked.run.plan.total),
        **rows.refund_row(state, asked.run.plan),
        "expires_at": approval.expires_at.isoformat(timespec="seconds"),
        "page": call.services.page(state.id),
    }
    waiting = f"Proposal {name} is held and waits for the person's approval."
    return Reply(
        waiting if approval.status == "open" else f"The person has already approved proposal {name}.", data
    )


def _holds_decided(state: Workspace) -> bool:
    assert state.run
    steps = step_states(state, state.run)
    unreachable = any(each.reservation and each.reservation.silences > 1 for each in steps)
    return unreachable or all(each.progress == "ready" for each in steps)


class DiscardProposal(Write):
    # Required, since a repeat without it would discard the next one.
    proposal_id: Id = Field(description="The proposal to drop.")


def _is_discarded(call: WorkspaceCall, arguments: DiscardProposal) -> bool:
    past = call.state.past_proposals.get(arguments.proposal_id)
    return past is not None and past.status == "discarded"


@tools.add(
    "Discard a proposal",
    unavailable=inputs.no_proposal,
    targets=inputs.open_proposals,
    is_repeat=_is_discarded,
)
def discard_proposal(call: WorkspaceCall, arguments: DiscardProposal) -> Reply:
    """Drop a proposal. Its holds are released and any approval of it becomes void. Bookings stay."""
    name = arguments.proposal_id
    call.change(lambda state: [ProposalDiscarded(proposal=name)] if name in state.proposals else [])
    return Reply(f"Proposal {name} is discarded.", {"proposal_id": name})


def _to_commit(state: Workspace, arguments: inputs.OfProposal) -> str | None:
    return arguments.proposal_id or (state.run.proposal if state.run else None)


def _is_committed(call: WorkspaceCall, arguments: inputs.OfProposal) -> bool:
    past = call.state.past_proposals.get(_to_commit(call.state, arguments) or "")
    return past is not None and past.status == "used"


@tools.add(
    "Commit the approved proposal",
    consequential=True,
    untrusted=True,
    unavailable=lambda call: approving.commit_unsettled(call.state) or approving.approval_missing(call.state),
    targets=lambda call: {"proposal_id": [call.state.run.proposal] if call.state.run else []},
    is_repeat=_is_committed,
)
def commit_proposal(call: WorkspaceCall, arguments: inputs.WriteProposal) -> Reply:
    """Book exactly what the person approved, once. Waits a few seconds and reports the phase reached:
    committed, partial (then call propose_repair) or committing (then wait with get_changes_since).
    Calling it again books nothing more and returns the same commit."""
    name = _to_commit(call.state, arguments)
    assert name
    is_repeat = _is_committed(call, arguments)
    if not is_repeat:
        call.state = call.services.catalogue.refresh_facts(call.state)
        call.change(lambda state: approving.start_commit(state, name, call.now))
    state = call.state = call.store.wait(
        call.state.id, lambda state: name in state.commits, COMMIT_WAIT_SECONDS
    )
    run = state.commits.get(name) or state.run
    assert run
    data = {"proposal_id": name, "status": run.stage, "steps": fitting(rows.result_rows(state, run), 800)}
    repeat = " This call was a repeat, and did nothing more." if is_repeat else ""
    return Reply(
        commit_headline(state, run) + repeat,
        data | rows.refund_row(state, run.plan) if run.stage == "committed" else data,
    )
