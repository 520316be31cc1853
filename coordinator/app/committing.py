"""From a proposal to bookings: the request, the person's approval and the commit."""

import time
from typing import NamedTuple

from coordinator.accounts.proof import approval_decision, record_decision, settlement_decision
from coordinator.app.services import WorkspaceCall
from coordinator.app.sharing import apply_limit
from coordinator.domain import approving, countersigning, recording, settling
from coordinator.domain.plan import Plan
from coordinator.domain.progress import step_states
from coordinator.domain.workspace import Run, Workspace
from shared.journal import approvals
from shared.journal.approvals import Approval
from shared.journal.events import Event
from shared.models import Json
from shared.refusal import Refusal

HOLD_WAIT_SECONDS = 15
COMMIT_WAIT_SECONDS = 6


class Request(NamedTuple):
    approval: Approval
    plan: Plan


def request_approval(call: WorkspaceCall, name: str) -> Request:
    """Returns once every offer is held. A request whose offers cannot be held is void."""
    call.state = call.services.reader.refresh_facts(call.state)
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
    apply_limit(call)
    return Request(approval, asked.run.plan)


def _holds_decided(state: Workspace) -> bool:
    assert state.run
    steps = step_states(state, state.run)
    unreachable = any(each.reservation and each.reservation.silences > 1 for each in steps)
    return unreachable or all(each.is_ready for each in steps)


def approve(
    call: WorkspaceCall, fingerprint: str, passkey: Json | None, *, all_or_nothing: bool = False
) -> Approval:
    state = call.state = call.services.reader.refresh_facts(call.state)
    request = approvals.answerable(state, fingerprint, call.now)
    if request.status == "open" or request.all_or_nothing != all_or_nothing:
        decision = approval_decision(request.id, request.fingerprint, all_or_nothing)
        real = approving.involves_real_provider(state)
        how, proof = call.services.guard.consent(call.caller, decision, passkey, real=real)
        apply_limit(call)

        def decide(state: Workspace) -> list[Event]:
            granted = approving.grant(state, request, how, proof, call.now, all_or_nothing=all_or_nothing)
            return countersigning.count(state, granted, call.caller.person)

        call.change(decide)
    return request


def settle(call: WorkspaceCall, need: str, booked: bool, reason: str, passkey: Json | None) -> None:
    """It can lead to a second booking, so it takes what an approval at that provider takes."""
    step = settling.unknown_step(call.state, need)
    decision = settlement_decision(call.state.id, step.mandate, booked, reason)
    real = call.state.is_real(step.offer)
    how, proof = call.services.guard.consent(call.caller, decision, passkey, real=real)
    call.change(lambda state: settling.settle(state, step, booked, reason, how, proof))


def record(
    call: WorkspaceCall, need: str, number: int | None, word: recording.Word, passkey: Json | None
) -> None:
    """It renews the approval, so where real steps follow it takes what approving them takes."""
    step = recording.step_for(call.state, need, word.outcome, number)
    decision = record_decision(call.state.id, step.mandate, *word)
    real = recording.sets_off_real_steps(call.state, step)
    how, proof = call.services.guard.consent(call.caller, decision, passkey, real=real)
    call.change(lambda state: recording.record(state, step, word, how, proof))


def reject(call: WorkspaceCall, fingerprint: str, reason: str) -> None:
    call.change(lambda state: approvals.reject(state, fingerprint, reason, call.now))


def revoke(call: WorkspaceCall, reason: str) -> None:
    call.change(lambda state: approving.revoke(state, reason))


def is_started(state: Workspace, name: str | None) -> bool:
    past = state.past_proposals.get(name or "")
    return past is not None and past.status == "used"


def commit(call: WorkspaceCall, name: str) -> Run:
    """Starts it unless it has started, and waits a little for it to end."""
    deadline, driven = time.monotonic() + COMMIT_WAIT_SECONDS, None

    def start() -> Workspace:
        return call.change(lambda state: approving.start_commit(state, name, call.now))

    def has_stopped(state: Workspace) -> bool:
        return name in state.commits or (state.approval_waits and not state.is_busy)

    if not is_started(call.state, name):
        call.state = call.services.reader.refresh_facts(call.state)
        call.state = call.services.watcher.check_epochs(call.state)
        deadline = time.monotonic() + COMMIT_WAIT_SECONDS
        driven = call.services.runner.attend(call.state.id, start, deadline)
    if not (driven and has_stopped(driven)):
        driven = call.store.wait(call.state.id, has_stopped, deadline - time.monotonic())
    state = call.state = driven
    run = state.commits.get(name) or state.run
    assert run
    return run
