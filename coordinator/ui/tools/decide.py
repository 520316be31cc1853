"""The person's decisions. They are never listed, and no agent's credential reaches them."""

from pydantic import Field

from coordinator.app import committing
from coordinator.app.risks import risk_of
from coordinator.app.services import WorkspaceCall
from coordinator.app.situations import situation_of
from coordinator.domain.evaluation import checks_of
from coordinator.domain.events.recording import Outcome
from coordinator.domain.plan import Step
from coordinator.domain.recording import Word
from coordinator.domain.workspace import Workspace
from coordinator.ui.tools import inputs, rows
from coordinator.wording.guarantees import weaker_guarantees
from coordinator.wording.needs import changes_since_approval, details_sent
from coordinator.wording.people import second_approval
from coordinator.wording.risk import risk_in_brief
from coordinator.wording.situation import headline
from coordinator.wording.terms import all_or_nothing, total_in
from shared.journal import approvals
from shared.models import NOT_BLANK, Count, Json, Label, Model
from shared.protocol.offers import Offer
from shared.tools.dispatch import Write
from shared.tools.envelope import Reply
from shared.tools.registry import Toolset

tools = Toolset[WorkspaceCall]()


class OfRequest(Write):
    fingerprint: str = Field(max_length=64, description="The fingerprint that the person was shown.")


class Approve(OfRequest, inputs.Guarded):
    all_or_nothing: bool = Field(
        default=False, description="Also cancel what it books, up to the fees shown, if a booking fails."
    )


class SettleStep(Write, inputs.OfNeed, inputs.Guarded):
    booked: bool = Field(description="Whether the booking stands at the provider now.")
    reason: Label = Field(pattern=NOT_BLANK, description="How you know. The agent can read this.")


class RecordStep(Write, inputs.OfNeed, inputs.Guarded):
    outcome: Outcome = Field(description="A booking that was recorded earlier may still fall through.")
    confirmation: Label = Field(default="", description="The code that you were given for the booking.")
    note: Label = Field(default="", description="The agent can read this.")
    step: Count | None = Field(default=None, description="Only if the need has several such steps.")


class Reject(OfRequest):
    reason: Label = Field(default="", description="The agent can read this.")


class Revoke(Write):
    reason: Label = Field(default="", description="The agent can read this.")


@tools.add("Approve", human_only=True)
def approve(call: WorkspaceCall, arguments: Approve) -> Reply:
    """Approve the plan with this fingerprint. Books nothing until it is committed."""
    request = committing.approve(
        call, arguments.fingerprint, arguments.passkey, all_or_nothing=arguments.all_or_nothing
    )
    if waiting := second_approval(call.state):
        return Reply(waiting, {"fingerprint": request.fingerprint})
    scope = ", all or nothing" if arguments.all_or_nothing else ""
    return Reply(f"You approved {request.subject}{scope}.", {"fingerprint": request.fingerprint})


@tools.add("Reject", human_only=True)
def reject(call: WorkspaceCall, arguments: Reject) -> Reply:
    """Turn down the open request, with a reason for the agent."""
    committing.reject(call, arguments.fingerprint, arguments.reason)
    return Reply("You rejected the request.")


@tools.add("Revoke", human_only=True)
def revoke(call: WorkspaceCall, arguments: Revoke) -> Reply:
    """Withdraw the approval. During a commit this stops further steps; what is already booked stays."""
    committing.revoke(call, arguments.reason)
    return Reply("The approval is revoked. Anything that was already booked stays booked.")


@tools.add("Settle an unknown step", human_only=True)
def settle_step(call: WorkspaceCall, arguments: SettleStep) -> Reply:
    """Say yourself whether a need whose outcome is unknown is booked. The provider is still asked."""
    committing.settle(call, arguments.need, arguments.booked, arguments.reason.strip(), arguments.passkey)
    return Reply(f"That is recorded as your word. {headline(situation_of(call.state))}")


@tools.add("Record a step done by hand", human_only=True)
def record_step(call: WorkspaceCall, arguments: RecordStep) -> Reply:
    """Say what came of a booking or cancellation that you made yourself, as by telephone."""
    word = Word(arguments.outcome, arguments.confirmation.strip(), arguments.note.strip())
    committing.record(call, arguments.need, arguments.step, word, arguments.passkey)
    return Reply(f"That is recorded as your word. {headline(situation_of(call.state))}")


class ShowRequest(Model):
    fingerprint: str = Field(min_length=12, max_length=64, description="The fingerprint, or its start.")


@tools.add("Show the request", human_only=True, read_only=True)
def show_request(call: WorkspaceCall, arguments: ShowRequest) -> Reply:
    """The plan behind a fingerprint, for the terminal to show before it asks."""
    state, given = call.state, arguments.fingerprint.lower()
    known = state.approval.fingerprint if state.approval else given
    request = approvals.answerable(state, known if known.startswith(given) else given, call.now)
    assert state.run
    plan = state.run.plan
    steps = [_terms(state, step.offer) | _action(state, step) for step in plan.steps]
    kept = [
        _terms(state, offer)
        | {"do": "restore" if need in plan.restored else "keep", "need": need, "detail": ""}
        for need, offer in plan.keeps.items()
    ]
    checks = checks_of(state, state.proposal(state.run.proposal))
    data = {
        "title": f"{state.scenario.title}: {request.subject}",
        "fingerprint": request.fingerprint,
        "steps": [*steps, *kept],
        "rules": [rule.describe(state.scenario) for rule in plan.basis.rules],
        "details": details_sent(state, plan),
        "guarantees": weaker_guarantees(state, plan),
        "changes": changes_since_approval(state, plan),
        "not_kept": [check.message for check in checks if not check.ok],
        "risk": risk_in_brief(risk) if (risk := risk_of(state, state.proposal(state.run.proposal))) else "",
        "all_or_nothing": all_or_nothing(state, plan),
        "total": total_in(state, plan.total),
    }
    return Reply(f"{request.subject.capitalize()} is {request.status}.", data)


def _terms(state: Workspace, offer: Offer) -> Json:
    """Every term, since for a real booking this may be all that is shown."""
    # Of something that is paid for, even a zero is a term: no bags, no breakfast.
    said = {name: value for name, value in offer.attributes.items() if value or offer.price}
    amounts = {"Loads": offer.loads, "Supplies": offer.supplies, "Attributes": said}
    rest = [
        f"{kind}: {', '.join(f'{name} {amount}' for name, amount in each.items())}."
        for kind, each in amounts.items()
        if each
    ]
    detail = " ".join([offer.detail, *rest, f"Needs the skill {offer.skill}." if offer.skill else ""]).strip()
    return rows.offer_row(state, offer) | {"provider": offer.provider, "detail": detail}


def _action(state: Workspace, step: Step) -> Json:
    row = rows.step_row(state, step)
    return row | {"terms": f"fee {row['fee']}, refund {row['refund']}"} if step.action == "cancel" else row
