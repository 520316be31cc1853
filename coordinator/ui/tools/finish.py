"""Tools that take a proposal to the person, and from their approval to the providers."""

from pydantic import Field

from coordinator.app import committing, editing
from coordinator.app.services import WorkspaceCall
from coordinator.app.situations import situation_of
from coordinator.domain import approving
from coordinator.domain.workspace import Workspace
from coordinator.ui.tools import inputs, rows
from coordinator.wording.people import second_approval
from coordinator.wording.situation import commit_headline
from coordinator.wording.terms import total_in
from shared.models import Id
from shared.tools.dispatch import Write
from shared.tools.envelope import Reply
from shared.tools.paging import fitting
from shared.tools.registry import Toolset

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
    name = inputs.chosen(call.state, arguments.proposal_id).id
    approval, plan = committing.request_approval(call, name)
    state = call.state
    data = {
        "status": "requires_user_action" if approval.status == "open" else "approved",
        "proposal_id": name,
        "fingerprint": approval.fingerprint,
        "total": total_in(state, plan.total),
        **rows.refund_row(state, plan),
        "expires_at": approval.expires_at.isoformat(timespec="seconds"),
        "page": call.services.page(state.id),
    }
    held = "is held and " if all(step.guarantee == "held" for step in plan.confirms) else ""
    waiting = f"Proposal {name} {held}waits for the person's approval. {second_approval(state)}".strip()
    return Reply(
        waiting if approval.status == "open" else f"The person has already approved proposal {name}.", data
    )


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
    editing.discard(call, name)
    return Reply(f"Proposal {name} is discarded.", {"proposal_id": name})


def _to_commit(state: Workspace, arguments: inputs.OfProposal) -> str | None:
    return arguments.proposal_id or (state.run.proposal if state.run else None)


def _is_committed(call: WorkspaceCall, arguments: inputs.OfProposal) -> bool:
    return committing.is_started(call.state, _to_commit(call.state, arguments))


@tools.add(
    "Commit the approved proposal",
    consequential=True,
    untrusted=True,
    unavailable=lambda call: approving.cannot_commit(call.state),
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
    run = committing.commit(call, name)
    state = call.state
    data = {"proposal_id": name, "status": run.stage, "steps": fitting(rows.result_rows(state, run), 800)}
    repeat = " This call was a repeat, and did nothing more." if is_repeat else ""
    return Reply(
        commit_headline(situation_of(state), run) + repeat,
        data | rows.refund_row(state, run.plan) if run.stage == "committed" else data,
    )
