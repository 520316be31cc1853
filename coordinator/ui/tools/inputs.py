"""Arguments, targets and conditions that several tools share."""

from collections.abc import Sequence

from pydantic import Field

from coordinator.app.services import WorkspaceCall
from coordinator.domain.approving import outcome_unknown
from coordinator.domain.workspace import Proposal, Workspace
from shared.models import Id, Json, Model
from shared.refusal import Refusal
from shared.tools.dispatch import Write

Targets = dict[str, Sequence[str]]


class OfProposal(Model):
    proposal_id: Id | None = Field(default=None, description="May be left out when only one is open.")


class WriteProposal(Write, OfProposal):
    pass


class OfNeed(Model):
    need: Id = Field(description="A need's id.")


class Guarded(Model):
    passkey: Json | None = Field(default=None, description="The assertion, once a passkey is enrolled.")


def open_proposals(call: WorkspaceCall) -> Targets:
    return {"proposal_id": list(call.state.proposals)}


def needs(call: WorkspaceCall) -> Targets:
    return {"need": [need.id for need in call.state.scenario.needs]}


def chosen(state: Workspace, proposal_id: str | None) -> Proposal:
    """With no id, the proposal must be beyond doubt: a guess could put the wrong plan before the person."""
    if proposal_id:
        return state.proposal(proposal_id)
    candidates = state.fresh_proposals or list(state.proposals.values())
    if len(candidates) != 1:
        names = ", ".join(state.proposals)
        raise Refusal("invalid_input", "proposal_id: say which proposal is meant.", f"Use one of: {names}.")
    return candidates[0]


def no_proposal(call: WorkspaceCall) -> Refusal | None:
    if call.state.proposals:
        return None
    return (outcome_unknown(call.state) if call.state.is_committing else None) or Refusal(
        "no_proposal", "No proposal is open.", "Make one first."
    )
